"""Draws the page under NO_COLOR: its text, and a shade where the picture has another colour."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip

from pilothouse_tui.liveview.painting import Cell
from pilothouse_tui.theme.colours import Rgb, contrast

_DISTINCT = 1.1  # a browser's own grey button on white just passes
_SHADE = Segment("░", Style(dim=True))


def main_background(rows: Iterable[list[Cell]]) -> Rgb | None:
    """Return the most common background colour of the cells."""
    backgrounds = Counter(cell_style.background for cells in rows for _, cell_style in cells)
    return backgrounds.most_common(1)[0][0] if backgrounds else None


def plain_strip(cells: list[Cell], background: Rgb) -> Strip:
    """Render cells without colour. Picture cells that differ from `background` are shaded."""
    return Strip([_segment(cell, background) for cell in cells], len(cells)).simplify()


@lru_cache(maxsize=16384)
def _segment(cell: Cell, background: Rgb) -> Segment:
    text, cell_style = cell
    if text == "▀" or (
        text == " " and cell_style.foreground == cell_style.background
    ):  # the picture, not the text
        return (
            _SHADE
            if contrast(cell_style.background, background) > _DISTINCT
            else Segment(" ", Style())
        )
    underline = cell_style.underline or cell_style.field
    style = Style(
        bold=cell_style.bold,
        dim=cell_style.dim or None,
        italic=cell_style.italic,
        underline=underline,
        strike=cell_style.struck,
        reverse=cell_style.inverted,
    )
    return Segment(text, style)
