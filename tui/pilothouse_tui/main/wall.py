"""Every session as a live tile. Only the tiles in sight are filmed."""

import math

from textual import events
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.content import Content
from textual.geometry import Region, Size, clamp
from textual.widget import Widget

from pilothouse.protocol.events import Frame
from pilothouse.protocol.orders import NextFrame, Watch
from pilothouse_tui.main.session_list import SessionList
from pilothouse_tui.main.tile import Tile
from pilothouse_tui.shell.hub_client import Hub
from pilothouse_tui.shell.status_text import FAINT

_SMALLEST = Size(38, 10)
_SHAPE = 3  # columns per row in a tile that has about the shape of a page


def tiling(count: int, room: Size) -> tuple[int, int]:
    """The columns and the tile height that show all at the largest size, or else the most."""
    most_across = max(room.width // _SMALLEST.width, 1)
    most_down = max(room.height // _SMALLEST.height, 1)

    def height(columns: int) -> int:
        rows = clamp(math.ceil(count / columns), 1, most_down)
        return max(min(room.height // rows, room.width // columns // _SHAPE), 3)

    fitting = [each for each in range(1, most_across + 1) if each * most_down >= count]
    columns = max(fitting, key=height, default=most_across)
    return columns, height(columns)


class Wall(VerticalScroll, inherit_bindings=False):
    """Another view of the session list: it has that list's filter and its selection."""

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

    def __init__(self, hub: Hub, sessions: SessionList) -> None:
        super().__init__()
        self._hub, self._sessions = hub, sessions
        self._tiles: dict[str, Tile] = {}  # in the order of the wall
        self._filmed: list[str] = []
        self._selected: str | None = None
        self._columns, self._tile_height = 1, _SMALLEST.height

    def on_mount(self) -> None:
        self._hub.framed.subscribe(self, self._show_frame)
        self.app.screen_change_signal.subscribe(self, lambda _: self._film())
        self.watch(self, "scroll_y", self._scrolled, init=False)

    def _scrolled(self) -> None:
        self.call_after_refresh(self._film)

    def on_resize(self) -> None:
        self._settle()
        self._film()

    def render(self) -> Content:
        return Content.styled("" if self._tiles else "\n  Nothing matches.", FAINT)

    def show(self, room: Size | None, covered: int) -> None:
        """None takes it down. Tiles keep their size under a request, as long as one fits whole."""
        self.display = room is not None
        if room is not None:
            self._hang(room, covered)
        self._film()

    def _hang(self, room: Size, covered: int) -> None:
        waited = {each.session: each.created_at for each in reversed(self._hub.requests)}
        sessions = sorted(
            self._sessions.items, key=lambda s: (waited.get(s.name, math.inf), s.helm is None)
        )
        before, in_sight = list(self._tiles), self._selected in self._filmed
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
            tiles[session.name].describe(self._hub, session, session is current)
        selected = current.name if current else None
        if selected != self._selected:
            self._selected = selected
            self.call_after_refresh(self._reveal)
        elif in_sight and list(tiles) != before:
            self.call_after_refresh(self._settle)

    def _reveal(self) -> None:
        if self._selected in self._tiles:
            row = list(self._tiles).index(self._selected) // self._columns
            region = Region(0, row * self._tile_height, 1, self._tile_height)
            self.scroll_to_region(region, animate=False, immediate=True)

    def _settle(self) -> None:
        """As near to those that wait as the selected tile allows."""
        self.scroll_to(y=0, animate=False, immediate=True)
        self._reveal()

    def _film(self) -> None:
        top, rows = self.scroll_offset.y, self.size.height
        first = top // self._tile_height * self._columns
        end = math.ceil((top + rows) / self._tile_height) * self._columns
        looking = self.display and self.is_attached and self.screen.is_active
        in_sight = list(self._tiles)[first:end] if looking else []
        if set(in_sight) == set(self._filmed):
            return
        for name in (self._tiles.keys() & self._filmed) - set(in_sight):
            self._tiles[name].show(None)
        self._filmed = in_sight
        if in_sight:
            self._hub.watch(self, Watch(session=None, tiles=in_sight))
        else:
            self._hub.unwatch(self)

    def _show_frame(self, frame: Frame) -> None:
        if frame.session in self._filmed:
            self._tiles[frame.session].show(frame.view)
            self.call_after_refresh(self._ask_for_more)

    def _ask_for_more(self) -> None:
        if self._filmed and self._hub.connected:
            self._hub.post(NextFrame())

    def action_move(self, across: int, down: int) -> None:
        names, current = list(self._tiles), self._sessions.current
        if current and current.name in names:
            index = names.index(current.name)
            last_row = (len(names) - 1) // self._columns
            row = clamp(index // self._columns + down, 0, last_row)
            index = row * self._columns + index % self._columns + across
            self.action_jump(clamp(index, 0, len(names) - 1))

    def action_page(self, way: int) -> None:
        self.action_move(0, way * max(self.size.height // self._tile_height, 1))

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
