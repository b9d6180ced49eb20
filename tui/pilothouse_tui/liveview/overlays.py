"""Draws over the page: the option list of an open select, and scrollbars."""

from dataclasses import dataclass

from rich.cells import cell_len
from textual.geometry import Region, Size

from pilothouse.protocol.live_view import Menu
from pilothouse_tui.liveview.glyphs import graphemes
from pilothouse_tui.liveview.painting import SELECTION, Cell, CellStyle, write
from pilothouse_tui.shell.safe_text import safe_text
from pilothouse_tui.theme.colours import WHITE, Rgb, mix, opposite

_MENU_BACKGROUND: Rgb = (44, 48, 58)
_MAX_OPTIONS = 12


@dataclass(frozen=True)
class MenuBox:
    """The option list of an open select, and its place in the window."""

    menu: Menu
    region: Region
    first: int  # the option in its top row

    @classmethod
    def beside(cls, select: Region, menu: Menu, space: Size, first: int) -> "MenuBox":
        """Place the list below the select, or above if only that fits.

        It is scrolled from `first` just far enough to show the highlighted option.
        """
        longest = max((cell_len(safe_text(option.label)) for option in menu.options), default=0)
        width = min(max(longest + 4, select.width), space.width)
        height = min(len(menu.options), _MAX_OPTIONS, space.height)
        y = select.bottom
        if y + height > space.height and select.y >= height:
            y = select.y - height
        region = Region(select.x, y, width, height).translate_inside(space.region)
        first = max(min(first, menu.highlighted), menu.highlighted - height + 1)
        return cls(menu, region, max(min(first, len(menu.options) - height), 0))

    def option_at(self, x: int, y: int) -> int | None:
        """Return the index of the option in this cell, if the cell is in the list."""
        return self.first + y - self.region.y if self.region.contains(x, y) else None

    def draw(self, rows: list[list[Cell]]) -> None:
        left, top, width, height = self.region
        for offset, option in enumerate(self.menu.options[self.first : self.first + height]):
            index, cells = self.first + offset, rows[top + offset]
            background = SELECTION if index == self.menu.highlighted else _MENU_BACKGROUND
            foreground, inverted = (
                WHITE if option.enabled else mix(background, WHITE, 0.45),
                background == SELECTION,
            )
            cell_style = CellStyle(
                foreground,
                background,
                bold=inverted,
                italic=not option.enabled,
                field=True,
                inverted=inverted,
            )
            for column in range(left, left + width):
                write(cells, column, " ", 1, cell_style)
            column = left + 1
            for _, text, size in graphemes(option.label):
                if column + size > left + width - 2:
                    break
                write(cells, column, text, size, cell_style)
                column += size
            if offset == 0 and self.first:
                write(cells, left + width - 2, "▴", 1, cell_style)
            elif offset == height - 1 and index < len(self.menu.options) - 1:
                write(cells, left + width - 2, "▾", 1, cell_style)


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
