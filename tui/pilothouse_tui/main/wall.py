"""Shows every session as a live tile. Frames are requested only for the visible tiles."""

import math

from textual import events
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.content import Content
from textual.geometry import Offset, Region, Size, clamp
from textual.strip import Strip
from textual.visual import Visual
from textual.widget import Widget

from pilothouse.protocol.events import Frame
from pilothouse.protocol.live_view import PageView, TextLayer
from pilothouse.protocol.orders import NextFrame, Watch
from pilothouse.protocol.state import WATCHED_PREFIX, SessionInfo
from pilothouse_tui.liveview import LiveView
from pilothouse_tui.liveview.pane import placeholder_text, shown_tab
from pilothouse_tui.liveview.scene import Scene
from pilothouse_tui.liveview.text_scene import TextScene
from pilothouse_tui.main.session_list import SessionList
from pilothouse_tui.shell.hub_client import HubClient
from pilothouse_tui.shell.purpose import FOLDER, claim_line
from pilothouse_tui.shell.status_text import (
    FAINT,
    MUTED,
    note_status,
    one_line,
    recording_status,
    session_status,
    tab_title,
)
from pilothouse_tui.widgets.label import set_border_title

_SMALLEST = Size(38, 10)
_LEGIBLE = Size(30, 5)
_ASPECT = 3  # columns per row in a tile that has about the shape of a page


class Tile(LiveView, can_focus=False):
    """Shows one session's page, with its folder and goal under it and the rest in the border."""

    USES_PIXELS = False

    def __init__(self) -> None:
        super().__init__()
        self._has_page = False
        self._placeholder = ""
        self._purpose = Content()

    def describe(self, hub: HubClient, session: SessionInfo, folder: str, selected: bool) -> None:
        """Update the border, the last row and the placeholder from the session's state."""
        parts = [Content.styled(folder, FOLDER), claim_line(session.goal)]
        if not (purpose := Content(" ").join(filter(None, parts))).is_same(self._purpose):
            self._purpose = purpose
            self._compose_scene()
            self.refresh()
        tab = shown_tab(session)
        self._has_page = tab is not None
        if (words := placeholder_text(session, tab)) != self._placeholder:
            self._placeholder = words
            self.show(self._view)
            self.refresh()

        request = next((each for each in hub.requests if each.session == session.name), None)
        self.set_class(selected, "-selected")
        self.set_class(request is not None, "-waiting")
        name = one_line(session.name.removeprefix(WATCHED_PREFIX))
        facts = [Content.styled(one_line(session.agent), "$text-secondary")]
        if recordings := hub.capturing(session.name):
            facts.append(recording_status(recordings).label)
        if not session.gated:
            facts.append(Content.styled("not gated", "$text-warning"))
        if request or (tab and tab.dialog):
            asks = one_line(request.title) if request else "A dialog is open"
            facts.append(Content.styled(asks, "$text-warning"))
        elif doing := one_line(session.running or "") or (tab and tab_title(tab)):
            facts.append(Content.styled(doing, MUTED))
        if note := session.note:
            # The end may not fit, which matters only while the note waits.
            facts.insert(len(facts) if note.arrived_at else 1, note_status(note).label)
        title = session_status(session, hub.console).label + Content.styled(f" {name}", "bold")
        set_border_title(self, title, Content.styled(" · ", FAINT).join(facts))

    def show(self, view: PageView | None) -> None:
        was_blank = self._scene is None
        super().show(view if self._has_page else None)
        if was_blank != (self._scene is None):
            self.refresh()

    def render_line(self, y: int) -> Strip:
        width, height = self.size
        if self._purpose and y == height - 1:
            words = (" " + self._purpose).truncate(width, ellipsis=True, pad=True)
        elif self._scene or y != height // 2:
            return super().render_line(y)
        else:
            words = Content.styled(self._placeholder, FAINT).center(width, ellipsis=True)
        return Visual.to_strips(self, words, width, 1, self.visual_style, pad=True)[0]

    def cell_scene(self, view: PageView, before: Scene | None) -> Scene:
        """Show the text around the page's subject, or a plain thumbnail if no text has room."""
        size = Size(self.size.width, max(self.size.height - bool(self._purpose), 1))
        if size.width < _LEGIBLE.width or size.height < _LEGIBLE.height:
            view = view.model_copy(update={"layer": TextLayer()})
        return TextScene(view, size, 1, before if isinstance(before, TextScene) else None)

    def _wheel(self, event: events.MouseEvent, direction: Offset) -> None:
        """Ignore the wheel, so that it scrolls the wall."""


def tiling(count: int, room: Size) -> tuple[int, int]:
    """Return the number of columns and the tile height for `count` tiles.

    It picks the largest tiles at which all fit, or else the size at which the most fit.
    """
    most_across = max(room.width // _SMALLEST.width, 1)
    most_down = max(room.height // _SMALLEST.height, 1)

    def height(columns: int) -> int:
        rows = clamp(math.ceil(count / columns), 1, most_down)
        return max(min(room.height // rows, room.width // columns // _ASPECT), 3)

    fitting = [each for each in range(1, most_across + 1) if each * most_down >= count]
    columns = max(fitting, key=height, default=most_across)
    return columns, height(columns)


class Wall(VerticalScroll, inherit_bindings=False):
    """Shows the session list as a grid of tiles, with that list's filter and selection."""

    ALLOW_SELECT = False
    BINDINGS = [
        Binding("left", "move(-1, 0)", show=False, priority=True, id="wall.left"),
        Binding("right", "move(1, 0)", show=False, priority=True, id="wall.right"),
        Binding("up,k", "move(0, -1)", show=False, priority=True, id="list.up"),
        Binding("down,j", "move(0, 1)", show=False, priority=True, id="list.down"),
        Binding("pageup", "page(-1)", show=False, priority=True, id="list.page-up"),
        Binding("pagedown", "page(1)", show=False, priority=True, id="list.page-down"),
        Binding("home", "jump(0)", show=False, priority=True, id="list.first"),
        Binding("end", "jump(-1)", show=False, priority=True, id="list.last"),
        Binding("enter", "choose", show=False, priority=True, id="list.choose"),
    ]

    def __init__(self, hub: HubClient, sessions: SessionList) -> None:
        super().__init__()
        self._hub, self._sessions = hub, sessions
        self._tiles: dict[str, Tile] = {}  # in the order of the wall
        self._watched: list[str] = []
        self._selected: str | None = None
        self._columns, self._tile_height = 1, _SMALLEST.height

    def on_mount(self) -> None:
        self._hub.frame_received.subscribe(self, self._show_frame)
        self.app.screen_change_signal.subscribe(self, lambda _: self._watch_visible())
        self.watch(self, "scroll_y", self._scrolled, init=False)

    def _scrolled(self) -> None:
        self.call_after_refresh(self._watch_visible)

    def on_resize(self) -> None:
        self._scroll_towards_top()
        self._watch_visible()

    def render(self) -> Content:
        return Content.styled("" if self._tiles else "\n  Nothing matches.", FAINT)

    def show(self, room: Size | None, covered: int) -> None:
        """Lay the tiles out in `room`, or hide the wall if that is None.

        A request covers `covered` rows. Tiles keep their size then, as long as one fits whole.
        """
        self.display = room is not None
        if room is not None:
            self._arrange(room, covered)
        self._watch_visible()

    def _arrange(self, room: Size, covered: int) -> None:
        """Add, remove, sort and size the tiles. Sessions with a waiting request come first."""
        waited = {each.session: each.created_at for each in reversed(self._hub.requests)}
        sessions = sorted(
            self._sessions.items, key=lambda s: (waited.get(s.name, math.inf), s.helm is None)
        )
        before, visible = list(self._tiles), self._selected in self._watched
        old = self._tiles
        self._tiles = tiles = {each.name: old.get(each.name) or Tile() for each in sessions}
        if list(tiles) != before:
            self.remove_children([tile for name, tile in old.items() if name not in tiles])
            self.mount_all([tile for name, tile in tiles.items() if name not in before])
            places: dict[Widget, int] = {tile: place for place, tile in enumerate(tiles.values())}
            self.sort_children(key=lambda tile: places.get(tile, len(places)))
        columns, height = tiling(len(tiles), room)
        shape = columns, max(min(height, room.height - covered), 3)
        if shape != (self._columns, self._tile_height) or not before:
            self._columns, self._tile_height = shape
            self.styles.grid_size_columns, self.styles.grid_rows = shape[0], str(shape[1])
        current = self._sessions.current
        for session in sessions:
            folder = self._sessions.folder_of(session)
            tiles[session.name].describe(self._hub, session, folder, session is current)
        selected = current.name if current else None
        if selected != self._selected:
            self._selected = selected
            self.call_after_refresh(self._scroll_to_selected)
        elif visible and list(tiles) != before:
            self.call_after_refresh(self._scroll_towards_top)

    def _scroll_to_selected(self) -> None:
        if self._selected in self._tiles:
            row = list(self._tiles).index(self._selected) // self._columns
            region = Region(0, row * self._tile_height, 1, self._tile_height)
            self.scroll_to_region(region, animate=False, immediate=True)

    def _scroll_towards_top(self) -> None:
        """Scroll up, to the waiting sessions, as far as keeps the selected tile visible."""
        self.scroll_to(y=0, animate=False, immediate=True)
        self._scroll_to_selected()

    def _watch_visible(self) -> None:
        """Ask the hub for frames of the visible tiles, if that set has changed."""
        top, rows = self.scroll_offset.y, self.size.height
        first = top // self._tile_height * self._columns
        end = math.ceil((top + rows) / self._tile_height) * self._columns
        is_shown = self.display and self.is_attached and self.screen.is_active
        visible = list(self._tiles)[first:end] if is_shown else []
        if set(visible) == set(self._watched):
            return
        for name in (self._tiles.keys() & self._watched) - set(visible):
            self._tiles[name].show(None)
        self._watched = visible
        if visible:
            self._hub.watch(self, Watch(session=None, tiles=visible))
        else:
            self._hub.unwatch(self)

    def _show_frame(self, frame: Frame) -> None:
        if frame.session in self._watched:
            self._tiles[frame.session].show(frame.view)
            self.call_after_refresh(self._request_next_frame)

    def _request_next_frame(self) -> None:
        if self._watched and self._hub.connected:
            self._hub.post(NextFrame())

    def action_move(self, across: int, down: int) -> None:
        names, current = list(self._tiles), self._sessions.current
        if current and current.name in names:
            index = names.index(current.name)
            last_row = (len(names) - 1) // self._columns
            row = clamp(index // self._columns + down, 0, last_row)
            index = row * self._columns + index % self._columns + across
            self.action_jump(clamp(index, 0, len(names) - 1))

    def action_page(self, direction: int) -> None:
        self.action_move(0, direction * max(self.size.height // self._tile_height, 1))

    def action_jump(self, index: int) -> None:
        if self._tiles:
            self._sessions.select(list(self._tiles)[index])
            self._sessions.action_move(0)

    def action_choose(self) -> None:
        self._sessions.action_choose()

    def on_click(self, event: events.Click) -> None:
        for index, tile in enumerate(self._tiles.values()):
            if tile is event.widget:
                self.action_jump(index)
                if event.chain == 2:
                    self.action_choose()
