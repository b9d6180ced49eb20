"""The main screen: the sessions, as a list or a wall, the activity and the request on display."""

from textual import events, on
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.geometry import Size, clamp
from textual.widget import Widget

from pilothouse_tui.features.journal.lists import ActivityFeed
from pilothouse_tui.features.requests.keypress_guard import Succession
from pilothouse_tui.features.requests.review_state import Reading
from pilothouse_tui.features.requests.screen import ReviewScreen
from pilothouse_tui.liveview.pane import LivePane
from pilothouse_tui.main.bindings import DESK_KEYS
from pilothouse_tui.main.session_actions import TendingScreen
from pilothouse_tui.main.wall import Wall
from pilothouse_tui.main.welcome import Welcome
from pilothouse_tui.shell.hub_client import Hub
from pilothouse_tui.shell.opener import Opener
from pilothouse_tui.widgets.detail import describe_entry
from pilothouse_tui.widgets.document import Document
from pilothouse_tui.widgets.footer import Footer
from pilothouse_tui.widgets.list_screen import ListScreen
from pilothouse_tui.widgets.row_list import RowList
from pilothouse_tui.widgets.rows import Rows
from pilothouse_tui.widgets.top_bar import TopBar

_LEAST_UPPER_ROWS = 8
_SMALL_ROOM = 27


class DeskScreen(TendingScreen, ListScreen):
    AUTO_FOCUS = ""
    BINDINGS = [*DESK_KEYS]

    def __init__(self, hub: Hub, opener: Opener) -> None:
        super().__init__(hub, opener)
        self.live = LivePane(hub)
        self.wall = Wall(hub, self.sessions)
        self.feed = ActivityFeed("Calls and their outcomes appear here.")
        self._top = TopBar(hub)
        self._upper = Horizontal(self.sessions, self.live, id="upper")
        self._lower = Horizontal(self.feed, self.pane, id="lower")
        self._walled = False
        self._succession = Succession(hub)

    def compose(self) -> ComposeResult:
        for pane in (self.sessions, self.live, self.feed):
            pane.add_class("pane")
        yield self._top
        yield Welcome(classes="pane")
        yield self._upper
        yield self.wall
        yield self._lower
        yield Footer(self.hub)

    def on_mount(self) -> None:
        self.hub.changed.subscribe(self, self._update)
        self.hub.journaled.subscribe(self, self._update_feed)
        self._update(None)
        self._update_feed(None)

    def on_screen_resume(self) -> None:
        self.pane.show_keys()
        self.pane.document.refresh()
        self._fit()

    @property
    def filtered(self) -> Rows:
        return self.feed if self.focused is self.feed else self.sessions

    @property
    def help_topic(self) -> str:
        if self.focused is self.feed:
            return "Activity"
        if self.pane.has_focus_within:
            return "Requests"
        return "Wall" if self._walled else "Sessions"

    def _update_feed(self, _: object) -> None:
        self.feed.show_feed(self.hub.feed.values())

    def _update(self, _: None) -> None:
        hub = self.hub
        self.sessions.show(hub.sessions)
        # The request on display stays for as long as it waits. Then the oldest takes its place.
        queue = self.pane.queue
        shown = queue.current
        queue.show(hub.requests)
        if hub.requests and shown not in hub.requests:
            queue.select(hub.requests[0].id)
        self._show_selection()

    @on(RowList.Moved)
    def _follow_cursor(self, moved: RowList.Moved) -> None:
        if moved.rows is self.pane.queue and self.pane.queue.current:
            self.go_to_session(self.pane.queue.current.session)
        self._show_selection()

    def _show_selection(self) -> None:
        request, reading = self.pane.queue.current, self.pane.reading
        if request != (reading.request if reading else None):
            # An operator who works through the queue sees each request's page.
            working = reading and reading.closed and not self.pane.astray
            self.pane.show(self._succession.after(reading, request))
            if request and (working or request.kind == "handoff"):
                self.sessions.select(request.session)
        session = self.hub.session(request.session) if request else None
        self.pane.astray = session is not None and session.name != self.selected
        self.pane.queue.show_position(self.pane.astray)
        self.pane.show_keys()
        self._fit()
        self.refresh_bindings()

    def ready(self) -> Reading | None:
        # The queue's cursor may have moved by a key whose message is still on its way.
        self._show_selection()
        return super().ready()

    @on(Document.Wrapped)
    @on(events.Resize)
    def _refit(self) -> None:
        self.call_after_refresh(self._fit)

    def _fit(self) -> None:
        """Give the request the height that it needs. In a small terminal that may be all."""
        room = self.size.height - self._top.outer_size.height - 1
        most = max(room * 3 // 5, min(room - _LEAST_UPPER_ROWS, 18))
        needed = self.pane.fit(most) if self.pane.reading else 0
        reading = room < _SMALL_ROOM and needed > max(room - _LEAST_UPPER_ROWS, 0)
        height = clamp(needed + 1, 0 if self._walled and needed else room // 3, most)
        self._lower.styles.height = room if reading else max(height, 3)

        # Set on each pane: a class on the screen would have Textual restyle all that is on it.
        was, asking = self._main_pane, self.pane.reading is not None
        some = bool(self.hub.sessions) and not reading
        self.query_one(Welcome).display = not self.hub.sessions and not reading
        self._upper.display = some and not self._walled
        walled = Size(self.size.width - 1, room) if some and self._walled else None
        self.wall.show(walled, covered=height if asking else 0)
        self._lower.display = asking or not self.wall.display
        self.pane.display = asking
        self.feed.display = not (asking and self.has_class("-narrow"))
        self.live.follow(
            self.sessions.current if self._upper.display else None, self.sessions.picked_tab
        )
        focus = self.focused
        hidden = not (focus and all(node.display for node in focus.ancestors_with_self))
        if (hidden or was is not self._main_pane) and not self.typing and self.app.app_focus:
            self.set_focus(self._main_pane)

    @property
    def _main_pane(self) -> Widget | None:
        if self.wall.display:
            return self.wall
        if self._upper.display:
            return self.sessions
        return self.pane.document if self.pane.display else None

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        match action:
            case "queue":
                return len(self.hub.requests) > (parameters != (1,))
            case "zoom":
                return self._upper.display and self.selected is not None
            case "wall":
                return parameters != (self._walled,)
            case "read" if self.focused is self.feed:
                return False
        return super().check_action(action, parameters)

    @on(RowList.Chosen)
    async def _open_chosen(self, chosen: RowList.Chosen) -> None:
        request = next((each for each in self.hub.requests if each.session == self.selected), None)
        if chosen.rows is self.feed and self.feed.current:
            await self.app.push_screen(describe_entry(self.feed.current))
        elif chosen.rows is self.pane.queue:
            await self.action_review()
        elif request and request != self.pane.queue.current:
            self.go_to_request(request.id)
        else:
            await self.action_watch()

    async def on_click(self, event: events.Click) -> None:
        if event.widget is self.live.view and event.chain == 2:
            await self.action_watch()

    def go_to_session(self, name: str) -> None:
        if all(session.name != name for session in self.sessions.items):
            self.sessions.narrow("")
        self.sessions.select(name)
        self._show_selection()

    def go_to_request(self, id: str) -> None:
        self.pane.queue.select(id)
        if request := self.pane.queue.current:
            self.go_to_session(request.session)

    def action_queue(self, by: int) -> None:
        """A request whose session is not the selected one is itself the next."""
        queue = self.pane.queue
        self._show_selection()
        index = queue.cursor + (0 if by > 0 and self.pane.astray else by)
        if queue.items:
            self.go_to_request(queue.items[index % len(queue.items)].id)

    async def action_review(self) -> None:
        if self.pane.reading:
            await self.app.push_screen(ReviewScreen(self.hub, self._opener, self.pane.reading))

    def action_wall(self, up: bool) -> None:
        self._walled = up
        self._show_selection()

    def leave(self) -> None:
        self.action_wall(False)

    def action_zoom(self, closer: bool) -> None:
        self.live.zoom(closer)
