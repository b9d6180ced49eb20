"""The agent socket. Nothing here can approve a request or see the console's state."""

import json
import os
from collections import Counter
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing
from typing import Any

import anyio
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from pilothouse import __version__
from pilothouse.base.concurrency import spawn
from pilothouse.base.failures import Category, Failure
from pilothouse.browser.errors import as_failure
from pilothouse.hub import state
from pilothouse.hub.call_request import read_envelope
from pilothouse.hub.problems import review
from pilothouse.hub.running_calls import (
    HEARTBEAT_SECONDS,
    REJOIN_SECONDS,
    RunningCall,
    RunningCalls,
)
from pilothouse.pipeline.admit import implicit_name
from pilothouse.pipeline.caller import Reply
from pilothouse.pipeline.core import Core
from pilothouse.pipeline.dispatcher import Dispatcher
from pilothouse.pipeline.reply import inline_images, present_refusal


class _Lines(Response):
    """Lines of JSON: news while a call runs, then its reply. It notices a hang-up at once."""

    def __init__(self, lines: AsyncGenerator[dict[str, Any]]) -> None:
        self._lines = lines

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def stop_on_hangup() -> None:
            while (await receive())["type"] != "http.disconnect":
                pass
            group.cancel_scope.cancel()

        await send({"type": "http.response.start", "status": 200, "headers": []})
        async with aclosing(self._lines), anyio.create_task_group() as group:
            group.start_soon(stop_on_hangup)
            async for line in self._lines:
                body = json.dumps(line).encode() + b"\n"
                await send({"type": "http.response.body", "body": body, "more_body": True})
            await send({"type": "http.response.body"})
            group.cancel_scope.cancel()


def agent_app(
    core: Core,
    dispatcher: Dispatcher,
    stop: Callable[[Request], Awaitable[Response]],
) -> Starlette:
    exchanges = RunningCalls()
    present: Counter[str] = Counter()

    async def call(request: Request) -> Response:
        try:
            envelope = await read_envelope(request)
            exchanges.check_room(envelope.caller.agent)
        except Failure as failure:
            return Response(json.dumps({"reply": present_refusal(None, failure)}))

        async def run(exchange: RunningCall) -> Reply:
            vet = exchange.offer if envelope.vets else None
            caller, raw = envelope.caller, envelope.input
            try:
                reply = await dispatcher.call(caller, raw, exchange.progress, vet)
            except Exception as error:  # with no reply, the client would take the hub for dead
                reply = present_refusal(raw, as_failure(error))
            return reply | {"images": inline_images(reply) if envelope.images else []}

        return _Lines(exchanges.open(envelope.id, envelope.caller, run).follow())

    async def known_call(request: Request) -> Response:
        exchange = exchanges.by_id.get(request.path_params["id"])
        if exchange is None:
            return Response(status_code=404)
        if request.method == "GET":
            return _Lines(exchange.follow())
        if request.method == "PUT":
            exchange.clear(request.path_params["number"])
        elif (unheard := await exchange.abandon()) and (id := _open_request(unheard)):
            # The client gave up just as this reply was sent, so it cannot withdraw the request.
            await dispatcher.call(exchange.caller, {"args": ["deny", id]}, lambda _: None)
        return Response()

    async def presence(request: Request) -> Response:
        """Held open by a connected agent. However that ends, its implicit session is closed."""
        try:
            name = implicit_name((await read_envelope(request)).caller)
        except Failure as failure:
            return Response(failure.message, 400)

        async def stay() -> AsyncGenerator[dict[str, Any]]:
            present[name] += 1
            try:
                while not core.stopping:
                    yield {}
                    await core.changes.wait_until(lambda: core.stopping, HEARTBEAT_SECONDS)
            finally:
                if not core.stopping:
                    spawn(see_off(name))

        return _Lines(stay())

    async def see_off(name: str) -> None:
        await anyio.sleep(REJOIN_SECONDS)
        present[name] -= 1
        if not present[name]:
            del present[name]
            await _close_implicit(core, name)

    async def status(_: Request) -> Response:
        review(core)
        return JSONResponse(
            {
                "pid": os.getpid(),
                "version": __version__,
                "startedAt": core.started_at,
                "preset": core.config.settings.policy.preset,
                "configProblem": core.config.problem,
                "journalProblem": core.journal.problem,
                "problems": core.problems,
                "consoles": len(core.helm.consoles),
                "observers": len(core.connected_consoles - core.helm.consoles),
                "pendingRequests": len(core.requests.pending),
                "browserPids": core.sessions.pool.pids,
                "sandboxed": core.sessions.pool.sandboxed,
                "sessions": [
                    {"name": s.name, "agent": s.agent, "place": state.details_of(core, s)["place"]}
                    for s in core.sessions.live
                ],
                "watchedSessions": len(core.watched_sessions),  # their names are the operator's
                "remotes": [each.model_dump() for each in state.remotes(core)],
                "queuedSessions": core.sessions.pool.remotes.waiting,
            }
        )

    return Starlette(
        routes=[
            Route("/call", call, methods=["POST"]),
            Route("/calls/{id}", known_call, methods=["GET", "DELETE"]),
            Route("/calls/{id}/cleared/{number:int}", known_call, methods=["PUT"]),
            Route("/presence", presence, methods=["POST"]),
            Route("/status", status),
            Route("/stop", stop, methods=["POST"]),
            *(route for feature in core.features for route in feature.routes()),
        ]
    )


def _open_request(reply: Reply) -> str | None:
    waiting = reply["details"].get("failureCategory") == Category.CONFIRMATION_REQUIRED
    return reply["details"]["confirmationId"] if waiting else None


async def _close_implicit(core: Core, name: str) -> None:
    sessions = [
        session
        for session in core.sessions.all.values()
        if session.kind == "implicit" and session.name.rpartition("/")[2] == name
    ]
    # A person who has the helm may finish what they are doing.
    await core.changes.wait_until(lambda: not any(session.helm for session in sessions))
    for session in sessions:
        await core.sessions.close(session)
        core.sessions.forget(session)
