"""Connects an agent to the hub for many calls. Its implicit session ends when it disconnects."""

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
    encode_request,
    failure_reply,
)

BeforeExecute = Callable[[dict[str, Any]], Awaitable[None]]
_RECONNECT_PAUSES = (0, 0.1, 0.4, 1)
_CANCEL_SECONDS = 10


class Connection:
    """Sends an agent's calls to the hub, and starts the hub if it is not running.

    A keepalive request stays open beside the calls, so that the hub knows when the agent has gone.
    """

    def __init__(self, home: Home) -> None:
        self._home = home
        self._id = secrets.token_hex(8)
        self._keepalive_lock = asyncio.Lock()
        self._keepalive: asyncio.Task[None] | None = None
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
        before_execute: BeforeExecute | None = None,
        **extras: object,
    ) -> dict[str, Any]:
        """Send one tool call and return its reply, which is a failure if the hub gave none.

        `before_execute` is awaited before each of a script's calls. An exception from it ends the
        call.
        """
        id, allowed = secrets.token_hex(16), 0
        try:
            body = encode_request(
                tool_input,
                agent,
                connection=self._id,
                id=id,
                before_execute=bool(before_execute),
                **extras,
            )
            await self._ensure_keepalive(agent)
        except RequestTooLarge as error:
            return failure_reply("validation-error", str(error))
        except httpx.TimeoutException:
            return failure_reply("timeout", HUB_FROZEN)
        except (HubUnavailable, httpx.TransportError) as error:
            return failure_reply("upstream-error", f"Nothing was sent. {error}")
        try:
            async with aclosing(self._stream_call(id, agent, body)) as messages:
                async for message in messages:
                    if "reply" in message:
                        return dict(message["reply"])
                    if "progress" in message:
                        await on_progress(message["progress"])
                    if "before" not in message:
                        continue
                    if before_execute and message["number"] > allowed:
                        await before_execute(message["before"])
                        allowed = message["number"]
                    with suppress(httpx.TransportError):  # the hub will ask again
                        await self._http.put(f"/calls/{id}/cleared/{allowed}")
        except BaseException:
            with anyio.move_on_after(_CANCEL_SECONDS, shield=True), suppress(httpx.HTTPError):
                await self._http.delete(f"/calls/{id}")
            raise
        return failure_reply("aborted", HUB_DIED)

    async def recording(self, agent: str, id: str, span: str | None) -> httpx.Response:
        """Request a recording's file. `span` is an HTTP byte range, such as `0-99`."""
        await self._ensure_keepalive(agent)
        headers = {"Range": f"bytes={span}"} if span else {}
        return await self._http.get(
            "/recording", params={"agent": agent, "id": id}, headers=headers
        )

    async def aclose(self) -> None:
        if self._keepalive:
            self._keepalive.cancel()
        await self._http.aclose()

    async def _stream_call(
        self, id: str, agent: str, body: bytes
    ) -> AsyncGenerator[dict[str, Any]]:
        """Send the call once, and yield the hub's messages about it.

        If the connection breaks, reconnect and ask the hub what has become of the call.
        """
        request = self._http.build_request("POST", "/call", content=body)
        pauses = list(_RECONNECT_PAUSES)
        while True:
            try:
                async with aclosing(await self._http.send(request, stream=True)) as response:
                    if response.is_error:
                        return
                    await self._ensure_keepalive(agent, start_hub=False)
                    async for line in response.aiter_lines():
                        yield json.loads(line)
                        pauses = list(_RECONNECT_PAUSES)
                    return
            except httpx.TimeoutException:
                yield {"reply": failure_reply("timeout", HUB_FROZEN)}
                return
            except (httpx.TransportError, json.JSONDecodeError):
                if not pauses:
                    return
            await anyio.sleep(pauses.pop(0))
            request = self._http.build_request("GET", f"/calls/{id}")

    async def _ensure_keepalive(self, agent: str, *, start_hub: bool = True) -> None:
        """Open the keepalive request, unless it is open. A lost connection or hub ends it."""
        async with self._keepalive_lock:
            if self._keepalive is None or self._keepalive.done():
                if start_hub:
                    (await anyio.to_thread.run_sync(connect, self._home)).close()
                body = encode_request(None, agent, connection=self._id)
                request = self._http.build_request("POST", "/presence", content=body)
                response = await self._http.send(request, stream=True)
                self._keepalive = asyncio.create_task(_read_until_closed(response))


async def _read_until_closed(response: httpx.Response) -> None:
    with suppress(httpx.TransportError):
        async for _ in response.aiter_raw():
            pass
