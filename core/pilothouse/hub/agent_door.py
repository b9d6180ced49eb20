"""The agent socket. Nothing here can approve a request or see the console's state."""

import asyncio
import json
import os
from collections.abc import AsyncIterator, Callable
from pathlib import Path
from typing import Any

import anyio
from pydantic import BaseModel, Field, ValidationError
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from pilothouse import __version__
from pilothouse.concurrency import spawn
from pilothouse.failures import Category, Failure, invalid
from pilothouse.harbour import Harbour
from pilothouse.pipeline.admission import implicit_name
from pilothouse.pipeline.call import Caller, Reply
from pilothouse.pipeline.dispatcher import Dispatcher
from pilothouse.pipeline.presenter import inline_images, present_refusal
from pilothouse.text import printable

REQUEST_BYTES = 4 * 1024 * 1024
HEARTBEAT_SECONDS = 5


class Envelope(BaseModel):
    version: str
    agent: str = Field(min_length=1)
    folder: str = Field(pattern="^/")
    connection: str | None = None
    session: str | None = None
    images: bool = False
    input: Any = None

    @property
    def caller(self) -> Caller:
        agent = " ".join(printable(self.agent).split())[:64]
        return Caller(agent, Path(self.folder), self.connection, self.session)


async def _read_envelope(request: Request) -> Envelope:
    body, size = bytearray(), 0
    async for chunk in request.stream():
        size += len(chunk)
        body += chunk if size <= REQUEST_BYTES else b""
    if size > REQUEST_BYTES:
        raise invalid(f"The request is {size} bytes long; the limit is {REQUEST_BYTES}.")
    try:
        envelope = Envelope.model_validate_json(body)
    except ValidationError as error:
        problem = error.errors()[0]["msg"]
        raise Failure(Category.PARSE_FAILURE, f"The request cannot be read: {problem}") from None
    if envelope.version != __version__:
        raise invalid(
            f"This client is version {envelope.version}, but the hub is {__version__}. "
            "Run `pilothouse stop`, and the next call starts a hub that matches."
        )
    return envelope


class _CallStream:
    """Lines of JSON: progress while the call waits for a person, then its reply."""

    def __init__(self, dispatcher: Dispatcher) -> None:
        self._dispatcher = dispatcher

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def emit(line: dict[str, Any], more: bool = True) -> None:
            body = json.dumps(line).encode() + b"\n"
            await send({"type": "http.response.body", "body": body, "more_body": more})

        start = {"type": "http.response.start", "status": 200, "headers": []}
        try:
            envelope = await _read_envelope(Request(scope, receive))
        except Failure as failure:
            await send(start)
            await emit({"reply": present_refusal(None, failure)}, more=False)
            return
        await send(start)
        news: asyncio.Queue[str] = asyncio.Queue()
        reply: Reply | None = None

        async def relay() -> None:
            message = await news.get()
            while True:
                await emit({"progress": message})
                with anyio.move_on_after(HEARTBEAT_SECONDS):
                    message = await news.get()

        async def cancel_on_hangup() -> None:
            await receive()
            group.cancel_scope.cancel()

        async with anyio.create_task_group() as group:
            group.start_soon(relay)
            group.start_soon(cancel_on_hangup)
            reply = await self._dispatcher.call(envelope.caller, envelope.input, news.put_nowait)
            group.cancel_scope.cancel()
        if reply:
            images = inline_images(reply) if envelope.images else []
            await emit({"reply": reply | {"images": images}}, more=False)


def agent_app(harbour: Harbour, dispatcher: Dispatcher, stopping: Callable[[], bool]) -> Starlette:
    async def presence(request: Request) -> Response:
        """Held open by an MCP server. However that ends, its implicit session is closed."""
        try:
            name = implicit_name((await _read_envelope(request)).caller)
        except Failure as failure:
            return Response(failure.message, 400)

        async def stay() -> AsyncIterator[bytes]:
            try:
                yield b"\n"
                await harbour.beacon.until(stopping)
            finally:
                if not stopping():
                    spawn(_see_off(harbour, name))

        return StreamingResponse(stay())

    async def status(_: Request) -> Response:
        return JSONResponse(
            {
                "pid": os.getpid(),
                "version": __version__,
                "startedAt": harbour.started_at,
                "preset": harbour.config.settings.policy.preset,
                "configProblem": harbour.config.problem,
                "consoles": len(harbour.helm.consoles),
                "pendingRequests": len(harbour.tickets.pending),
                "browserPids": harbour.fleet.pool.pids,
                "sandboxed": harbour.fleet.pool.sandboxed,
                "sessions": [{"name": s.name, "agent": s.agent} for s in harbour.fleet.live],
            }
        )

    return Starlette(
        routes=[
            Route("/call", _CallStream(dispatcher), methods=["POST"]),
            Route("/presence", presence, methods=["POST"]),
            Route("/status", status),
        ]
    )


async def _see_off(harbour: Harbour, name: str) -> None:
    sessions = [
        session
        for session in harbour.fleet.sessions.values()
        if session.kind == "implicit" and session.name.rpartition("/")[2] == name
    ]
    # A person who has the helm may finish what they are doing.
    await harbour.beacon.until(lambda: not any(session.helm for session in sessions))
    for session in sessions:
        await harbour.fleet.close(session)
        harbour.fleet.forget(session)
