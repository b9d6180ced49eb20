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
from pilothouse_tui.liveview.columns import split
from pilothouse_tui.liveview.glyphs import CUT, Glyph
from pilothouse_tui.liveview.labels import PlacedText
from pilothouse_tui.liveview.layout import Layout
from pilothouse_tui.liveview.lines import FIELDS
from pilothouse_tui.theme.colours import Rgb, contrast, mix, opposite, readable, unpack

FOCUS: Rgb = (255, 214, 80)
SELECTION: Rgb = (40, 100, 210)
_SWATCH = "██"  # shows a colour field's colour, which must stay exact


class CellStyle(NamedTuple):
    """The colours and attributes of one cell."""

    foreground: Rgb
    background: Rgb
    bold: bool = False
    italic: bool = False
    underline: bool = False
    struck: bool = False
    # What the background colour means, for a terminal without colour.
    field: bool = False
    inverted: bool = False  # the focus, a selection or the caret
    dim: bool = False  # the foreground is faded


# The cell that the right half of a wide character covers has no text.
Cell = tuple[str, CellStyle]


def paint_picture(layout: Layout, backdrop: Backdrop, window: Region) -> list[list[Cell]]:
    """Return the rows of cells in `window`, with the page's picture in half blocks."""
    # The rows of one wrapped line share out its part of the picture.
    bands = groupby((row.top, row.bottom) for row in layout.rows)
    halves = [half for band, same in bands for half in split(*band, 2 * len(list(same)))]
    columns = layout.columns.spans[window.x : window.right]
    pixels = backdrop.sample(columns, halves[2 * window.y : 2 * window.bottom])
    return [list(_row_of_blocks(*pair)) for pair in zip(pixels[0::2], pixels[1::2], strict=True)]


def paint_text(rows: list[list[Cell]], layout: Layout, backdrop: Backdrop, window: Region) -> None:
    """Write the page's text over the rows of `window`, with `…` wherever that cuts it."""
    for cells, row in zip(rows, layout.rows[window.y : window.bottom], strict=True):
        for label in row.labels:
            if window.x - label.cells < label.column < window.right:
                _paint_label(cells, label, label.column - window.x, backdrop)
    _mark_hidden_rows(rows, layout, window)


def _paint_label(cells: list[Cell], label: PlacedText, column: int, backdrop: Backdrop) -> None:
    """Write a label into a row, with `…` at an edge of the window that hides some of it."""
    hidden: dict[int, CellStyle] = {}
    for _, same in groupby(label.glyphs, lambda each: (id(each.run), each.caret, each.selected)):
        glyphs = list(same)
        cell_style = _glyph_style(glyphs[0], label, backdrop)
        for glyph in glyphs:
            if 0 <= column <= len(cells) - glyph.cells:
                write(cells, column, glyph.text, glyph.cells, cell_style)
            elif glyph.text != " ":
                hidden[0 if column < 0 else len(cells) - 1] = cell_style
            column += glyph.cells
    for edge, edge_style in hidden.items():
        write(cells, edge, CUT, 1, edge_style)


def _mark_hidden_rows(rows: list[list[Cell]], layout: Layout, window: Region) -> None:
    """Put `…` where a wrapped text goes on above or under the window."""
    for label in layout.labels:
        if not (previous := label.previous):
            continue
        if previous.row < window.y <= label.row < window.bottom:
            cells, first = rows[label.row - window.y], label.column - window.x
            if is_text(cells, first):
                has_room = first > 0 and not is_text(cells, first - 2)
                write(cells, first - has_room, CUT, 1, cells[first][1])
        elif window.y <= previous.row < window.bottom <= label.row:
            cells, end = rows[previous.row - window.y], previous.column + previous.cells - window.x
            if 0 < end <= len(cells):
                write(cells, min(end, len(cells) - 1), CUT, 1, cells[end - 1][1])


def is_text(cells: list[Cell], column: int) -> bool:
    """Whether a row has a part of a word in this column."""
    return 0 <= column < len(cells) and cells[column][0] not in (" ", "▀", "▄", "▐")


def mark_cut(cells: list[Cell], column: int) -> None:
    """Put `…` in place of a character, if the row has one in this column."""
    if is_text(cells, column):
        write(cells, column, CUT, 1, cells[column][1])


def write(cells: list[Cell], column: int, text: str, size: int, cell_style: CellStyle) -> None:
    """Put a character in a row if it fits whole, and blank any wide character that it cuts."""
    end = column + size
    if column < 0 or end > len(cells):
        return
    if not cells[column][0]:
        cells[column - 1] = " ", cells[column - 1][1]
    if end < len(cells) and not cells[end][0]:
        cells[end] = " ", cells[end][1]
    cells[column:end] = [(text, cell_style), *[("", cell_style)] * (size - 1)]


def strip_of(cells: list[Cell]) -> Strip:
    """Render cells in colour, with one segment for each stretch of one style."""
    stretches = groupby(cells, itemgetter(1))
    segments = [
        Segment("".join(text for text, _ in same), _style(cell_style))
        for cell_style, same in stretches
    ]
    return Strip(segments, len(cells))


@lru_cache(maxsize=512)
def _row_of_blocks(upper: bytes, lower: bytes) -> tuple[Cell, ...]:
    """Turn two pixel rows into half blocks. It is cached, since most rows repeat."""
    above, below = (zip(row[0::3], row[1::3], row[2::3], strict=True) for row in (upper, lower))
    return tuple(map(_half_blocks, above, below))


@lru_cache(maxsize=16384)
def _half_blocks(upper: Rgb, lower: Rgb) -> Cell:
    alike = all(abs(a - b) <= 4 for a, b in zip(upper, lower, strict=True))
    return (" ", CellStyle(upper, upper)) if alike else ("▀", CellStyle(upper, lower))


def _glyph_style(glyph: Glyph, label: PlacedText, backdrop: Backdrop) -> CellStyle:
    run, block = glyph.run, label.block
    field = block.kind in FIELDS
    # A link within a paragraph shows its focus as a selection, and an editor by its caret.
    whole = block.focused and (
        field or not any(r.selected or r.caret is not None for ln in block.lines for r in ln)
    )
    # A name is not text that the page shows, so it looks different.
    is_name = block.kind == "picture" or (block.kind == "icon" and label.cells > 1)
    background = _tinted(backdrop.background(block, run), field or (is_name and not whole), whole)
    if glyph.selected:
        background = SELECTION
    colour = backdrop.ink(run) if block.kind == "icon" else unpack(run.colour)
    foreground = colour if run.text.strip() == _SWATCH else readable(colour, background)
    if run.dim:
        foreground = mix(foreground, background, max(0.6 - 1 / contrast(foreground, background), 0))
    if glyph.caret:
        foreground, background = background, opposite(background)
    inverted = bool(glyph.caret) != (glyph.selected or whole)
    bold = run.bold or (whole and not field)  # or the focus would be a colour and no more
    italic = run.italic or is_name
    return CellStyle(
        foreground, background, bold, italic, run.underline, run.struck, field, inverted, run.dim
    )


@lru_cache(maxsize=1024)
def _tinted(background: Rgb, field: bool, focused: bool) -> Rgb:
    if focused:
        return (
            mix(background, FOCUS, 0.5 if opposite(background) == (0, 0, 0) else 0.3)
            if field
            else FOCUS
        )
    # A border is too thin for half blocks, so a field is marked by its shade.
    return mix(background, opposite(background), 0.12) if field else background


@lru_cache(maxsize=16384)
def _style(cell_style: CellStyle) -> Style:
    return Style(
        color=Color.from_rgb(*cell_style.foreground),
        bgcolor=Color.from_rgb(*cell_style.background),
        bold=cell_style.bold or None,
        italic=cell_style.italic or None,
        underline=cell_style.underline or None,
        strike=cell_style.struck or None,
    )
