"""Draws over the page: the option list of an open select, and scrollbars."""

from dataclasses import dataclass
from itertools import groupby

from rich.cells import cell_len
from textual.geometry import Region, Size

from pilothouse.protocol.live_view import Menu
from pilothouse_tui.liveview.glyphs import graphemes
from pilothouse_tui.liveview.painting import SELECTION, Cell, CellStyle, write
from pilothouse_tui.shell.safe_text import safe_text
from pilothouse_tui.theme.colours import WHITE, Rgb, mix, opposite

_MENU_BACKGROUND: Rgb = (44, 48, 58)
_HEADING: Rgb = (150, 200, 255)
_MAX_ROWS = 12


@dataclass(frozen=True)
class _MenuRow:
    label: str
    option: int | None  # None: the heading of a group
    enabled: bool
    indent: int = 0


def _rows_of(menu: Menu) -> list[_MenuRow]:
    """Return the options, with a heading above each group."""
    rows = []
    for group, members in groupby(enumerate(menu.options), key=lambda each: each[1].group):
        indent = 2 if group else 0
        options = [_MenuRow(each.label, index, each.enabled, indent) for index, each in members]
        if group:
            rows.append(_MenuRow(group, None, any(each.enabled for each in options)))
        rows += options
    return rows


@dataclass(frozen=True)
class MenuBox:
    """The option list of an open select, and its place in the window."""

    menu: Menu
    region: Region
    first: int  # the row of the list that is at its top

    @classmethod
    def beside(cls, select: Region, menu: Menu, space: Size, first: int) -> "MenuBox":
        """Place the list below the select, or above if only that fits.

        It is scrolled from `first` just far enough to show the highlighted option.
        """
        rows = _rows_of(menu)
        longest = max((row.indent + cell_len(safe_text(row.label)) for row in rows), default=0)
        width = min(max(longest + 4, select.width), space.width)
        height = min(len(rows), _MAX_ROWS, space.height)
        y = select.bottom
        if y + height > space.height and select.y >= height:
            y = select.y - height
        region = Region(select.x, y, width, height).translate_inside(space.region)
        at = next((n for n, row in enumerate(rows) if row.option == menu.highlighted), 0)
        with_heading = at - 1 if at and rows[at - 1].option is None else at
        first = max(min(first, with_heading), at - height + 1)
        return cls(menu, region, max(min(first, len(rows) - height), 0))

    def option_at(self, x: int, y: int) -> int | None:
        """Return the index of the option in this cell, if the cell is in the list.

        A heading gives an index past the last option, which picks nothing.
        """
        if not self.region.contains(x, y):
            return None
        option = _rows_of(self.menu)[self.first + y - self.region.y].option
        return len(self.menu.options) if option is None else option

    def draw(self, rows: list[list[Cell]]) -> None:
        left, top, width, height = self.region
        listed = _rows_of(self.menu)
        for offset, row in enumerate(listed[self.first : self.first + height]):
            cells, cell_style = rows[top + offset], self._style_of(row)
            for column in range(left, left + width):
                write(cells, column, " ", 1, cell_style)
            column, end = left + 1 + row.indent, left + width - 2
            is_cut = column + cell_len(safe_text(row.label)) > end
            for _, text, size in graphemes(row.label):
                if column + size > end - is_cut:
                    break
                write(cells, column, text, size, cell_style)
                column += size
            if is_cut and column < end:
                write(cells, column, "…", 1, cell_style)
            if offset == 0 and self.first:
                write(cells, end, "▴", 1, cell_style)
            elif offset == height - 1 and self.first + height < len(listed):
                write(cells, end, "▾", 1, cell_style)

    def _style_of(self, row: _MenuRow) -> CellStyle:
        highlighted = row.option == self.menu.highlighted
        background = SELECTION if highlighted else _MENU_BACKGROUND
        colour = _HEADING if row.option is None else WHITE
        return CellStyle(
            colour if row.enabled else mix(background, colour, 0.55),
            background,
            bold=highlighted or row.option is None,
            italic=not row.enabled,
            field=True,
            inverted=highlighted,
        )


def draw_scrollbars(rows: list[list[Cell]], window: Region, whole: Size) -> None:
    """Mark which part of the layout is in the window. Text is never drawn over."""
    for row in _thumb(window.y, len(rows), whole.height):
        _mark(rows[row], len(rows[row]) - 1, "▐")
    for column in _thumb(window.x, len(rows[-1]), whole.width):
        _mark(rows[-1], column, "▄")


def _thumb(start: int, shown: int, total: int) -> range:
    if total <= shown:
        return range(0)
    length = max(shown * shown // total, 1)
    first = round(start / (total - shown) * (shown - length))
    return range(first, first + length)


def _mark(cells: list[Cell], column: int, block: str) -> None:
    text, cell_style = cells[column]
    if text in (" ", "▀"):
        cells[column] = (
            block,
            CellStyle(
                mix(cell_style.background, opposite(cell_style.background), 0.5),
                cell_style.background,
            ),
        )
