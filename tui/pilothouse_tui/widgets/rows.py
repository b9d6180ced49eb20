"""Defines the base of the scrolling panes."""

from collections.abc import Hashable

from textual.cache import LRUCache
from textual.content import Content
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.style import Style
from textual.visual import Visual


class Rows(ScrollView, can_focus=True):
    """A pane that draws only its visible rows, and can be filtered."""

    ALLOW_SELECT = False

    def __init__(self, *, id: str | None = None) -> None:
        super().__init__(id=id)
        self.words = ""  # the operator's filter
        self._strips: LRUCache[Hashable, Strip] = LRUCache(400)

    @property
    def row_width(self) -> int:
        return self.scrollable_content_region.width

    def set_filter(self, words: str) -> None:
        """Show only what contains all of `words`, in any letter case."""
        self.words = words.strip()

    def matches(self, text: str) -> bool:
        text = text.casefold()
        return all(word in text for word in self.words.casefold().split())

    def set_row_count(self, rows: int) -> None:
        self.virtual_size = Size(1, rows)

    def watch_show_vertical_scrollbar(self) -> None:
        # Textual moves a scrollbar only while it shows, and a list may scroll before that.
        if self.show_vertical_scrollbar:
            self.vertical_scrollbar.position = self.scroll_y

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._strips.clear()

    def strip(self, row: Content, style: Style, width: int, edge: str = "") -> Strip:
        """Render a row. Equal rows give the same object, which `RowList.redraw` relies on."""
        width = max(width, 1)
        key = (edge, row.plain, *row.spans, style, width)
        if (strip := self._strips.get(key)) is None:
            row = Content.assemble((edge, "$text-primary"), row) if edge else row
            row = row.truncate(width, ellipsis=True, pad=True)
            self._strips[key] = strip = Visual.to_strips(self, row, width, 1, style, pad=True)[0]
        return strip
