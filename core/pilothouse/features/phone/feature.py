"""Adds paired devices and the phone page to the hub."""

from typing import Any

import anyio
from starlette.routing import BaseRoute

from pilothouse.base.failures import Failure
from pilothouse.features.phone.pictures import RequestPictures
from pilothouse.features.phone.routes import PhoneRoutes
from pilothouse.features.phone.service import Phones
from pilothouse.pipeline.caller import Dispatch
from pilothouse.pipeline.console_context import ConsoleContext
from pilothouse.pipeline.core import Core, Feature, OrderHandlers
from pilothouse.pipeline.periodic import SWEEP_SECONDS, repeat
from pilothouse.protocol import orders
from pilothouse.protocol.events import Event


class PhoneFeature(Feature):
    """Pairs devices at a console's order, and serves them the phone page."""

    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self._phones = core.add_service(Phones(core))
        self._pictures = RequestPictures(core, self._phones.devices)
        self._port_problem: str | None = None
        self._listen()

    def reaches_operator(self) -> bool:
        return bool(self._phones.connected)

    def state(self) -> list[Event]:
        return [self._phones.state()]

    def web_routes(self) -> list[BaseRoute]:
        return PhoneRoutes(self.core, self._phones, self._pictures).all()

    def problems(self) -> list[str]:
        return [self._port_problem] if self._port_problem else []

    def order_handlers(self) -> OrderHandlers:
        return {
            orders.StartPairing: self._start_pairing,
            orders.ConfirmPairing: self._confirm_pairing,
            orders.CancelPairing: self._cancel_pairing,
            orders.RevokeDevice: self._revoke,
        }

    async def run(self, dispatch: Dispatch) -> None:
        async with anyio.create_task_group() as group:
            group.start_soon(self._pictures.run)
            await repeat(SWEEP_SECONDS, self._phones.sweep, self._phones.devices.save, self._listen)

    def _listen(self) -> None:
        """Opens the port if a device is paired, since that device may come at any time."""
        self._port_problem = None
        if self._phones.devices.all:
            try:
                self._phones.link()
            except Failure as failure:
                self._port_problem = f"No phone can reach the hub. {failure.message}"

    async def _start_pairing(
        self, console: ConsoleContext, order: orders.StartPairing
    ) -> dict[str, Any]:
        return {"url": self._phones.start_pairing(console)}

    async def _confirm_pairing(self, console: ConsoleContext, order: orders.ConfirmPairing) -> None:
        self._phones.confirm_pairing(console, order.check)

    async def _cancel_pairing(self, console: ConsoleContext, order: orders.CancelPairing) -> None:
        self._phones.cancel_pairing(console)

    async def _revoke(self, console: ConsoleContext, order: orders.RevokeDevice) -> None:
        self._phones.revoke(console, order.device)
