"""Provides the scrolling list that most screens are built on."""

from bisect import bisect_right
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from typing import Generic, TypeVar

from textual import events, on
from textual.binding import Binding
from textual.content import Content
from textual.geometry import Region, clamp
from textual.message import Message
from textual.scrollbar import ScrollTo, ScrollUp
from textual.strip import Strip

from pilothouse_tui.keymap.key_labels import format_keys
from pilothouse_tui.shell.status_text import FAINT, one_line
from pilothouse_tui.widgets.label import set_border_title
from pilothouse_tui.widgets.rows import Rows

Item = TypeVar("Item")
_UNLIMITED_WIDTH = 1000  # columns


class RowList(Rows, Generic[Item]):
    """A list whose cursor stays on its item while other items come and go.

    A subclass implements `draw`. It overrides `identify` if items change, and `height_of` if they
    take several lines. `empty` is the text for an empty list, and may hold `{key.id}`.
    """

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

    @dataclass
    class Chosen(Message):
        """The operator pressed Enter on the current item, or double-clicked it."""

        rows: Rows

    def __init__(self, empty: str = "", *, id: str | None = None) -> None:
        super().__init__(id=id)
        self.empty = empty
        self.heading = self.BORDER_TITLE
        self.items: Sequence[Item] = ()  # those that pass the filter
        self._all: Sequence[Item] = ()
        self._painted: dict[int, Strip] = {}
        self._paint: Callable[[int], Strip] | None = None  # during a painting
        self.cursor = 0
        self._starts = [0]

    def identify(self, item: Item) -> Hashable:
        """Return what identifies an item from one `show` to the next."""
        return item

    def draw(self, item: Item, width: int) -> list[Content]:
        """Return an item's lines, as many as `height_of` says."""
        raise NotImplementedError

    def height_of(self, item: Item) -> int:
        return 1

    def text_of(self, item: Item) -> str:
        """Return the text that the filter searches."""
        return " ".join(row.plain for row in self.draw(item, _UNLIMITED_WIDTH))

    @property
    def current(self) -> Item | None:
        return self.items[self.cursor] if self.items else None

    def show(self, items: Sequence[Item]) -> None:
        """Replace the items. The top row stays at the top, and a visible cursor stays visible."""
        kept = None if self.current is None else self.identify(self.current)
        following, y = self._following, self.scroll_offset.y
        visible = y <= self._starts[self.cursor] < y + self.size.height
        top = self._index_at(y)
        anchor = self.identify(self.items[top]) if y and top < len(self.items) else None
        into = y - self._starts[top]

        self._all = items
        self.items = [i for i in items if self.matches(self.text_of(i))] if self.words else items
        self._starts = [0, *accumulate(map(self.height_of, self.items))]
        self.set_row_count(self._starts[-1])
        places = {self.identify(item): index for index, item in enumerate(self.items)}
        last = max(len(self.items) - 1, 0)
        if anchor in places and not following:
            self.scroll_to(y=self._starts[places[anchor]] + into, animate=False, force=True)
        self.cursor = last if following else min(self.cursor, last)
        if not following and self.current is not None and self.identify(self.current) != kept:
            self.cursor = places.get(kept, self.cursor)
        if following or visible:
            self._reveal_cursor()
        self.redraw()
        if self.heading:
            matches = f" {len(self.items)} of {len(items)} /{one_line(self.words)}"
            set_border_title(
                self,
                Content.assemble(self.heading, (matches if self.words else "", "$text-warning")),
            )

    def set_filter(self, words: str) -> None:
        super().set_filter(words)
        self.show(self._all)
        self._reveal_cursor()
        self.post_message(self.Moved(self))

    def redraw(self) -> None:
        """Repaint only the lines that differ: with many agents, few do at each change."""
        if not (self.is_attached and self.screen.is_current and self.size.area):
            self.refresh()
            return
        width, height = self.size
        line = self._painter()
        for y in range(height):
            if line(y) is not self._painted.get(y):
                self.refresh(Region(0, y, width, 1))

    def select(self, identity: Hashable) -> None:
        """Move the cursor to the item with this identity, without posting `Moved`."""
        for index, item in enumerate(self.items):
            if self.identify(item) == identity and index != self.cursor:
                self.cursor = index
                self._reveal_cursor()
                self.redraw()
                return

    def action_move(self, by: int) -> None:
        if self.items:
            self.cursor = clamp(self.cursor + by, 0, len(self.items) - 1)
            self._reveal_cursor()
            self.redraw()
            self.post_message(self.Moved(self))

    def action_page(self, direction: int) -> None:
        y = self._starts[self.cursor] + direction * max(self.size.height - 1, 1)
        self.action_move(self._index_at(max(y, 0)) - self.cursor or direction)

    def action_jump(self, index: int) -> None:
        if self.items:
            self.action_move(index % len(self.items) - self.cursor)

    def action_choose(self) -> None:
        if self.items:
            self.post_message(self.Chosen(self))

    def on_click(self, event: events.Click) -> None:
        if (offset := event.get_content_offset(self)) is None:
            return
        y = offset.y + self.scroll_offset.y
        if (index := self._index_at(y)) < len(self.items):
            self.action_jump(index)
            self.clicked(y - self._starts[index])
            if event.chain == 2:
                self.action_choose()

    def clicked(self, line: int) -> None:
        """React to a click on this line of the current item. By default this does nothing."""

    @on(ScrollTo)
    @on(ScrollUp)
    @on(events.MouseScrollUp)
    def _stop_following(self) -> None:
        if self._following and self.max_scroll_y:
            self.action_move(-1)

    def on_mouse_scroll_down(self) -> None:
        if self.FOLLOWS_TAIL and self.scroll_offset.y >= self.max_scroll_y:
            self.action_jump(-1)

    def on_resize(self) -> None:
        self.call_after_refresh(self._reveal_cursor)

    def render_lines(self, crop: Region) -> list[Strip]:
        self._paint = self._painter()
        try:
            return super().render_lines(crop)
        finally:
            self._paint = None

    def render_line(self, y: int) -> Strip:
        self._painted[y] = (self._paint or self._painter())(y)
        return self._painted[y]

    def _painter(self) -> Callable[[int], Strip]:
        """Return a function that renders each line of one painting, drawing every item once."""
        width, top, base_style = self.row_width, self.scroll_offset.y, self.visual_style
        draw = cache(lambda index: self.draw(self.items[index], width - 2))

        def line(y: int) -> Strip:
            y += top
            if (index := self._index_at(y)) >= len(self.items):
                why = "" if y else f" {self._empty_text()}"
                return self.strip(Content.styled(why, FAINT), base_style, width)
            style = (
                self.get_visual_style("row-list--cursor") if index == self.cursor else base_style
            )
            marked = index == self.cursor and (self.has_focus or not self.FOLLOWS_TAIL)
            # An item may be drawn from newer state than that by which `show` measured it.
            row = next(iter(draw(index)[y - self._starts[index] :]), Content())
            return self.strip(row, style, width, edge="▎" if marked else " ")

        return line

    @property
    def _following(self) -> bool:
        return self.FOLLOWS_TAIL and self.cursor >= len(self.items) - 1

    def _empty_text(self) -> str:
        return "Nothing matches." if self._all else format_keys(self.app, self.empty)

    def _index_at(self, y: int) -> int:
        return bisect_right(self._starts, y) - 1

    def _reveal_cursor(self) -> None:
        if self.items:
            top, bottom = self._starts[self.cursor : self.cursor + 2]
            region = Region(0, top, 1, bottom - top)
            self.scroll_to_region(region, animate=False, force=True, immediate=True)
