"""Fits the page's lines into the columns of their own room, by wrapping or cutting them."""

from dataclasses import dataclass
from itertools import groupby, pairwise

from pilothouse.protocol.live_view import TextBlock
from pilothouse_tui.liveview.columns import Columns
from pilothouse_tui.liveview.glyphs import Glyph, both_ends, cut, width, window, wrap
from pilothouse_tui.liveview.icons import fitted_icon
from pilothouse_tui.liveview.lines import FIELDS, PageLine

_SHORTEST_CAPTION = 6  # cells


@dataclass(eq=False)
class PlacedText:
    """Text for one terminal row, which is to be level with `line`, or just under `previous`."""

    line: PageLine
    glyphs: list[Glyph]
    column: int
    cells: int
    previous: "PlacedText | None" = None  # in the same paragraph
    row: int = 0

    @property
    def block(self) -> TextBlock:
        return self.line.block


def labels_of(lines: list[PageLine], columns: Columns, widest: int) -> list[PlacedText]:
    """Place the lines of one text block. None takes more than `widest` cells."""
    kind = lines[0].block.kind
    if kind in FIELDS:
        return [label for line in lines for label in field_labels(line, columns, widest)]
    if kind in ("icon", "picture"):
        line, (first, last) = lines[0], _room(lines[:1], columns)
        if kind == "picture" and last - first < _SHORTEST_CAPTION:
            return []
        room = min(last - first, widest)
        glyphs = fitted_icon(line.glyphs, room) if kind == "icon" else cut(line.glyphs, room)
        return [_aligned(line, glyphs, first, last, columns)]
    alike = groupby(lines, lambda line: (line.left, line.right))
    return [label for _, group in alike for label in _paragraph(list(group), columns, widest)]


def _room(lines: list[PageLine], columns: Columns) -> tuple[int, int]:
    """Return the first and the end column for text. One more cell parts it from what follows."""
    lefts, rights = zip(*(line.room for line in lines), strict=True)
    return int(columns.at(min(lefts))), int(columns.at(max(rights))) - 1


def _paragraph(lines: list[PageLine], columns: Columns, widest: int) -> list[PlacedText]:
    """Keep the lines as the page has them if they fit, and else wrap them again."""
    rooms = [_room([line], columns) for line in lines]
    placed = list(zip(lines, rooms, strict=True))
    if all(line.wanted <= min(last - first, widest) for line, (first, last) in placed):
        return _linked([_aligned(line, line.glyphs, *room, columns) for line, room in placed])
    glyphs = list(lines[0].glyphs)
    for line in lines[1:]:
        if glyphs[-1].cells == 1 and glyphs[-1].text != "-":
            glyphs.append(glyphs[-1]._replace(text=" ", caret=False))
        glyphs += line.glyphs
    first, last = _room(lines, columns)
    rows = [row for row in wrap(glyphs, min(last - first, widest)) if row]
    return _linked(
        [
            _aligned(lines[index * len(lines) // len(rows)], row, first, last, columns)
            for index, row in enumerate(rows)
        ]
    )


def _aligned(
    line: PageLine, glyphs: list[Glyph], first: int, last: int, columns: Columns
) -> PlacedText:
    cells, column = width(glyphs), first
    if line.block.align == "center":
        column = int((columns.at(line.start) + columns.at(line.end) - cells) / 2)
    elif line.block.align == "right":
        column = last
    return PlacedText(line, glyphs, max(min(column, last - cells), first), cells)


def _linked(labels: list[PlacedText]) -> list[PlacedText]:
    for previous, label in pairwise(labels):
        label.previous = previous
    return labels


def field_labels(line: PageLine, columns: Columns, widest: int) -> list[PlacedText]:
    """Place one line of a form field, padded to the field's width."""
    block, run = line.block, line.first_run
    first, last = _room([line], columns)
    cells = last - first
    margin = 1 if cells >= 8 else 0
    tail = " ▾"[margin == 0 :] if block.kind == "select" else ""
    room = cells - 2 * margin - len(tail)
    if block.kind == "textarea":
        rows = wrap(line.glyphs, min(room, widest))
    elif block.kind == "input" and block.focused and run.caret is None:
        rows = [both_ends(line.glyphs, room)]  # the typing may be at either
    else:
        rows = [window(line.glyphs, room)]
    before = Glyph(" ", 1, max(run.x, line.left + 2), run)
    # Just past the text, for the far end of a field often holds a button.
    after = before._replace(x=min(max(run.x + run.width + 4, line.left + 4), line.right - 4))
    labels = []
    for row in rows:
        spare = room - width(row)
        indent = spare // 2 if block.align == "center" else 0
        glyphs = [before] * (margin + indent) + row + [after] * (spare - indent)
        glyphs += [after._replace(text=text) for text in tail + " " * margin]
        labels.append(PlacedText(line, glyphs, first, cells))
    return _linked(labels)
