"""Finds the page's lines of text, the room that each may use, and the cells that each needs."""

import math
from dataclasses import dataclass

from pilothouse.protocol.live_view import Box, PageView, TextBlock, TextRun
from pilothouse_tui.liveview.glyphs import Glyph, glyphs_of, longest_word, width
from pilothouse_tui.liveview.icons import icon_cells, icon_glyphs, telling_cells

FIELDS = ("input", "textarea", "select")
_PIXELS_PER_LETTER = 8
_WIDEST_FIELD = {"input": 28, "select": 24, "textarea": 60}
_NEVER_WRAPPED = 24  # cells
_LEAST_SHARE = 0.45  # of a longer line, which is wrapped
_LONGEST_WORD = 48
# Of a line's height, on each side of its middle. The rest may overlap the next line.
_REACH = 0.4


@dataclass(eq=False)
class PageLine:
    """One line of text on the page. Its positions are in page pixels."""

    block: TextBlock
    glyphs: list[Glyph]
    first_run: TextRun
    middle: float
    top: float  # with `bottom`, what is level with it
    bottom: float
    start: float  # with `end`, what it covers on the page
    end: float
    left: float  # with `right`, its box, as far as no neighbour is in it
    right: float
    least: int  # cells in which it can be read
    wanted: int  # cells in which it reads well: for text, on one row

    @property
    def room(self) -> tuple[float, float]:
        """The range of x that its cells must lie in. Aligned text keeps the edge that it has."""
        align = self.block.align
        left = max(self.start, self.left) if align == "left" else self.left
        # Ends that differ by a rounding error could have columns between them.
        return left, min(math.ceil(self.end - 0.01), self.right) if align == "right" else self.right


def lines_of(view: PageView) -> list[list[PageLine]]:
    """Return the lines of each text block that has any in the viewport."""
    blocks = [
        [line for runs in block.lines if (line := _line(block, runs, view))]
        for block in view.layer.passages
    ]
    every = [line for lines in blocks for line in lines]
    _tell_icons_apart([line for line in every if line.block.kind == "icon"])
    _limit_by_neighbours(every)
    _limit_by_pictures(every, view.layer.pictures)
    return [lines for lines in blocks if lines]


def line_glyphs(block: TextBlock, runs: list[TextRun]) -> list[Glyph]:
    """Return the glyphs of one line of a block."""
    if block.kind == "icon":
        return icon_glyphs(runs[0])
    # In a field, a click near the start of a letter puts the caret before it.
    click_offset = 0.2 if block.kind in FIELDS else 0.5
    return [glyph for run in runs for glyph in glyphs_of(run, click_offset)]


def _line(block: TextBlock, runs: list[TextRun], view: PageView) -> PageLine | None:
    run, glyphs = runs[0], line_glyphs(block, runs)
    left, right = max(block.left, 0), min(block.right, view.width)
    start, end = left, right
    if block.kind not in FIELDS:
        start = max(min(each.x for each in runs), left)
        end = min(max(each.x + each.width for each in runs), right)
    middle = min(max(run.y + run.height / 2, 0), view.height)
    is_outside = end < start or right - start < 1 or not -run.height < run.y < view.height
    if is_outside or not (glyphs or block.kind in FIELDS):
        return None
    top, bottom = middle - run.height * _REACH, middle + run.height * _REACH
    cells = _cells_needed(block, glyphs, right - left)
    return PageLine(block, glyphs, run, middle, top, bottom, start, end, left, right, *cells)


def _cells_needed(block: TextBlock, glyphs: list[Glyph], pixels: float) -> tuple[int, int]:
    """Return the least cells that a line needs, and those that it wants."""
    cells = width(glyphs)
    if block.kind == "picture":
        return 0, 0
    if block.kind == "icon":
        return icon_cells(glyphs)
    if block.kind in FIELDS:
        # Not by its value, or the page would shift with every key.
        most = max(3, min(round(pixels / _PIXELS_PER_LETTER), _WIDEST_FIELD[block.kind]))
        if block.kind == "select":
            most = max(most, min(cells + 4, _WIDEST_FIELD["select"]))
        return min(most, _NEVER_WRAPPED), most
    if cells <= _NEVER_WRAPPED:
        return cells, cells
    word = min(longest_word(glyphs), _LONGEST_WORD)
    return max(_NEVER_WRAPPED, word, round(cells * _LEAST_SHARE)), cells


def _tell_icons_apart(icons: list[PageLine]) -> None:
    needs = telling_cells({line.first_run.text for line in icons})
    for line in icons:
        line.least = max(line.least, min(needs.get(line.first_run.text, 0), width(line.glyphs)))
        line.wanted = max(line.wanted, line.least)


def _limit_by_pictures(lines: list[PageLine], pictures: list[Box]) -> None:
    for picture in pictures:
        left, top, bottom = picture.x, picture.y, picture.y + picture.height
        right = left + picture.width
        for line in [line for line in lines if top <= line.middle <= bottom]:
            if left >= line.end and left > line.room[0]:
                line.right = min(line.right, left)
            elif right <= line.start and right < line.room[1]:
                line.left = max(line.left, right)


def _limit_by_neighbours(lines: list[PageLine]) -> None:
    """Share out the room between each two lines that are level."""
    level: list[PageLine] = []
    for line in sorted(lines, key=lambda line: line.top):
        level = [other for other in level if other.bottom >= line.top]
        for other in level:
            if other.left < line.right and line.left < other.right:
                is_before = other.start + other.end <= line.start + line.end
                _separate(*((other, line) if is_before else (line, other)))
        level.append(line)


def _separate(first: PageLine, second: PageLine) -> None:
    # If it were wrapped, its first row would seem to go on with its neighbour's words.
    is_close = second.start - first.end < first.first_run.height
    if is_close and first.block.kind == second.block.kind == "text" and len(first.block.lines) == 1:
        first.least = first.wanted
    if first.end > second.start:
        # One lies on the other, as an icon does in a field. The wider one gives way.
        is_wider = first.end - first.start > second.end - second.start
        border = second.start if is_wider else first.end
    elif second.block.align == "left":
        border = second.start
    elif first.block.align == "right":
        border = first.end
    else:
        border = min(max((first.end + second.start) / 2, second.left), first.right)
    if first.room[0] + 1 < border < second.room[1] - 1:
        first.right = min(first.right, border)
        second.left = max(second.left, min(border, max(first.end, first.room[1])))
