"""An agent that stays connected to the hub. Its implicit session ends when it goes."""

import asyncio
import json
import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

import anyio.to_thread
import httpx

from pilothouse.client.agent import HUB_DIED, envelope, failure_reply
from pilothouse.client.starter import HubUnavailable, connect
from pilothouse.home import Home


class Connection:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._id = secrets.token_hex(8)
        self._joining = asyncio.Lock()
        self._presence: asyncio.Task[None] | None = None
        # No connection is kept for reuse, since the hub may close it just as a call is sent.
        limits = httpx.Limits(max_connections=None, max_keepalive_connections=0)
        transport = httpx.AsyncHTTPTransport(uds=home.agent_socket, limits=limits)
        self._http = httpx.AsyncClient(transport=transport, base_url="http://hub", timeout=None)

    async def call(
        self, tool_input: object, agent: str, on_progress: Callable[[str], Awaitable[None]]
    ) -> dict[str, Any]:
        """Cancelling this hangs up, which makes the hub end the call."""
        body = envelope(tool_input, agent, connection=self._id, images=True)
        try:
            await self._join(agent)
            async with self._http.stream("POST", "/call", content=body) as response:
                async for text in response.aiter_lines():
                    line = json.loads(text)
                    if "reply" in line:
                        return dict(line["reply"])
                    await on_progress(line["progress"])
        except HubUnavailable as error:
            return failure_reply("upstream-error", str(error))
        except (httpx.TransportError, json.JSONDecodeError):
            pass
        return failure_reply("aborted", HUB_DIED)

    async def aclose(self) -> None:
        if self._presence:
            self._presence.cancel()
        await self._http.aclose()

    async def _join(self, agent: str) -> None:
        """Also after a restart of the hub, which ends the last presence."""
        async with self._joining:
            if self._presence is None or self._presence.done():
                (await anyio.to_thread.run_sync(connect, self._home)).close()
                body = envelope(None, agent, connection=self._id)
                request = self._http.build_request("POST", "/presence", content=body)
                response = await self._http.send(request, stream=True)
                self._presence = asyncio.create_task(_hold(response))


async def _hold(response: httpx.Response) -> None:
    with suppress(httpx.TransportError):
        await response.aread()
