"""One take-over, from asking for the helm to giving it back."""

import asyncio

from pilothouse.client.operator import OrderRefused
from pilothouse.wire.orders import Order, ReturnHelm, TakeHelm
from pilothouse_tui.hub import Hub


class Helm:
    def __init__(self, hub: Hub, session: str) -> None:
        self._hub = hub
        self._session = session
        self._answered = asyncio.Event()
        self._typed_ahead: list[Order] = []
        self._refusal: str | None = None
        self._confirmed = False
        self._console = hub.console

    @property
    def taking(self) -> bool:
        return not self._answered.is_set()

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
        self._answered.set()
        while self._typed_ahead:
            self.post(self._typed_ahead.pop(0))

    def post(self, order: Order) -> None:
        if self.taking:
            self._typed_ahead.append(order)
        elif not self.trouble():
            self._hub.post(order)

    async def give_back(self, failure_reason: str | None) -> None:
        await self._answered.wait()
        session = self._hub.session(self._session)
        if session and (self._hub.holds_helm(session) or not self.trouble()):
            self._hub.post(ReturnHelm(session=self._session, failure_reason=failure_reason))
