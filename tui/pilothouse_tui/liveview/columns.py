"""Shares the terminal's columns out over the page: many where text is, few where none is."""

from bisect import bisect_right
from collections.abc import Callable
from itertools import accumulate, pairwise

from pilothouse_tui.liveview.lines import Line

_STEP = 4  # pixels in a slice of the page
_THINNEST = 1 / 64  # columns per pixel
_SHORT_LABEL = 10  # cells; longer text gives way first


class Columns:
    """A rising map from the page's x to columns, `count` of them at most."""

    def __init__(self, lines: list[Line], page_width: int, count: int, scale: float) -> None:
        slices = -(-page_width // _STEP)
        needs = _needs(lines, slices)

        def shares(blank: float, generosity: float) -> list[float]:
            return _shares(needs, slices, blank, generosity)

        thinnest = min(_THINNEST, scale)
        if sum(shares(thinnest, 1)) > count:
            needs = _needs([line for line in lines if not line.loose], slices)
        if sum(shares(thinnest, 1)) <= count:
            blank = largest(lambda each: sum(shares(each, 1)) <= count, thinnest, scale)
            chosen = shares(blank, 1)
        else:
            generosity = largest(lambda each: sum(shares(thinnest, each)) <= count, 0.2, 1)
            chosen = shares(thinnest, generosity)
        total = sum(chosen)
        # What the search left over is spread out, unless the page is simply narrower.
        self.count = count if total > count * 0.9 else max(round(total), 1)
        self._edges = [0.0, *accumulate(share * self.count / total for share in chosen)]
        xs = [min(self._x_at(column), page_width) for column in range(self.count + 1)]
        self.spans = list(pairwise(xs))

    def at(self, x: float) -> float:
        index = min(max(x / _STEP, 0), len(self._edges) - 1.001)
        before, after = self._edges[int(index) : int(index) + 2]
        return before + (after - before) * (index % 1)

    def _x_at(self, column: int) -> float:
        index = min(bisect_right(self._edges, column), len(self._edges) - 1) - 1
        before, after = self._edges[index : index + 2]
        return (index + (column - before) / (after - before)) * _STEP


def largest(fits: Callable[[float], bool], low: float, high: float) -> float:
    """About the largest value in the range that fits, or `low` if none does."""
    if fits(high):
        return high
    for _ in range(7):
        middle = (low + high) / 2
        low, high = (middle, high) if fits(middle) else (low, middle)
    return low


def _needs(lines: list[Line], slices: int) -> list[tuple[int, int, int]]:
    """The cells wanted between two slices, narrowest span first."""
    needs: dict[tuple[int, int], int] = {}

    def need(left: float, right: float, cells: int) -> None:
        first = min(max(round(left / _STEP), 0), slices - 1)
        span = first, min(max(round(right / _STEP), first + 1), slices)
        needs[span] = max(needs.get(span, 0), cells)

    for line in lines:
        left, right = line.left, line.right
        if line.passage.align == "left":
            left = line.start
        elif line.passage.align == "right":
            right = line.end
        need(left, right, line.cells + (line.passage.kind == "text"))
        if line.next_start is not None:
            need(left, line.next_start, line.cells + 1 + (line.passage.kind == "text"))
    return sorted(((*span, cells) for span, cells in needs.items()), key=lambda n: n[1] - n[0])


def _shares(
    needs: list[tuple[int, int, int]], slices: int, blank: float, generosity: float
) -> list[float]:
    shares = [blank * _STEP] * slices
    for first, last, cells in needs:
        wanted = min(cells, _SHORT_LABEL + (cells - _SHORT_LABEL) * generosity)
        lacking = wanted - sum(shares[first:last])
        if lacking > 0:
            extra = lacking / (last - first)
            shares[first:last] = [share + extra for share in shares[first:last]]
    return shares
