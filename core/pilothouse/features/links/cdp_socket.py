"""Serves the WebSocket behind a session's `cdpUrl`."""

import time
from contextlib import suppress
from functools import partial

import anyio
from playwright.async_api import Error
from starlette.routing import WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect, WebSocketState

from pilothouse.browser.cdp_channel import Channel, open_channel
from pilothouse.features.links.cdp_policy import CdpCommandPolicy
from pilothouse.features.links.cdp_proxy import CdpProxy
from pilothouse.features.links.registry import Links
from pilothouse.pipeline.core import Core
from pilothouse.sessions.session import Session

CLIENT_LIMIT = 8


def cdp_route(core: Core) -> WebSocketRoute:
    return WebSocketRoute("/cdp/{token}", partial(_serve_client, core))


async def _serve_client(core: Core, socket: WebSocket) -> None:
    """Accepts a client whose URL is valid, and journals its connection as one call."""
    links = core.service(Links)
    link = links.resolve(socket.path_params["token"], "cdp")
    session = link.session if link else None
    browser = session and session.browser
    # A shared Chromium would show the client every other session.
    if not (session and browser and browser.options.persistent):
        return await socket.close()
    if session.link_clients["cdp"] >= CLIENT_LIMIT:
        return await socket.close()
    entry = core.journal.add(
        "call", session.agent, session.name, "CDP client", "running", must_succeed=True
    )
    try:
        with links.track_client(session, "cdp"), suppress(Error, WebSocketDisconnect):
            async with open_channel(browser) as channel:
                await socket.accept()
                if session.browser is browser:
                    await _relay(core, session, channel, socket)
    finally:
        session.used_at = time.monotonic()
        core.journal.update(entry, "ok")


async def _relay(core: Core, session: Session, channel: Channel, socket: WebSocket) -> None:
    policy = CdpCommandPolicy(session, core.permissions, core.home)
    proxy = CdpProxy(session, channel, policy, core.helm, core.changes)

    async def listen() -> None:
        """Reads even while commands are held, so that those of a departed client never run."""
        while (message := await socket.receive())["type"] == "websocket.receive":
            proxy.accept(message.get("text") or "")
        group.cancel_scope.cancel()

    async def deliver(text: str) -> None:
        with suppress(WebSocketDisconnect):
            if socket.application_state is WebSocketState.CONNECTED:
                await socket.send_text(text)

    async with anyio.create_task_group() as group:
        group.start_soon(listen)
        code, reason = await proxy.run(deliver)
        with suppress(WebSocketDisconnect):
            if socket.application_state is WebSocketState.CONNECTED:
                await socket.close(code, reason)
        group.cancel_scope.cancel()
