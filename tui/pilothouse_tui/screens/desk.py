"""The main screen: sessions, the live view, the activity feed and the request on display."""

from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.geometry import clamp

from pilothouse.wire.orders import CancelCall, CloseSession, Pause
from pilothouse_tui.hub import Hub
from pilothouse_tui.opener import Opener
from pilothouse_tui.review.reading import Reading
from pilothouse_tui.screens.confirm import ConfirmScreen
from pilothouse_tui.screens.deciding import DecidingScreen
from pilothouse_tui.screens.desk_keys import DESK_KEYS, DeskFooter
from pilothouse_tui.screens.detail import describe_entry
from pilothouse_tui.screens.grants import GrantsScreen
from pilothouse_tui.screens.healing import HealingScreen
from pilothouse_tui.screens.helm import HelmScreen
from pilothouse_tui.screens.history import HistoryScreen
from pilothouse_tui.screens.inspector import InspectorScreen
from pilothouse_tui.screens.link import Form, LinkScreen
from pilothouse_tui.screens.recordings import RecordingsScreen
from pilothouse_tui.screens.review import ReviewScreen
from pilothouse_tui.screens.tasks import TasksScreen
from pilothouse_tui.screens.watch import WatchScreen
from pilothouse_tui.widgets.document import Document
from pilothouse_tui.widgets.entry_lists import ActivityFeed
from pilothouse_tui.widgets.live_pane import LivePane
from pilothouse_tui.widgets.request_pane import RequestPane
from pilothouse_tui.widgets.row_list import RowList
from pilothouse_tui.widgets.session_list import SessionList
from pilothouse_tui.widgets.top_bar import TopBar
from pilothouse_tui.widgets.welcome import Welcome

_NEED_A_SESSION = {"watch", "screenshot", "zoom"}
_NEED_A_GATED_SESSION = {"inspect", "pause", "cancel", "close"}
_LEAST_UPPER_ROWS = 8
_SMALL_ROOM = 27


class DeskScreen(DecidingScreen):
    AUTO_FOCUS = ""
    BINDINGS = [*DESK_KEYS]

    def __init__(self, hub: Hub, opener: Opener) -> None:
        super().__init__(hub, RequestPane())
        self._opener = opener
        self._offered: object = None  # a watched session has fewer keys
        self.sessions = SessionList(hub)
        self.live = LivePane(hub)
        self.feed = ActivityFeed("Calls and their outcomes appear here.")

    def compose(self) -> ComposeResult:
        yield TopBar(self.hub)
        yield Welcome(classes="pane")
        with Horizontal(id="upper"):
            yield self.sessions.add_class("pane")
            yield self.live.add_class("pane")
        with Horizontal(id="lower"):
            yield self.feed.add_class("pane")
            yield self.pane
        yield DeskFooter()

    def on_mount(self) -> None:
        self.hub.changed.subscribe(self, self._update)
        self.hub.journaled.subscribe(self, self._update_feed)
        self._update(None)
        self._update_feed(None)

    def on_screen_resume(self) -> None:
        self.pane.show_keys()
        self.pane.document.refresh()

    def _update_feed(self, _: object) -> None:
        self.feed.show_feed(self.hub.feed.values())

    def _update(self, _: None) -> None:
        hub = self.hub
        had_sessions = bool(self.sessions.items)
        self.sessions.show(hub.sessions)
        self.set_class(not hub.sessions, "-empty")
        self.set_class(bool(hub.requests), "-asking")

        # The request on display stays for as long as it waits. Then the oldest takes its place.
        queue = self.pane.queue
        shown = queue.current
        queue.show(hub.requests)
        if hub.requests and shown not in hub.requests:
            queue.select(hub.requests[0].id)
        self._show_selection()
        self._fit()
        if had_sessions != bool(hub.sessions):
            self.set_focus(self.sessions if hub.sessions else None)
            self.refresh_bindings()

    @on(RowList.Moved)
    def _follow_cursor(self, moved: RowList.Moved) -> None:
        if moved.rows is self.pane.queue and self.pane.queue.current:
            self.sessions.select(self.pane.queue.current.session)
        self._show_selection()

    def _show_selection(self) -> None:
        request, reading = self.pane.queue.current, self.pane.reading
        self.pane.queue.show_position()
        if request != (reading.request if reading else None):
            self.pane.show(Reading(request) if request else None)
            if request and request.kind == "handoff":
                self.sessions.select(request.session)
        watched = None if self.has_class("-reading") else self.sessions.current
        self.live.follow(watched, self.sessions.picked_tab)
        if (
            offered := [self.check_action(each, ()) for each in ("link", "pause")]
        ) != self._offered:
            self._offered = offered
            self.refresh_bindings()

    def ready(self) -> Reading | None:
        # The queue's cursor may have moved by a key whose message is still on its way.
        self._show_selection()
        return super().ready()

    @on(Document.Wrapped)
    def on_resize(self) -> None:
        self.call_after_refresh(self._fit)

    def _fit(self) -> None:
        """Give the request the height that it needs. In a small terminal that may be all."""
        room = self.size.height - self.query_one(TopBar).outer_size.height - 1
        needed = self.pane.wanted_height if self.pane.reading else 0
        reading = room < _SMALL_ROOM and needed > max(room - _LEAST_UPPER_ROWS, 0)
        height = clamp(needed + 1, room // 3, max(room * 3 // 5, min(room - _LEAST_UPPER_ROWS, 18)))
        self.query_one("#lower").styles.height = room if reading else max(height, 3)
        if reading != self.has_class("-reading"):
            self.set_class(reading, "-reading")
            self.set_focus(self.pane.document if reading else self.sessions)
            self._show_selection()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "take_helm":
            return self._helm_target() is not None
        if action == "link":
            return self._helm_target() is not None and not self.hub.is_watched(self._helm_target())
        if action in _NEED_A_GATED_SESSION:
            return self.sessions.current is not None and self.sessions.current.gated
        if action in _NEED_A_SESSION:
            return self.sessions.current is not None
        if action == "queue":
            return len(self.hub.requests) > 1
        if action == "read" and self.focused is self.feed:
            return False
        return super().check_action(action, parameters)

    def _helm_target(self) -> str | None:
        if (reading := self.pane.reading) and reading.request.kind == "handoff":
            return reading.request.session
        return self.sessions.current.name if self.sessions.current else None

    @on(RowList.Chosen)
    async def _open_chosen(self) -> None:
        if self.focused is self.sessions:
            await self.action_watch()
        elif self.focused is self.feed and self.feed.current:
            await self.app.push_screen(describe_entry(self.feed.current))
        else:
            await self.action_review()

    def action_queue(self, by: int) -> None:
        queue = self.pane.queue
        queue.action_jump(queue.cursor + by)
        self._show_selection()

    async def action_review(self) -> None:
        if self.pane.reading:
            await self.app.push_screen(ReviewScreen(self.hub, self._opener, self.pane.reading))

    async def action_take_helm(self) -> None:
        if session := self._helm_target():
            await self.app.push_screen(HelmScreen(self.hub, self._opener, session))

    async def action_link(self, form: Form) -> None:
        if session := self._helm_target():
            await self.app.push_screen(LinkScreen(self.hub, self._opener, session, form))

    async def action_recordings(self) -> None:
        session = self.sessions.current.name if self.sessions.current else None
        await self.app.push_screen(RecordingsScreen(self.hub, self._opener, session))

    async def action_tasks(self) -> None:
        session = self.sessions.current.name if self.sessions.current else None
        await self.app.push_screen(TasksScreen(self.hub, session))

    async def action_watch(self) -> None:
        if session := self.sessions.current:
            tab = self.sessions.picked_tab
            await self.app.push_screen(WatchScreen(self.hub, self._opener, session.name, tab))

    async def action_inspect(self) -> None:
        if session := self.sessions.current:
            await self.app.push_screen(InspectorScreen(self.hub, self._opener, session.name))

    async def action_history(self) -> None:
        await self.app.push_screen(HistoryScreen(self.hub))

    async def action_grants(self) -> None:
        await self.app.push_screen(GrantsScreen(self.hub))

    async def action_healing(self) -> None:
        session = self.sessions.current.name if self.sessions.current else None
        await self.app.push_screen(HealingScreen(self.hub, session))

    def action_screenshot(self) -> None:
        if session := self.sessions.current:
            self.run_worker(self._opener.open_screenshot(session.name, self.sessions.picked_tab))

    def action_zoom(self, closer: bool) -> None:
        self.live.zoom(closer)

    def action_pause(self) -> None:
        if session := self.sessions.current:
            self.hub.post(Pause(agent=session.agent, paused=not self.hub.is_paused(session.agent)))

    def action_pause_all(self) -> None:
        pausing = not (self.hub.controls and self.hub.controls.all_paused)
        self.hub.post(Pause(agent=None, paused=pausing))
        if pausing and self.hub.sessions != self.hub.gated_sessions:
            self.notify("Watched sessions cannot be paused, and go on.", severity="warning")

    def action_cancel(self) -> None:
        if session := self.sessions.current:
            self.hub.post(CancelCall(session=session.name))

    async def action_close(self) -> None:
        if session := self.sessions.current:
            consequence = f"{session.agent} loses the tabs and the sign-ins of {session.name}."
            await self.app.push_screen(
                ConfirmScreen("Close this session?", consequence, "Close it"),
                lambda sure: self.hub.post(CloseSession(session=session.name)) if sure else None,
            )
