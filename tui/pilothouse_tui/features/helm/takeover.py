"""Tracks one take-over, from asking for the helm to giving it back."""

import asyncio
from collections.abc import Awaitable

from pilothouse.protocol.client.console_connection import OrderRefused
from pilothouse.protocol.events import Reply
from pilothouse.protocol.live_view import KeyPress, Paste
from pilothouse.protocol.orders import (
    AnswerCodeWarning,
    KeepReadOnly,
    OfferHelm,
    Order,
    ReturnHelm,
    Steer,
    TakeHelm,
)
from pilothouse.protocol.state import TakeOverInfo
from pilothouse_tui.shell.hub_client import HubClient


class TakeOverClient:
    """Sends the orders of one take-over, and queues them until the hub has granted the helm."""

    def __init__(self, hub: HubClient, session: str) -> None:
        self._hub = hub
        self._session = session
        self._ready = asyncio.Event()
        self._restricting = asyncio.Lock()
        self._typed_ahead: list[Order] = []
        self._refusal: str | None = None
        self._confirmed = False
        self._console = hub.console
        self.taking = True
        self.leaving = False
        self.reloading = False
        self.unsent_keys = 0  # typed before the warning about code was answered

    @property
    def info(self) -> TakeOverInfo:
        """The hub's details of the take-over. They are empty unless this console has the helm."""
        session = self._hub.session(self._session)
        held = session.take_over if session and self._hub.holds_helm(session) else None
        return held or TakeOverInfo()

    @property
    def warns_of_code(self) -> bool:
        """Whether the operator has yet to answer the warning that the agent's code has run."""
        return bool(self.info.code) and self._ready.is_set()

    @property
    def takes_input(self) -> bool:
        """Whether input goes to the hub at once, with none held back or dropped here."""
        return self._ready.is_set() and not (self.warns_of_code or self.problem())

    @property
    def is_passed_on(self) -> bool:
        """Whether a viewer of the live link has taken the helm from this console."""
        session = self._hub.session(self._session)
        return self._confirmed and session is not None and session.helm_via_link

    def problem(self) -> str | None:
        """Return why the operator's input cannot reach the page, or None if it can."""
        if self._refusal:
            return self._refusal
        if not self._hub.connected:
            return "The hub is away."
        if self._hub.console != self._console:
            return "The hub has restarted, and the session ended with it."
        if (session := self._hub.session(self._session)) is None:
            return "The session has closed."
        if session.state == "lost":
            return "The session has lost its browser."
        if self.is_passed_on:
            return "The live link has the helm, and the agent still waits."
        # The reply to TakeHelm may come before the state that shows it.
        held = self._hub.holds_helm(session)
        self._confirmed |= held
        return "This console no longer has the helm." if self._confirmed and not held else None

    async def take(self) -> None:
        """Ask for the helm, and then send what was typed in the meantime."""
        try:
            await self._hub.send(TakeHelm(session=self._session))
        except OrderRefused as refusal:
            self._refusal = str(refusal)
        self.taking = False
        self._send_typed_ahead()

    def answer_code_warning(self, reload: bool) -> Awaitable[None]:
        """Answer the warning about the agent's code, with a clean reload or without one.

        Orders are queued from this call on, until the returned awaitable has finished.
        """
        self._ready.clear()
        self.reloading, self.unsent_keys = reload, 0

        async def answer() -> None:
            await self._hub.ask(AnswerCodeWarning(session=self._session, reload=reload))
            self.reloading = False
            self._send_typed_ahead()

        return answer()

    def post(self, order: Order) -> None:
        """Send or queue an order. It is dropped if the helm is lost.

        Input is also dropped while the code warning is shown, and counted in `unsent_keys`.
        """
        if not self._ready.is_set():
            self._typed_ahead.append(order)
        elif self.warns_of_code and isinstance(order, Steer):
            self.unsent_keys += isinstance(order.gesture, KeyPress | Paste)
        elif not self.problem():
            self._hub.post(order)

    def _send_typed_ahead(self) -> None:
        self._ready.set()
        while self._typed_ahead:
            self.post(self._typed_ahead.pop(0))

    def withdraw_offer(self) -> None:
        """Keep the helm from the live link again, unless it is being given back anyway."""
        if not self.leaving:
            self.post(OfferHelm(session=self._session, offered=False))

    async def keep_read_only(self) -> bool:
        """Make the session read-only, and return whether the hub has done so."""
        async with self._restricting:
            return await self._hub.ask(KeepReadOnly(session=self._session)) is not None

    async def finish(self) -> None:
        """Wait until the queued orders have been sent and `keep_read_only` is done."""
        await self._ready.wait()
        async with self._restricting:
            pass

    async def give_back(self, order: ReturnHelm) -> Reply | None:
        """Return the helm, if this console has it."""
        session = self._hub.session(self._session)
        if session and (self._hub.holds_helm(session) or not self.problem()):
            return await self._hub.ask(order)
        return None
