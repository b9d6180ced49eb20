"""Serves the operator socket: one WebSocket per console, behind a token that agents never get."""

import hmac
import secrets
from collections import deque
from contextlib import suppress
from functools import partial
from itertools import chain

import anyio
import anyio.lowlevel
from anyio.abc import TaskGroup
from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.routing import WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from pilothouse import __version__
from pilothouse.base.concurrency import ChangeSignal, spawn
from pilothouse.hub import state
from pilothouse.hub.frames import FrameSender
from pilothouse.hub.orders import OrderHandler
from pilothouse.pipeline.core import Core
from pilothouse.protocol import events, orders
from pilothouse.sessions.helm_input import HelmOrder
from pilothouse.sessions.session import Viewer
from pilothouse.storage.journal_reader import JournalQuery

RECENT_ENTRIES = 200
_BURST_SECONDS = 0.03
# A call's request follows its start at once. Sent together, they cost a console one repaint.
_REQUEST_DELAY_SECONDS = 0.005


def _runs_concurrently(order: orders.Order) -> bool:
    """Whether later orders may start before this one ends.

    Any order at the helm may stall on its page, so only `TakeHelm` among them is waited for.
    """
    at_helm = isinstance(order, HelmOrder) and not isinstance(order, orders.TakeHelm)
    return at_helm or order.slow


class _ConsoleSocket:
    """Serves one console: carries out its orders, and sends it state, journal rows and frames.

    Its own tasks read the hub's state, so a slow console cannot slow an agent.
    """

    def __init__(self, core: Core, socket: WebSocket, id: str, read_only: bool) -> None:
        self._core = core
        self._socket = socket
        self._id = id
        self._viewer = Viewer.OBSERVER if read_only else Viewer.OPERATOR
        self._frames = FrameSender(core, self._viewer, self._send)
        self._handler = OrderHandler(core, self._frames, id, self._viewer, self._send)
        self._sent: dict[str, events.Event] = {}
        self._orders: deque[orders.Numbered] = deque()
        self._ordered = ChangeSignal()

    async def serve(self) -> None:
        await self._send(events.Welcome(console=self._id, version=__version__))
        async with anyio.create_task_group() as group:
            group.start_soon(self._send_updates)
            group.start_soon(self._frames.run)
            group.start_soon(self._process_orders, group)
            with suppress(WebSocketDisconnect, ValidationError):
                while True:
                    numbered = orders.Numbered.model_validate_json(
                        await self._socket.receive_text()
                    )
                    if isinstance(numbered.order, orders.NextFrame):
                        await self._handle(numbered)  # the view keeps up with a burst of keys
                    else:
                        self._orders.append(numbered)
                        self._ordered.notify()
            group.cancel_scope.cancel()

    async def _process_orders(self, group: TaskGroup) -> None:
        while await self._ordered.wait_until(lambda: self._orders):
            numbered = self._orders.popleft()
            if _runs_concurrently(numbered.order):
                group.start_soon(self._handle, numbered)
                await anyio.lowlevel.checkpoint()  # it begins before the next order does
            else:
                await self._handle(numbered)

    async def _handle(self, numbered: orders.Numbered) -> None:
        reply = await self._handler.handle(numbered)
        if not isinstance(numbered.order, orders.Steer | orders.NextFrame):
            await self._send_state()  # so that a console which has its reply also has the effect
        await self._send(reply)

    async def _send(self, event: events.Event) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):  # `serve` notices the disconnect
            await self._socket.send_text(event.model_dump_json())

    async def _send_state(self) -> None:
        """Sends each part of the state that has changed since it was last sent."""
        for topic in state.state_events(self._core, self._viewer):
            if self._sent.get(topic.event) != topic:
                self._sent[topic.event] = topic
                await self._send(topic)

    async def _send_updates(self) -> None:
        """Sends the state and new journal rows after each change, a burst of changes at a time."""
        changes, journal = self._core.changes, self._core.journal
        written = -1
        while True:
            seen, asked = changes.revision, len(self._core.requests.pending)
            await self._send_state()
            if (revision := journal.revision()) != written:
                entries = journal.changes(JournalQuery(), written, revision, RECENT_ENTRIES)
                written = revision
                await self._send(events.Activity(entries=entries))
            await anyio.sleep(_BURST_SECONDS)
            await changes.wait_past(seen)
            await changes.wait_until(partial(self._has_new_request, asked), _REQUEST_DELAY_SECONDS)

    def _has_new_request(self, known: int) -> bool:
        return len(self._core.requests.pending) > known


def console_app(core: Core, token: str) -> Starlette:
    """Returns the ASGI app of the operator socket, which admits only holders of `token`."""
    consoles, connected = core.helm.consoles, core.connected_consoles
    # A console gets its id back only from the hub that gave it, and so can tell a restart.
    issued_ids: set[tuple[str, bool]] = set()

    async def console(socket: WebSocket) -> None:
        offered = socket.headers.get("authorization", "").encode()
        if not hmac.compare_digest(offered, f"Bearer {token}".encode()):
            return await socket.close()
        await socket.accept()
        if socket.query_params.get("version") != __version__:
            with suppress(WebSocketDisconnect):
                welcome = events.Welcome(console="", version=__version__)
                await socket.send_text(welcome.model_dump_json())
                await socket.close()
            return None
        id = socket.query_params.get("id", "")
        read_only = socket.query_params.get("role") != "operator"
        if id in connected or (id, read_only) not in issued_ids:
            id = secrets.token_hex(4)
        issued_ids.add((id, read_only))
        connected.add(id)
        if not read_only:  # no agent should wait for someone who cannot answer
            consoles.add(id)
        core.changes.notify()
        try:
            await _ConsoleSocket(core, socket, id, read_only).serve()
        finally:
            connected.discard(id)
            consoles.discard(id)
            core.changes.notify()
            grace = core.config.settings.policy.helm_grace_seconds
            sessions = chain(core.sessions.all.values(), core.watched_sessions.values())
            spawn(core.helm.release_after_grace(id, lambda: id in consoles, grace, sessions))

    return Starlette(routes=[WebSocketRoute("/console", console)])
