"""The base of the scrolling panes, which draw only the rows that are on screen."""

from textual.content import Content
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.style import Style
from textual.visual import Visual


class Rows(ScrollView, can_focus=True):
    ALLOW_SELECT = False

    @property
    def row_width(self) -> int:
        return self.scrollable_content_region.width

    def set_row_count(self, rows: int) -> None:
        self.virtual_size = Size(1, rows)
        self.refresh()

    def strip(self, row: Content, style: Style) -> Strip:
        width = max(self.row_width, 1)
        row = row.truncate(width, ellipsis=True, pad=True)
        return Visual.to_strips(self, row, width, 1, style, pad=True)[0]
