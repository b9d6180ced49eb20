"""A list whose cursor stays on its item while the items around it come and go."""

from bisect import bisect_right
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Generic, TypeVar

from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.geometry import Region, clamp
from textual.message import Message
from textual.strip import Strip

from pilothouse_tui.legend import spell
from pilothouse_tui.widgets.rows import Rows
from pilothouse_tui.wording import FAINT

Item = TypeVar("Item")


class RowList(Rows, Generic[Item]):
    COMPONENT_CLASSES = {"row-list--cursor"}
    # Priority keeps these in order with the screen's keys when several arrive at once.
    BINDINGS = [
        Binding("up,k", "move(-1)", show=False, priority=True, id="list.up"),
        Binding("down,j", "move(1)", show=False, priority=True, id="list.down"),
        Binding("pageup", "page(-1)", show=False, priority=True, id="list.page-up"),
        Binding("pagedown", "page(1)", show=False, priority=True, id="list.page-down"),
        Binding("home", "jump(0)", show=False, priority=True, id="list.first"),
        Binding("end", "jump(-1)", show=False, priority=True, id="list.last"),
        Binding("enter", "choose", show=False, priority=True, id="list.choose"),
    ]
    FOLLOWS_TAIL = False  # whether a cursor on the last item moves on to newer ones

    @dataclass
    class Moved(Message):
        """The operator moved the cursor."""

        rows: Rows

    class Chosen(Message):
        """The operator pressed Enter on the current item, or double-clicked it."""

    def __init__(self, empty: str = "", *, id: str | None = None) -> None:
        super().__init__(id=id)
        self.empty = empty
        self.items: Sequence[Item] = ()
        self.cursor = 0
        self._starts = [0]

    def identify(self, item: Item) -> Hashable:
        return item

    def draw(self, item: Item, width: int) -> list[Content]:
        raise NotImplementedError

    def height_of(self, item: Item) -> int:
        return 1

    @property
    def current(self) -> Item | None:
        return self.items[self.cursor] if self.items else None

    def show(self, items: Sequence[Item]) -> None:
        kept = None if self.current is None else self.identify(self.current)
        following = self._following
        self.items = items
        self._starts = [0, *accumulate(map(self.height_of, items))]
        self.set_row_count(self._starts[-1])
        self.cursor = max(min(self.cursor, len(items) - 1), 0)
        if following and items:
            self.cursor = len(items) - 1
            self.call_after_refresh(self._reveal_cursor)
        else:
            self.select(kept)

    def select(self, identity: Hashable) -> None:
        for index, item in enumerate(self.items):
            if self.identify(item) == identity and index != self.cursor:
                self.cursor = index
                self._reveal_cursor()
                return

    def action_move(self, by: int) -> None:
        if self.items:
            self.cursor = clamp(self.cursor + by, 0, len(self.items) - 1)
            self._reveal_cursor()
            self.post_message(self.Moved(self))

    def action_page(self, way: int) -> None:
        self.action_move(way * max(self.size.height - 1, 1))

    def action_jump(self, index: int) -> None:
        if self.items:
            self.action_move(index % len(self.items) - self.cursor)

    def action_choose(self) -> None:
        if self.items:
            self.post_message(self.Chosen())

    def on_click(self, event: events.Click) -> None:
        if (offset := event.get_content_offset(self)) is None:
            return
        index = self._index_at(offset.y + self.scroll_offset.y)
        if index < len(self.items):
            self.action_jump(index)
            if event.chain == 2:
                self.action_choose()

    def on_mouse_scroll_up(self) -> None:
        if self._following:
            self.action_move(-1)

    def on_resize(self) -> None:
        self.call_after_refresh(self._reveal_cursor)

    def render_line(self, y: int) -> Strip:
        y += self.scroll_offset.y
        index, style = self._index_at(y), self.visual_style
        if index >= len(self.items):
            return self.strip(
                Content.styled("" if y else f" {spell(self.app, self.empty)}", FAINT), style
            )
        if index == self.cursor:
            style = self.get_visual_style("row-list--cursor")
        rows = self.draw(self.items[index], self.row_width - 2)
        marked = index == self.cursor and (self.has_focus or not self.FOLLOWS_TAIL)
        edge = ("▎" if marked else " ", "$text-primary")
        # An item may be drawn from newer state than that by which `show` measured it.
        line = y - self._starts[index]
        return self.strip(Content.assemble(edge, *rows[line : line + 1]), style)

    @property
    def _following(self) -> bool:
        return self.FOLLOWS_TAIL and self.cursor >= len(self.items) - 1

    def _index_at(self, y: int) -> int:
        return bisect_right(self._starts, y) - 1

    def _reveal_cursor(self) -> None:
        if self.items:
            top, bottom = self._starts[self.cursor : self.cursor + 2]
            self.scroll_to_region(Region(0, top, 1, bottom - top), animate=False, immediate=True)
        self.refresh()
