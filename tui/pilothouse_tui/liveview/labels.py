"""Fits the page's lines into columns, and wraps those that are too long."""

from dataclasses import dataclass
from itertools import groupby

from pilothouse.protocol.live_view import TextBlock
from pilothouse_tui.liveview.columns import Columns
from pilothouse_tui.liveview.glyphs import Glyph, longest_word, width, window, wrap
from pilothouse_tui.liveview.lines import FIELDS, PageLine

_UNBROKEN_WORD = 24


@dataclass(eq=False)
class PlacedText:
    """Text for one terminal row. Its column is set here, and the layout picks its row from `y`."""

    block: TextBlock
    glyphs: list[Glyph]
    column: int
    cells: int
    y: float
    height: float


def labels_of(lines: list[PageLine], columns: Columns) -> list[PlacedText]:
    """Place the lines of one text block."""
    if lines[0].block.kind in FIELDS:
        return [label for line in lines for label in _field(line, columns)]
    rooms = [_room(line, columns) for line in lines]
    fits = all(line.cells <= last - first for line, (first, last) in zip(lines, rooms, strict=True))
    if fits:
        return [label for line in lines for label in _reflow([line], columns)]
    alike = groupby(lines, lambda line: (line.left, line.right))
    return [label for _, group in alike for label in _reflow(list(group), columns)]


def _room(line: PageLine, columns: Columns) -> tuple[int, int]:
    """Return the first column and the end column that a line may use."""
    left = line.start if line.block.align == "left" else line.left
    right = line.end if line.block.align == "right" else line.right
    first, last = round(columns.at(left)), round(columns.at(right))
    if line.next_start is not None:
        last = min(last, round(columns.at(line.next_start)) - 1)
    return first, last


def _reflow(lines: list[PageLine], columns: Columns) -> list[PlacedText]:
    """Wrap the lines again as one paragraph."""
    head = lines[0]
    glyphs = list(head.glyphs)
    for line in lines[1:]:
        if glyphs[-1].cells == 1 and glyphs[-1].text != "-":
            glyphs.append(glyphs[-1]._replace(text=" ", caret=False))
        glyphs += line.glyphs
    first, last = _room(min(lines, key=lambda line: line.start), columns)
    rows = [glyphs]
    # Sticking out by a cell reads better than a second row.
    allowed = columns.count if head.movable else last - first + (len(lines) == 1)
    if width(glyphs) > min(allowed, columns.count):
        room = max(last - first, min(longest_word(glyphs), _UNBROKEN_WORD))
        rows = [row for row in wrap(glyphs, min(room, columns.count)) if row]
    labels = []
    for row, y in zip(rows, _heights(lines, len(rows)), strict=True):
        cells = width(row)
        column = first
        if head.block.align == "center":
            column = round((columns.at(head.start) + columns.at(head.end) - cells) / 2)
            column = max(min(column, last - cells), first)
        elif head.block.align == "right":
            column = last - cells
        labels.append(PlacedText(head.block, row, max(column, 0), cells, y, head.first_run.height))
    return labels


def _heights(lines: list[PageLine], count: int) -> list[float]:
    """Return a y for each of `count` rows, spread over the lines that the rows replace."""
    top, bottom = lines[0].middle, lines[-1].middle
    if len(lines) == 1:
        bottom += lines[0].first_run.height * 0.4
    return [top + (bottom - top) * index / max(count - 1, 1) for index in range(count)]


def _field(line: PageLine, columns: Columns) -> list[PlacedText]:
    """Place a form field's text, padded to the field's width."""
    block, run = line.block, line.first_run
    first, last = round(columns.at(line.left)), round(columns.at(line.right))
    cells = min(max(last - first, 3), columns.count)
    margin = 1 if cells >= 8 else 0
    tail = " ▾"[margin == 0 :] if block.kind == "select" else ""
    room = max(cells - 2 * margin - len(tail), 1)
    rows = wrap(line.glyphs, room) if block.kind == "textarea" else [window(line.glyphs, room)]
    before = Glyph(" ", 1, max(run.x, line.left + 2), run)
    # Just past the text, for the far end of a field often holds a button.
    after = before._replace(x=min(max(run.x + run.width + 4, line.left + 4), line.right - 4))
    labels = []
    for row, y in zip(rows, _heights([line], len(rows)), strict=True):
        spare = max(room - width(row), 0)
        indent = spare // 2 if block.align == "center" else 0
        glyphs = [before] * (margin + indent) + row + [after] * (spare - indent)
        glyphs += [after._replace(text=text) for text in tail + " " * margin]
        labels.append(PlacedText(block, glyphs, first, width(glyphs), y, run.height))
    return labels
