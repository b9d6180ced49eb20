"""Paints the visible part of a layout as cells, and turns cells into strips."""

from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from rich.color import Color
from rich.segment import Segment
from rich.style import Style
from textual.geometry import Region
from textual.strip import Strip

from pilothouse_tui.liveview.backdrop import Backdrop
from pilothouse_tui.liveview.colours import Rgb, mix, opposite, readable, unpack
from pilothouse_tui.liveview.glyphs import Glyph
from pilothouse_tui.liveview.labels import Label
from pilothouse_tui.liveview.layout import Layout
from pilothouse_tui.liveview.lines import FIELDS

FOCUS: Rgb = (255, 214, 80)
SELECTION: Rgb = (40, 100, 210)


class Pen(NamedTuple):
    ink: Rgb
    paper: Rgb
    bold: bool = False
    italic: bool = False
    underline: bool = False
    struck: bool = False
    # What the paper says, for a terminal without colour.
    field: bool = False
    lit: bool = False  # the focus, a selection or the caret


# The cell that the right half of a wide character covers has no text.
Cell = tuple[str, Pen]


def paint(layout: Layout, backdrop: Backdrop, window: Region) -> list[list[Cell]]:
    rows = layout.rows[window.y : window.bottom]
    halves = []
    for row in rows:
        middle = (row.top + row.bottom) / 2
        halves += [(row.top, middle), (middle, row.bottom)]
    pixels = backdrop.sample(layout.columns.spans[window.x : window.right], halves)
    painted = []
    for row, upper, lower in zip(rows, pixels[0::2], pixels[1::2], strict=True):
        cells = list(_row_of_blocks(upper, lower))
        for label in row.labels:
            column = label.column - window.x
            for glyph in label.glyphs:
                write(cells, column, glyph.text, glyph.cells, _pen(glyph, label, backdrop))
                column += glyph.cells
        painted.append(cells)
    return painted


def write(cells: list[Cell], column: int, text: str, size: int, pen: Pen) -> None:
    """Puts a character in a row, if it fits whole, and blanks any wide one that it cuts."""
    end = column + size
    if column < 0 or end > len(cells):
        return
    if not cells[column][0]:
        cells[column - 1] = " ", cells[column - 1][1]
    if end < len(cells) and not cells[end][0]:
        cells[end] = " ", cells[end][1]
    cells[column:end] = [(text, pen), *[("", pen)] * (size - 1)]


def strip_of(cells: list[Cell]) -> Strip:
    stretches = groupby(cells, itemgetter(1))
    segments = [Segment("".join(text for text, _ in same), _style(pen)) for pen, same in stretches]
    return Strip(segments, len(cells))


@lru_cache(maxsize=512)
def _row_of_blocks(upper: bytes, lower: bytes) -> tuple[Cell, ...]:
    """Most rows are like those around them, and as they were in the last frame."""
    above, below = (zip(row[0::3], row[1::3], row[2::3], strict=True) for row in (upper, lower))
    return tuple(map(_half_blocks, above, below))


@lru_cache(maxsize=16384)
def _half_blocks(upper: Rgb, lower: Rgb) -> Cell:
    alike = all(abs(a - b) <= 4 for a, b in zip(upper, lower, strict=True))
    return (" ", Pen(upper, upper)) if alike else ("▀", Pen(upper, lower))


def _pen(glyph: Glyph, label: Label, backdrop: Backdrop) -> Pen:
    run, passage = glyph.run, label.passage
    field = passage.kind in FIELDS
    # A link within a paragraph shows its focus as a selection, and an editor by its caret.
    whole = passage.focused and (
        field or not any(r.selected or r.caret is not None for ln in passage.lines for r in ln)
    )
    paper = SELECTION if glyph.selected else _tinted(backdrop.paper(run), field, whole)
    ink = readable(unpack(run.colour), paper)
    if glyph.caret:
        ink, paper = paper, opposite(paper)
    lit = bool(glyph.caret) != (glyph.selected or whole)
    bold = run.bold or (whole and not field)  # or the focus would be a colour and no more
    return Pen(ink, paper, bold, run.italic, run.underline, run.struck, field, lit)


@lru_cache(maxsize=1024)
def _tinted(paper: Rgb, field: bool, focused: bool) -> Rgb:
    if focused:
        return mix(paper, FOCUS, 0.5 if opposite(paper) == (0, 0, 0) else 0.3) if field else FOCUS
    # A border is too thin for half blocks, so a field is told by its shade.
    return mix(paper, opposite(paper), 0.12) if field else paper


@lru_cache(maxsize=16384)
def _style(pen: Pen) -> Style:
    return Style(
        color=Color.from_rgb(*pen.ink),
        bgcolor=Color.from_rgb(*pen.paper),
        bold=pen.bold or None,
        italic=pen.italic or None,
        underline=pen.underline or None,
        strike=pen.struck or None,
    )
