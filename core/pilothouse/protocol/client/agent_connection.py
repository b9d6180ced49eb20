"""An agent that stays connected to the hub. Its implicit session ends when it goes."""

import asyncio
import json
import secrets
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing, suppress
from typing import Any

import anyio
import httpx

from pilothouse.base.home import Home
from pilothouse.protocol.client.hub_process import SILENCE_SECONDS, HubUnavailable, connect
from pilothouse.protocol.client.one_call import (
    HUB_DIED,
    HUB_FROZEN,
    RequestTooLarge,
    envelope,
    failure_reply,
)

Vet = Callable[[dict[str, Any]], Awaitable[None]]
_REJOIN_PAUSES = (0, 0.1, 0.4, 1)
_FAREWELL_SECONDS = 10


class Connection:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._id = secrets.token_hex(8)
        self._joining = asyncio.Lock()
        self._presence: asyncio.Task[None] | None = None
        # No connection is kept for reuse, since the hub may close it just as a call is sent.
        limits = httpx.Limits(max_connections=None, max_keepalive_connections=0)
        transport = httpx.AsyncHTTPTransport(uds=home.agent_socket, limits=limits)
        self._http = httpx.AsyncClient(
            transport=transport, base_url="http://hub", timeout=SILENCE_SECONDS
        )

    async def call(
        self,
        tool_input: object,
        agent: str,
        on_progress: Callable[[str], Awaitable[None]],
        vet: Vet | None = None,
        **extras: object,
    ) -> dict[str, Any]:
        """`vet` is awaited before each of a script's calls. An exception ends the call."""
        id, vetted = secrets.token_hex(16), 0
        try:
            body = envelope(tool_input, agent, connection=self._id, id=id, vets=bool(vet), **extras)
            await self._join(agent)
        except RequestTooLarge as error:
            return failure_reply("validation-error", str(error))
        except httpx.TimeoutException:
            return failure_reply("timeout", HUB_FROZEN)
        except (HubUnavailable, httpx.TransportError) as error:
            return failure_reply("upstream-error", f"Nothing was sent. {error}")
        try:
            async with aclosing(self._follow(id, agent, body)) as news:
                async for line in news:
                    if "reply" in line:
                        return dict(line["reply"])
                    if "progress" in line:
                        await on_progress(line["progress"])
                    if "before" not in line:
                        continue
                    if vet and line["number"] > vetted:
                        await vet(line["before"])
                        vetted = line["number"]
                    with suppress(httpx.TransportError):  # the hub will ask again
                        await self._http.put(f"/calls/{id}/cleared/{vetted}")
        except BaseException:
            with anyio.move_on_after(_FAREWELL_SECONDS, shield=True), suppress(httpx.HTTPError):
                await self._http.delete(f"/calls/{id}")
            raise
        return failure_reply("aborted", HUB_DIED)

    async def recording(self, agent: str, id: str, span: str | None) -> httpx.Response:
        await self._join(agent)
        headers = {"Range": f"bytes={span}"} if span else {}
        return await self._http.get(
            "/recording", params={"agent": agent, "id": id}, headers=headers
        )

    async def aclose(self) -> None:
        if self._presence:
            self._presence.cancel()
        await self._http.aclose()

    async def _follow(self, id: str, agent: str, body: bytes) -> AsyncGenerator[dict[str, Any]]:
        """The call is sent once. If its line breaks, the hub is asked what has become of it."""
        request = self._http.build_request("POST", "/call", content=body)
        pauses = list(_REJOIN_PAUSES)
        while True:
            try:
                async with aclosing(await self._http.send(request, stream=True)) as response:
                    if response.is_error:
                        return
                    await self._join(agent, start_hub=False)
                    async for line in response.aiter_lines():
                        yield json.loads(line)
                        pauses = list(_REJOIN_PAUSES)
                    return
            except httpx.TimeoutException:
                yield {"reply": failure_reply("timeout", HUB_FROZEN)}
                return
            except (httpx.TransportError, json.JSONDecodeError):
                if not pauses:
                    return
            await anyio.sleep(pauses.pop(0))
            request = self._http.build_request("GET", f"/calls/{id}")

    async def _join(self, agent: str, *, start_hub: bool = True) -> None:
        """Also after a broken line or a restart of the hub, which end the last presence."""
        async with self._joining:
            if self._presence is None or self._presence.done():
                if start_hub:
                    (await anyio.to_thread.run_sync(connect, self._home)).close()
                body = envelope(None, agent, connection=self._id)
                request = self._http.build_request("POST", "/presence", content=body)
                response = await self._http.send(request, stream=True)
                self._presence = asyncio.create_task(_hold(response))


async def _hold(response: httpx.Response) -> None:
    with suppress(httpx.TransportError):
        async for _ in response.aiter_raw():
            pass
