"""The page's lines of text, and how far each may spread before it meets a neighbour."""

from bisect import bisect_left, bisect_right
from collections import Counter
from dataclasses import dataclass

from pilothouse.protocol.live_view import Box, PageView, TextBlock, TextRun
from pilothouse_tui.liveview.glyphs import Glyph, glyphs_of, width

FIELDS = ("input", "textarea", "select")
_PIXELS_PER_LETTER = 8
_LONGEST_LOOSE = 20
_WIDEST_FIELD = {"input": 28, "select": 24, "textarea": 60}


@dataclass(eq=False)
class Line:
    passage: TextBlock
    glyphs: list[Glyph]
    first_run: TextRun
    start: float  # with `end`, what it covers on the page
    end: float
    left: float  # with `right`, what it may cover
    right: float
    cells: int  # how many it would like
    next_start: float | None = None  # of its neighbour on the right
    loose: bool = False  # short and in line with nothing, as in a menu bar: it may be moved aside

    @property
    def middle(self) -> float:
        return self.first_run.y + self.first_run.height / 2


def lines_of(view: PageView) -> list[list[Line]]:
    """The lines of each passage."""
    passages = [
        [_line(passage, runs, view.width) for runs in passage.lines]
        for passage in view.layer.passages
    ]
    passages = [[line for line in lines if line.cells] for lines in passages]
    every = [line for lines in passages for line in lines]
    _meet_neighbours(every)
    _meet_pictures(every, view.layer.pictures)
    _find_loose(every)
    return [lines for lines in passages if lines]


def _line(passage: TextBlock, runs: list[TextRun], page_width: int) -> Line:
    field = passage.kind in FIELDS
    # In a field, a click near the start of a letter puts the caret before it.
    glyphs = [glyph for run in runs for glyph in glyphs_of(run, 0.2 if field else 0.5)]
    left, right = max(passage.left, 0), min(passage.right, page_width)
    if field:
        # Not by its value, or the page would shift with every key.
        letters = round((right - left) / _PIXELS_PER_LETTER)
        cells = max(3, min(letters, _WIDEST_FIELD[passage.kind]))
        if passage.kind == "select":
            cells = max(cells, min(width(glyphs) + 4, _WIDEST_FIELD["select"]))
        return Line(passage, glyphs, runs[0], left, right, left, right, cells)
    start = max(min(run.x for run in runs), 0)
    end = min(max(run.x + run.width for run in runs), page_width)
    return Line(passage, glyphs, runs[0], start, end, left, right, width(glyphs))


def _find_loose(lines: list[Line]) -> None:
    starts = Counter(round(line.start) for line in lines)
    ends = Counter(round(line.end) for line in lines)
    for line in lines:
        alone = starts[round(line.start)] == 1 and ends[round(line.end)] < 3
        label = line.passage.kind == "text" and len(line.passage.lines) == 1
        line.loose = alone and label and line.cells <= _LONGEST_LOOSE


def _meet_pictures(lines: list[Line], pictures: list[Box]) -> None:
    for line in (line for line in lines if len(line.passage.lines) > 1):
        for picture in pictures:
            if picture.x >= line.end and picture.y <= line.middle <= picture.y + picture.height:
                line.right = min(line.right, picture.x)


def _meet_neighbours(lines: list[Line]) -> None:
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
