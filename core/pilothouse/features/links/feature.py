"""Adds live links and CDP URLs to the hub, and serves them on its TCP port."""

from typing import Any

import anyio

from pilothouse.base.http_server import HttpServer
from pilothouse.features.links.address import WebAddress
from pilothouse.features.links.registry import CONSOLE, Links
from pilothouse.features.links.web_app import web_app
from pilothouse.pipeline.caller import Dispatch
from pilothouse.pipeline.console_context import ConsoleContext
from pilothouse.pipeline.core import Core, Feature, OrderHandlers
from pilothouse.protocol import orders
from pilothouse.sessions.permissions import ReservedAddresses

OWN_PORT = "That is Pilothouse's own address, which is out of bounds for every command and page."
_PING_SECONDS = 10
_MAX_MESSAGE_BYTES = 256 * 1024 * 1024  # a CDP client sends whole files


class LinksFeature(Feature):
    """Issues secret URLs, serves them, and keeps agents and pages away from their port."""

    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self._address = address = WebAddress(core.config, core.changes)
        self._links = core.add_service(Links(address, core.changes))
        self._serving = False
        core.permissions.reserved.append(
            ReservedAddresses(address.is_own, OWN_PORT, address.patterns)
        )

    def order_handlers(self) -> OrderHandlers:
        return {orders.GetLink: self._get_link}

    async def run(self, dispatch: Dispatch) -> None:
        """Serves the TCP port from the first link that is asked for until the hub stops."""
        core = self.core
        await core.changes.wait_until(lambda: self._address.listener or core.stopping)
        if not self._address.listener:
            return
        server = HttpServer(
            web_app(core),
            # Pings notice a phone that has lost its network, which closes nothing.
            ws_ping_interval=_PING_SECONDS,
            ws_ping_timeout=2 * _PING_SECONDS,
            ws_max_size=_MAX_MESSAGE_BYTES,
            proxy_headers=False,
            server_header=False,
        )
        self._serving = True
        try:
            async with anyio.create_task_group() as group:
                group.start_soon(server.serve, [self._address.listener])
                await core.changes.wait_until(lambda: core.stopping)
                server.stop()
        finally:
            self._serving = False
            core.changes.notify()

    async def before_sessions_close(self) -> None:
        await self.core.changes.wait_until(lambda: not self._serving)

    async def _get_link(self, console: ConsoleContext, order: orders.GetLink) -> dict[str, Any]:
        session = console.session(order.session)
        if not session.browser:
            raise ValueError(f"{session.name} has no browser open, so it has no link.")
        url = await self._links.url(session, order.kind, CONSOLE)
        form = "live" if order.kind == "live" else "view-only"
        console.record("", session.name, f"Was given the {form} link")
        return {"url": url}
