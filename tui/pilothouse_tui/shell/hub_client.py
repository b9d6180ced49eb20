"""The hub as this console knows it: the latest state, and a link that comes back by itself."""

import asyncio
import math
import os
import time
from contextlib import suppress

from pydantic import ValidationError
from textual.app import App
from textual.signal import Signal

from pilothouse.protocol.client.console_connection import (
    ConsoleConnection,
    Home,
    HubUnavailable,
    OrderRefused,
    OtherVersion,
    open_link,
)
from pilothouse.protocol.events import (
    Activity,
    Controls,
    Event,
    Frame,
    RecordingList,
    Reply,
    Requests,
    Sessions,
    TaskList,
    Welcome,
)
from pilothouse.protocol.orders import Order, ReturnHelm, Watch
from pilothouse.protocol.state import (
    WATCHED_PREFIX,
    Entry,
    RecordingInfo,
    RequestInfo,
    SessionInfo,
    TaskInfo,
)

FEED_LENGTH = 200
_RETRY_SECONDS = 0.5
_RESTART_SECONDS = 10
_LEAVE_SECONDS = 2
_NEWS_SECONDS = 15
_CRASHED = "The hub is away: it ended unexpectedly. Starting it again…"
_AWAY = "The hub is away. Any agent's next call starts it, and this console rejoins."


class Hub:
    def __init__(self, app: App[None], home: Home, read_only: bool = False) -> None:
        self.read_only = read_only
        self._app = app
        self._home = home
        self._link: ConsoleConnection | None = None
        self._watcher: object = None
        self._failure: str | None = None  # why a hub did not start
        self._completed: RequestInfo | None = None  # the last hand-off that this console ended
        self.console: str | None = None  # its id, which changes only if the hub is a new one
        self.problem: str | None = None  # why there is no link
        self.sessions: list[SessionInfo] = []
        self.requests: list[RequestInfo] = []
        self.recordings: list[RecordingInfo] = []
        self.tasks: list[TaskInfo] = []
        self.model: str | None = None  # for a new task
        self.controls: Controls | None = None
        self.feed: dict[int, Entry] = {}
        self.changed: Signal[None] = Signal(app, "changed")
        self.journaled: Signal[list[Entry]] = Signal(app, "journaled")
        self.framed: Signal[Frame] = Signal(app, "framed")

    @property
    def connected(self) -> bool:
        return self._link is not None

    @property
    def gated_sessions(self) -> list[SessionInfo]:
        return [session for session in self.sessions if session.gated]

    def session(self, name: str | None) -> SessionInfo | None:
        return next((session for session in self.sessions if session.name == name), None)

    def is_watched(self, name: str | None) -> bool:
        """By its name, so that the answer is the same once it has closed."""
        return name is not None and name.startswith(WATCHED_PREFIX)

    def handoff(self, session: str) -> RequestInfo | None:
        handoffs = (request for request in self.requests if request.kind == "handoff")
        return next((request for request in handoffs if request.session == session), None)

    def capturing(self, session: str | None = None) -> list[RecordingInfo]:
        """The recordings that have not been stopped, of one session or of all."""
        running = (each for each in self.recordings if each.state in ("pending", "paused"))
        return [each for each in running if session in (None, each.session)]

    def task_in(self, session: str | None) -> TaskInfo | None:
        return next((t for t in self.tasks if t.session == session and not t.ended), None)

    def holds_helm(self, session: SessionInfo) -> bool:
        return session.helm is not None and session.helm == self.console

    def is_me(self, operator: str) -> bool:
        """Whether a journal row's `by` is this console."""
        return operator.endswith(f"(console {self.console})")

    def ended_elsewhere(self, request: RequestInfo) -> bool:
        return request not in self.requests and request != self._completed

    def is_paused(self, agent: str) -> bool:
        controls = self.controls
        return controls is not None and (controls.all_paused or agent in controls.paused_agents)

    def is_held(self, session: SessionInfo) -> bool:
        """Whether the session is paused by itself, or with its agent."""
        alone = self.controls is not None and session.name in self.controls.paused_sessions
        return alone or self.is_paused(session.agent)

    async def send(self, order: Order) -> Reply:
        if self._link is None:
            raise OrderRefused("The hub is not connected.")
        return await self._link.send(order)

    async def ask(self, order: Order) -> Reply | None:
        """Like `send`, but a refusal is shown to the operator and gives None."""
        try:
            return await self.send(order)
        except OrderRefused as refusal:
            self._app.notify(str(refusal), severity="error")
            return None

    def post(self, order: Order) -> None:
        """Send in sequence, without waiting. A refusal is shown to the operator."""
        if isinstance(order, ReturnHelm):
            self._completed = self.handoff(order.session)
        if self._link:
            self._link.post(order)
        else:
            self._app.notify("The hub is not connected.", severity="error")

    def watch(self, watcher: object, order: Watch) -> None:
        self._watcher = watcher
        self.post(order)

    def unwatch(self, watcher: object) -> None:
        """Stop the frames, unless another view has asked for them since."""
        if self._watcher is watcher and self._link:
            self._watcher = None
            self._link.post(Watch(session=None))

    async def stay_connected(self) -> None:
        """Start a hub at first and after a crash, but never undo `pilothouse stop`."""
        start, started_at = not self.read_only, -math.inf
        while True:
            try:
                await self._follow(start)
                self._lose(self._absence())
            except OtherVersion as error:
                self._lose(str(error))
            except HubUnavailable as error:
                self._failure = str(error) if start else self._failure
                self._lose(self._failure or self._absence())
            except ValidationError:
                self._lose("The hub's messages cannot be read. End it with: pilothouse stop")
            await asyncio.sleep(_RETRY_SECONDS)
            # Not so often that a hub which keeps crashing keeps the machine busy.
            if start := self._may_restart and time.monotonic() - started_at > _RESTART_SECONDS:
                started_at = time.monotonic()

    async def _follow(self, start: bool) -> None:
        async with open_link(
            self._home, start_hub=start, console=self.console, read_only=self.read_only
        ) as link:
            async for event in link.events():
                self._link = link
                self._apply(event)

    @property
    def _may_restart(self) -> bool:
        # A hub that is stopped removes its socket first.
        return not self.read_only and os.path.exists(self._home.operator_socket)

    def _absence(self) -> str:
        return _CRASHED if self._may_restart else _AWAY

    def _greet(self, welcome: Welcome) -> None:
        restarted = self.console not in (None, welcome.console)
        self.console, self.problem, self._failure, self.feed = welcome.console, None, None, {}
        if restarted:
            news = "Its sessions and requests are gone."
            self._app.notify(news, title="The hub has restarted", timeout=_NEWS_SECONDS)

    async def leave(self) -> None:
        """Give back every helm. Walking away from a hand-off does not count as doing it."""
        with suppress(OrderRefused, TimeoutError):
            async with asyncio.timeout(_LEAVE_SECONDS):
                for session in filter(self.holds_helm, self.sessions):
                    reason = "The operator quit." if self.handoff(session.name) else None
                    await self.send(ReturnHelm(session=session.name, failure_reason=reason))

    def _apply(self, event: Event) -> None:
        match event:
            case Frame():
                self.framed.publish(event)
            case Reply():
                self._app.notify(event.error or "", severity="error")
            case Activity():
                self.feed.update((entry.id, entry) for entry in event.entries)
                self.feed = dict(sorted(self.feed.items())[-FEED_LENGTH:])
                self.journaled.publish(event.entries)
            case Welcome():
                self._greet(event)
            case Sessions():
                self.sessions = event.sessions
            case Requests():
                self.requests = event.requests
            case RecordingList():
                self.recordings = event.recordings
            case TaskList():
                self.tasks, self.model = event.tasks, event.model
            case Controls():
                self.controls = event
        if isinstance(event, Welcome | Sessions | Requests | RecordingList | TaskList | Controls):
            self.changed.publish(None)

    def _lose(self, problem: str) -> None:
        if self._link or problem != self.problem:
            self._link, self.problem = None, problem
            self.sessions, self.requests, self.recordings, self.controls = [], [], [], None
            self.tasks = []
            self.changed.publish(None)
