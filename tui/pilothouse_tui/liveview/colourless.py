"""The page under NO_COLOR: its text, with a shade for whatever has a colour of its own."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip

from pilothouse_tui.liveview.colours import Rgb, contrast
from pilothouse_tui.liveview.painting import Cell

_DISTINCT = 1.1  # a browser's own grey button on white just passes
_SHADE = Segment("░", Style(dim=True))


def main_paper(rows: Iterable[list[Cell]]) -> Rgb | None:
    papers = Counter(pen.paper for cells in rows for _, pen in cells)
    return papers.most_common(1)[0][0] if papers else None


def plain_strip(cells: list[Cell], paper: Rgb) -> Strip:
    return Strip([_segment(cell, paper) for cell in cells], len(cells)).simplify()


@lru_cache(maxsize=16384)
def _segment(cell: Cell, paper: Rgb) -> Segment:
    text, pen = cell
    if text == "▀" or (text == " " and pen.ink == pen.paper):  # the picture, not the text
        return _SHADE if contrast(pen.paper, paper) > _DISTINCT else Segment(" ", Style())
    underline = pen.underline or pen.field
    style = Style(
        bold=pen.bold, italic=pen.italic, underline=underline, strike=pen.struck, reverse=pen.lit
    )
    return Segment(text, style)
