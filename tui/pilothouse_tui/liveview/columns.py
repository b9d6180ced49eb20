"""Divides the terminal's columns over the page's width: many where text is, few elsewhere."""

from bisect import bisect_right
from collections.abc import Callable
from itertools import groupby, pairwise
from operator import itemgetter
from typing import NamedTuple

_THINNEST = 1 / 100  # columns per pixel
_GUTTER = 20  # pixels between two edges that get a column, so that boxes stand apart
_PARTS = 4096  # of a column. In whole parts, rounding never takes a cell from a text.

Span = tuple[float, float]


class ColumnNeed(NamedTuple):
    """The cells that a text needs between two values of x."""

    left: float
    right: float
    least: int
    wanted: int  # it gets these before blank space gets any
    most: int


class Scales(NamedTuple):
    """Columns or rows per pixel, before zooming."""

    picture: float  # the least for a picture
    blank: float  # the most for blank space


class Columns:
    """Maps the page's x to columns, in order, so that each need is met between its own edges.

    It takes `width` columns if the least of each need fits in those, and else as many as that
    takes, times `zoom`. `spans` holds each column's range of x, which never reaches over the edge
    of a need.
    """

    def __init__(
        self,
        needs: set[ColumnNeed],
        pictures: list[Span],
        page_width: int,
        width: int,
        scales: Scales,
        zoom: float,
    ) -> None:
        self._xs = sorted({0, page_width, *(x for each in (*needs, *pictures) for x in each[:2])})
        index = {x: at for at, x in enumerate(self._xs)}
        self._needs = [(index[need.left], index[need.right], *need[2:]) for need in needs]
        # Of the stretches between two edges, those that have a picture in them.
        self._pictured = {at for left, right in pictures for at in range(index[left], index[right])}
        self._scales, self._zoom = scales, zoom
        # Gutters are given up only if the page then fits.
        tightest = -1 if self._solve(-1)[-1] <= width else 0
        count = round(max(width, self._solve(tightest)[-1]) * zoom)
        ease = largest(lambda each: self._solve(each)[-1] <= count, tightest, 2, 9)
        self._edges = self._solve(ease)
        # What the search left over goes to the right edge, unless the page is simply narrower.
        self.count = count if self._edges[-1] > count * 0.9 else max(self._edges[-1], 1)
        self._edges[-1] = self.count
        self.spans: list[Span] = []
        for (left, right), (first, last) in zip(
            pairwise(self._xs), pairwise(self._edges), strict=True
        ):
            self.spans += split(left, right, last - first)

    def at(self, x: float) -> float:
        """Return the column that shows this x. It has no fraction at the edge of a need."""
        index = min(max(bisect_right(self._xs, x), 1), len(self._xs) - 1)
        left, right = self._xs[index - 1 : index + 1]
        first, last = self._edges[index - 1 : index + 1]
        return first + (last - first) * min(max((x - left) / (right - left), 0), 1)

    def _solve(self, ease: float) -> list[int]:
        """Return a column for each edge, in as few columns as possible.

        As `ease` goes from -1 to 0, gutters open. From there to 1, each need gets what it wants.
        From there to 2 it gets its most, and blank space grows.
        """
        gutter, early, late = (min(max(ease - start, 0), 1) for start in (-1, 0, 1))
        thinnest = min(_THINNEST, self._scales.blank)
        blank = thinnest + (self._scales.blank * self._zoom - thinnest) * late
        picture = max(self._scales.picture * (1 + (self._zoom - 1) * early), blank)
        # Each is the least distance, in parts, from a first edge to a last one.
        distances = [
            (first, last, int(least + (wanted - least) * early + (most - wanted) * late) * _PARTS)
            for first, last, least, wanted, most in self._needs
        ]
        for at, (left, right) in enumerate(pairwise(self._xs)):
            if at in self._pictured:
                columns = (right - left) * picture
            else:
                columns = max((right - left) * blank, gutter * min((right - left) / _GUTTER, 1))
            distances.append((at, at + 1, int(columns * _PARTS)))
        places = [0] * len(self._xs)
        distances.sort()
        for first, last, distance in distances:
            places[last] = max(places[last], places[first] + distance)
        # Text above or under a picture may have stretched a part of it. Move that slack out.
        movable = [each for each in distances if each[0] and each[0] in self._pictured]
        for first, starting in groupby(reversed(movable), itemgetter(0)):
            places[first] = min(places[last] - distance for _, last, distance in starting)
        return [(place + _PARTS // 2) // _PARTS for place in places]


def split(start: float, end: float, count: int) -> list[Span]:
    """Divide a range into so many equal ones."""
    step = (end - start) / max(count, 1)
    return [(start + step * index, start + step * (index + 1)) for index in range(count)]


def largest(fits: Callable[[float], bool], low: float, high: float, steps: int = 7) -> float:
    """Search the range for about the largest value that fits. Returns `low` if none does."""
    if fits(high):
        return high
    for _ in range(steps):
        middle = (low + high) / 2
        low, high = (middle, high) if fits(middle) else (low, middle)
    return low
