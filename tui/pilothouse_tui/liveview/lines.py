"""Finds the page's lines of text, and how far each may spread before it meets a neighbour."""

from bisect import bisect_left, bisect_right
from collections import Counter
from dataclasses import dataclass

from pilothouse.protocol.live_view import Box, PageView, TextBlock, TextRun
from pilothouse_tui.liveview.glyphs import Glyph, glyphs_of, width

FIELDS = ("input", "textarea", "select")
_PIXELS_PER_LETTER = 8
_LONGEST_MOVABLE = 20
_WIDEST_FIELD = {"input": 28, "select": 24, "textarea": 60}


@dataclass(eq=False)
class PageLine:
    """One line of text on the page. Its positions are in page pixels."""

    block: TextBlock
    glyphs: list[Glyph]
    first_run: TextRun
    start: float  # with `end`, what it covers on the page
    end: float
    left: float  # with `right`, what it may cover
    right: float
    cells: int  # how many it needs
    next_start: float | None = None  # of its neighbour on the right
    movable: bool = False  # short and in line with nothing, as in a menu bar: it may be moved aside

    @property
    def middle(self) -> float:
        return self.first_run.y + self.first_run.height / 2


def lines_of(view: PageView) -> list[list[PageLine]]:
    """Return the lines of each text block that has any."""
    blocks = [
        [_line(block, runs, view.width) for runs in block.lines] for block in view.layer.passages
    ]
    blocks = [[line for line in lines if line.cells] for lines in blocks]
    every = [line for lines in blocks for line in lines]
    _limit_by_neighbours(every)
    _limit_by_pictures(every, view.layer.pictures)
    _mark_movable(every)
    return [lines for lines in blocks if lines]


def _line(block: TextBlock, runs: list[TextRun], page_width: int) -> PageLine:
    field = block.kind in FIELDS
    # In a field, a click near the start of a letter puts the caret before it.
    glyphs = [glyph for run in runs for glyph in glyphs_of(run, 0.2 if field else 0.5)]
    left, right = max(block.left, 0), min(block.right, page_width)
    if field:
        # Not by its value, or the page would shift with every key.
        letters = round((right - left) / _PIXELS_PER_LETTER)
        cells = max(3, min(letters, _WIDEST_FIELD[block.kind]))
        if block.kind == "select":
            cells = max(cells, min(width(glyphs) + 4, _WIDEST_FIELD["select"]))
        return PageLine(block, glyphs, runs[0], left, right, left, right, cells)
    start = max(min(run.x for run in runs), 0)
    end = min(max(run.x + run.width for run in runs), page_width)
    return PageLine(block, glyphs, runs[0], start, end, left, right, width(glyphs))


def _mark_movable(lines: list[PageLine]) -> None:
    starts = Counter(round(line.start) for line in lines)
    ends = Counter(round(line.end) for line in lines)
    for line in lines:
        alone = starts[round(line.start)] == 1 and ends[round(line.end)] < 3
        label = line.block.kind == "text" and len(line.block.lines) == 1
        line.movable = alone and label and line.cells <= _LONGEST_MOVABLE


def _limit_by_pictures(lines: list[PageLine], pictures: list[Box]) -> None:
    for line in (line for line in lines if len(line.block.lines) > 1):
        for picture in pictures:
            if picture.x >= line.end and picture.y <= line.middle <= picture.y + picture.height:
                line.right = min(line.right, picture.x)


def _limit_by_neighbours(lines: list[PageLine]) -> None:
    lines.sort(key=lambda line: line.middle)
    middles = [line.middle for line in lines]
    for line in lines:
        reach = min(line.first_run.height * 0.7, 20)
        level = slice(
            bisect_left(middles, line.middle - reach), bisect_right(middles, line.middle + reach)
        )
        for other in lines[level]:
            if other is line:
                continue
            if other.start >= line.end - 1:
                line.right = min(line.right, other.start)
                line.next_start = min(other.start, line.next_start or other.start)
            elif other.end <= line.start + 1:
                line.left = max(line.left, other.end)
