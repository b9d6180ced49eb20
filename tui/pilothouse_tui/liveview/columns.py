"""Divides the terminal's columns over the page's width: many where text is, few elsewhere."""

from bisect import bisect_right
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

_THINNEST = 1 / 100  # columns per pixel
_GUTTER = 20  # pixels between two edges that get a column, so that boxes stand apart
_PARTS = 4096  # of a column. In whole parts, rounding never takes a cell from a text.


class ColumnNeed(NamedTuple):
    """The cells that something needs between two values of x."""

    left: float
    right: float
    least: int
    wanted: int  # it gets these before blank space gets any
    most: int


class Columns:
    """Maps the page's x to columns, in order, so that each need is met between its own edges.

    It takes `width` columns if the least of each need fits in those, and else as many as that
    takes. Blank space gets at most `scale` columns a pixel. `zoom` multiplies both.
    `spans` holds each column's range of x, which never reaches over the edge of a need.
    """

    def __init__(
        self, needs: set[ColumnNeed], page_width: int, width: int, scale: float, zoom: float
    ) -> None:
        self._xs = sorted({0, page_width, *(x for need in needs for x in need[:2])})
        index = {x: at for at, x in enumerate(self._xs)}
        self._ending_at: list[list[tuple[int, ColumnNeed]]] = [[] for _ in self._xs]
        for need in needs:
            self._ending_at[index[need.right]].append((index[need.left], need))
        self._thinnest, self._widest = min(_THINNEST, scale), scale * zoom
        # Gutters are given up only if the page then fits.
        tightest = -1 if self._solve(-1)[-1] <= width else 0
        count = round(max(width, self._solve(tightest)[-1]) * zoom)
        ease = largest(lambda each: self._solve(each)[-1] <= count, tightest, 2, 9)
        self._edges = self._solve(ease)
        # What the search left over goes to the right edge, unless the page is simply narrower.
        self.count = count if self._edges[-1] > count * 0.9 else max(self._edges[-1], 1)
        self._edges[-1] = self.count
        self.spans = [
            (left + (right - left) * n / cells, left + (right - left) * (n + 1) / cells)
            for (left, right), (first, last) in zip(
                pairwise(self._xs), pairwise(self._edges), strict=True
            )
            for cells in [last - first]
            for n in range(cells)
        ]

    def at(self, x: float) -> float:
        """Return the column that shows this x. It has no fraction at the edge of a need."""
        index = min(max(bisect_right(self._xs, x), 1), len(self._xs) - 1)
        (left, right), (first, last) = (
            each[index - 1 : index + 1] for each in (self._xs, self._edges)
        )
        return first + (last - first) * min(max((x - left) / (right - left), 0), 1)

    def _solve(self, ease: float) -> list[int]:
        """Return the first possible column for each edge.

        As `ease` goes from -1 to 0, gutters open. From there to 1, each need gets what it wants.
        From there to 2 it gets its most, and blank space grows.
        """
        gutter, early, late = (min(max(ease - start, 0), 1) for start in (-1, 0, 1))
        blank = (self._thinnest + (self._widest - self._thinnest) * late) * _PARTS
        places = [0]
        for (before, x), ending in zip(pairwise(self._xs), self._ending_at[1:], strict=True):
            apart = gutter * min((x - before) / _GUTTER, 1) * _PARTS
            place = places[-1] + int(max((x - before) * blank, apart))
            for first, (_, _, least, wanted, most) in ending:
                cells = int(least + (wanted - least) * early + (most - wanted) * late)
                place = max(place, places[first] + cells * _PARTS)
            places.append(place)
        return [(place + _PARTS // 2) // _PARTS for place in places]


def largest(fits: Callable[[float], bool], low: float, high: float, steps: int = 7) -> float:
    """Search the range for about the largest value that fits. Returns `low` if none does."""
    if fits(high):
        return high
    for _ in range(steps):
        middle = (low + high) / 2
        low, high = (middle, high) if fits(middle) else (low, middle)
    return low
