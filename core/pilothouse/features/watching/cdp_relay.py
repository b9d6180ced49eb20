"""Relays CDP between Playwright and someone else's browser, and holds back what would disturb it.

Playwright assumes that it owns a browser. It holds up new tabs, emulates focus, and dismisses
dialogs as it connects and as it leaves. Such commands are answered here and go no further.
"""

import json
import secrets
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any

import anyio
import httpx
from websockets.asyncio.client import ClientConnection, connect
from websockets.asyncio.server import ServerConnection, serve
from websockets.exceptions import ConnectionClosed, WebSocketException

from pilothouse.browser.launch.connect import CONNECT_SECONDS, Unreachable

PASS_THROUGH = "meantByPilothouse"  # a parameter that lets Pilothouse's own command through
_WITHHELD = (
    "Browser.close",
    "Browser.setDownloadBehavior",
    "Emulation.",
    "Log.",
    "Network.",  # requests hold passwords, and leaving would undo the owner's offline mode
    "Runtime.runIfWaitingForDebugger",  # the owner may still be setting that tab up
    "Target.closeTarget",
    "Target.createTarget",
)
_ONLY_AT_THE_HELM = ("Input.", "Page.handleJavaScriptDialog")
_TURNED_OFF = ("waitForDebuggerOnStart", "userGesture")
_SOCKET_OPTIONS: dict[str, Any] = {
    "max_size": None,
    "compression": None,
    "ping_interval": None,
    "close_timeout": 1,
}


class CdpRelay:
    """Serves Playwright a filtered CDP endpoint. Input passes only while the helm is taken."""

    url: str  # for Playwright

    def __init__(self, helm_taken: Callable[[], bool], on_break: Callable[[], None]) -> None:
        self.broken = False  # either side has gone
        self._helm_taken = helm_taken
        self._on_break = on_break
        self._path = f"/{secrets.token_urlsafe()}"

    @asynccontextmanager
    async def connected_to(self, port: int) -> AsyncIterator[None]:
        """Relay to the browser at this debugging port, from `url`, while the block lasts.

        Raises `Unreachable`.
        """
        async with (
            await _connect_browser(port) as browser,
            serve(
                lambda client: self._relay(client, browser), "127.0.0.1", 0, **_SOCKET_OPTIONS
            ) as server,
        ):
            self.url = f"ws://127.0.0.1:{next(iter(server.sockets)).getsockname()[1]}{self._path}"
            yield

    async def _relay(self, client: ServerConnection, browser: ClientConnection) -> None:
        async def forward_to_client() -> None:
            with suppress(ConnectionClosed):
                async for message in browser:
                    await client.send(message)
            group.cancel_scope.cancel()

        if not (client.request and client.request.path == self._path):
            return
        try:
            async with anyio.create_task_group() as group:
                group.start_soon(forward_to_client)
                with suppress(ConnectionClosed):
                    async for message in client:
                        await self._forward_command(json.loads(message), client, browser)
                group.cancel_scope.cancel()
        finally:
            self.broken = True
            self._on_break()

    async def _forward_command(
        self, command: dict[str, Any], client: ServerConnection, browser: ClientConnection
    ) -> None:
        method, params = command["method"], command.get("params") or {}
        withheld = _WITHHELD if self._helm_taken() else _WITHHELD + _ONLY_AT_THE_HELM
        if method.startswith(withheld) and not params.pop(PASS_THROUGH, False):
            address = {key: command[key] for key in ("id", "sessionId") if key in command}
            await client.send(json.dumps({**address, "result": {}}))
        else:
            params.update({key: False for key in _TURNED_OFF if key in params})
            await browser.send(json.dumps(command))


async def _connect_browser(port: int) -> ClientConnection:
    try:
        async with httpx.AsyncClient(trust_env=False, timeout=CONNECT_SECONDS) as client:
            about = await client.get(f"http://127.0.0.1:{port}/json/version")
        path = httpx.URL(about.json()["webSocketDebuggerUrl"]).path
        return await connect(f"ws://127.0.0.1:{port}{path}", proxy=None, **_SOCKET_OPTIONS)
    except (OSError, httpx.HTTPError, WebSocketException, ValueError, LookupError, TypeError):
        raise Unreachable("its debugging port does not answer") from None
