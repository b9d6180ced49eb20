"""Divides the terminal's rows over the page's height: one for each level of text, few elsewhere."""

from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import NamedTuple

from pilothouse.protocol.live_view import Box
from pilothouse_tui.liveview.columns import Scales, largest, split
from pilothouse_tui.liveview.labels import PlacedText

_TEXT_BAND = 9  # pixels above and below its middle that a row of text stands for
_WIDE_GAP = 30  # pixels
_THINNEST = 1 / 90  # rows per pixel


@dataclass
class LayoutRow:
    """One terminal row: the range of y that it shows, and the text in it."""

    top: float
    bottom: float
    labels: list[PlacedText] = field(default_factory=list)


class _Level(NamedTuple):
    """Labels whose lines all cross the range of y from `top` to `bottom`."""

    top: float
    bottom: float
    labels: list[PlacedText]

    @property
    def y(self) -> float:
        first, last = self.labels[0].line.middle, self.labels[-1].line.middle
        return min(max((self.top + self.bottom) / 2, first), last)


class _Gap(NamedTuple):
    """The range of y above a row of text, or under the last one."""

    top: float
    height: float
    pictured: float  # how much of its height has a picture in it


def rows_of(
    labels: list[PlacedText],
    pictures: list[Box],
    page_height: int,
    height: int,
    scales: Scales,
    zoom: float,
) -> list[LayoutRow]:
    """Return the rows in the page's order, and tell each label its row.

    There are `height` rows if the text fits in those, and else as many as it takes, times `zoom`.
    """
    text_rows = _text_rows(_levels(labels), page_height)
    gaps = _gaps(text_rows, pictures, page_height)

    def counts(scale: float, zoom: float) -> list[int]:
        extra = max(scales.picture * zoom - scale, 0)
        return [int(gap.height * scale + gap.pictured * extra + 0.45) for gap in gaps]

    # Blank space is given up altogether only if the page then fits.
    thinnest = 0 if len(text_rows) + sum(counts(0, 1)) <= height else _THINNEST
    height = round(max(height, len(text_rows) + sum(counts(thinnest, 1))) * zoom)
    spare = height - len(text_rows)
    scale = largest(lambda each: sum(counts(each, zoom)) <= spare, thinnest, scales.blank * zoom)
    blank = counts(scale, zoom)
    # What rounding left over goes to wide gaps, so that the rows of a table stay evenly spaced.
    wide = [at for at, gap in enumerate(gaps) if gap.height > _WIDE_GAP]
    while wide and 0 < spare - sum(blank) <= height * 0.25:
        blank[max(wide, key=lambda at: gaps[at].height / (blank[at] + 1))] += 1
    rows = []
    for index, (gap, count) in enumerate(zip(gaps, blank, strict=True)):
        rows += [LayoutRow(*span) for span in split(gap.top, gap.top + gap.height, count)]
        rows += text_rows[index : index + 1]
    for index, row in enumerate(rows):
        for label in row.labels:
            label.row = index
    return rows or [LayoutRow(0, page_height)]


def _levels(labels: list[PlacedText]) -> list[_Level]:
    """Group the labels that are side by side on the page, from the top down.

    The closest are joined first, so that text in a sidebar cannot split a row of a table.
    """
    in_order = sorted(labels, key=lambda label: label.line.middle)
    levels = []
    for _, group in groupby(in_order, lambda label: label.line.middle):
        same = list(group)
        top, bottom = max(each.line.top for each in same), min(each.line.bottom for each in same)
        levels.append(_Level(top, bottom, same))
    steps = [below.y - above.y for above, below in pairwise(levels)]
    # Each joined level is kept under its first index, and knows its last one.
    joined, last_of = dict(enumerate(levels)), list(range(len(levels)))
    first_of = list(last_of)
    for index in sorted(range(len(steps)), key=steps.__getitem__):
        first, last = first_of[index], last_of[index + 1]
        above, below = joined[first], joined[index + 1]
        top, bottom = max(above.top, below.top), min(above.bottom, below.bottom)
        if top <= bottom:
            joined[first] = _Level(top, bottom, above.labels + joined.pop(index + 1).labels)
            first_of[last], last_of[first] = first, last
    return list(joined.values())


def _text_rows(levels: list[_Level], page_height: int) -> list[LayoutRow]:
    """Give each level a row, and more if its text is wrapped or lies on other text."""
    rows: list[LayoutRow] = []
    ys = [level.y for level in levels]
    borders = [0, *((above + below) / 2 for above, below in pairwise(ys)), page_height]
    for level, y, (above, below) in zip(levels, ys, pairwise(borders), strict=False):
        first = len(rows)
        rows.append(LayoutRow(y, y))
        for label in level.labels:
            label.row = label.previous.row + 1 if label.previous else first
            while label.row < len(rows) and _is_taken(rows[label.row], label):
                label.row += 1
            if label.row == len(rows):
                rows.append(LayoutRow(y, y))
            rows[label.row].labels.append(label)
        half = min(max(each.line.first_run.height for each in level.labels) / 2, _TEXT_BAND)
        for row in rows[first:]:
            row.top, row.bottom = max(y - half, above), min(y + half, below)
    return rows


def _is_taken(row: LayoutRow, label: PlacedText) -> bool:
    first, last = label.column, label.column + label.cells
    return any(other.column <= last and first <= other.column + other.cells for other in row.labels)


def _gaps(text_rows: list[LayoutRow], pictures: list[Box], page_height: int) -> list[_Gap]:
    tops = [0, *(row.bottom for row in text_rows)]
    gaps = []
    for top, row in zip(tops, [*text_rows, LayoutRow(page_height, page_height)], strict=True):
        in_paragraph = any(label.previous for label in row.labels)
        bottom = top if in_paragraph else max(row.top, top)
        overlaps = (min(each.y + each.height, bottom) - max(each.y, top) for each in pictures)
        gaps.append(_Gap(top, bottom - top, min(sum(max(n, 0) for n in overlaps), bottom - top)))
    return gaps
