"""One take-over, from asking for the helm to giving it back."""

import asyncio
from collections.abc import Awaitable

from pilothouse.protocol.client.console_connection import OrderRefused
from pilothouse.protocol.live_view import KeyPress, Paste
from pilothouse.protocol.orders import AnswerCodeWarning, Order, ReturnHelm, Steer, TakeHelm
from pilothouse.protocol.state import TakeOverInfo
from pilothouse_tui.shell.hub_client import Hub


class Helm:
    def __init__(self, hub: Hub, session: str) -> None:
        self._hub = hub
        self._session = session
        self._answered = asyncio.Event()
        self._typed_ahead: list[Order] = []
        self._refusal: str | None = None
        self._confirmed = False
        self._console = hub.console
        self.taking = True
        self.reloading = False
        self.unsent_keys = 0  # typed before the warning about code was answered

    @property
    def info(self) -> TakeOverInfo:
        session = self._hub.session(self._session)
        held = session.take_over if session and self._hub.holds_helm(session) else None
        return held or TakeOverInfo()

    @property
    def warns_of_code(self) -> bool:
        return bool(self.info.code) and self._answered.is_set()

    def trouble(self) -> str | None:
        """Why the operator's input goes nowhere, if it does."""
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
        # The reply to TakeHelm may come before the state that shows it.
        held = self._hub.holds_helm(session)
        self._confirmed |= held
        return "This console no longer has the helm." if self._confirmed and not held else None

    async def take(self) -> None:
        try:
            await self._hub.send(TakeHelm(session=self._session))
        except OrderRefused as refusal:
            self._refusal = str(refusal)
        self.taking = False
        self._go_on()

    def answer_code_warning(self, reload: bool) -> Awaitable[None]:
        """Keys wait from this moment until the work that is returned has been done."""
        self._answered.clear()
        self.reloading, self.unsent_keys = reload, 0

        async def answer() -> None:
            await self._hub.ask(AnswerCodeWarning(session=self._session, reload=reload))
            self.reloading = False
            self._go_on()

        return answer()

    def post(self, order: Order) -> None:
        if not self._answered.is_set():
            self._typed_ahead.append(order)
        elif self.warns_of_code and isinstance(order, Steer):
            self.unsent_keys += isinstance(order.gesture, KeyPress | Paste)
        elif not self.trouble():
            self._hub.post(order)

    def _go_on(self) -> None:
        self._answered.set()
        while self._typed_ahead:
            self.post(self._typed_ahead.pop(0))

    async def give_back(self, failure_reason: str | None) -> None:
        await self._answered.wait()
        session = self._hub.session(self._session)
        if session and (self._hub.holds_helm(session) or not self.trouble()):
            self._hub.post(ReturnHelm(session=self._session, failure_reason=failure_reason))
