"""Divides the terminal's columns over the page's width: many where text is, few elsewhere."""

from bisect import bisect_right
from collections.abc import Callable
from itertools import accumulate, pairwise

from pilothouse_tui.liveview.lines import PageLine

_STEP = 4  # pixels in a slice of the page
_THINNEST = 1 / 64  # columns per pixel
_SHORT_LABEL = 10  # cells; longer text gives way first


class Columns:
    """Maps the page's x to at most `count` columns. `spans` holds each column's range of x."""

    def __init__(self, lines: list[PageLine], page_width: int, count: int, scale: float) -> None:
        slices = -(-page_width // _STEP)
        needs = _needs(lines, slices)

        def shares(blank: float, text_share: float) -> list[float]:
            return _shares(needs, slices, blank, text_share)

        thinnest = min(_THINNEST, scale)
        if sum(shares(thinnest, 1)) > count:
            needs = _needs([line for line in lines if not line.movable], slices)
        if sum(shares(thinnest, 1)) <= count:
            blank = largest(lambda each: sum(shares(each, 1)) <= count, thinnest, scale)
            chosen = shares(blank, 1)
        else:
            text_share = largest(lambda each: sum(shares(thinnest, each)) <= count, 0.2, 1)
            chosen = shares(thinnest, text_share)
        total = sum(chosen)
        # What the search left over is spread out, unless the page is simply narrower.
        self.count = count if total > count * 0.9 else max(round(total), 1)
        self._edges = [0.0, *accumulate(share * self.count / total for share in chosen)]
        xs = [min(self._x_at(column), page_width) for column in range(self.count + 1)]
        self.spans = list(pairwise(xs))

    def at(self, x: float) -> float:
        """Return the column, with its fraction, that shows this x."""
        index = min(max(x / _STEP, 0), len(self._edges) - 1.001)
        before, after = self._edges[int(index) : int(index) + 2]
        return before + (after - before) * (index % 1)

    def _x_at(self, column: int) -> float:
        index = min(bisect_right(self._edges, column), len(self._edges) - 1) - 1
        before, after = self._edges[index : index + 2]
        return (index + (column - before) / (after - before)) * _STEP


def largest(fits: Callable[[float], bool], low: float, high: float) -> float:
    """Search the range for about the largest value that fits. Returns `low` if none does."""
    if fits(high):
        return high
    for _ in range(7):
        middle = (low + high) / 2
        low, high = (middle, high) if fits(middle) else (low, middle)
    return low


def _needs(lines: list[PageLine], slices: int) -> list[tuple[int, int, int]]:
    """Return the first slice, end slice and cells needed of each span, narrowest span first."""
    needs: dict[tuple[int, int], int] = {}

    def need(left: float, right: float, cells: int) -> None:
        first = min(max(round(left / _STEP), 0), slices - 1)
        span = first, min(max(round(right / _STEP), first + 1), slices)
        needs[span] = max(needs.get(span, 0), cells)

    for line in lines:
        left, right = line.left, line.right
        if line.block.align == "left":
            left = line.start
        elif line.block.align == "right":
            right = line.end
        need(left, right, line.cells + (line.block.kind == "text"))
        if line.next_start is not None:
            need(left, line.next_start, line.cells + 1 + (line.block.kind == "text"))
    return sorted(((*span, cells) for span, cells in needs.items()), key=lambda n: n[1] - n[0])


def _shares(
    needs: list[tuple[int, int, int]], slices: int, blank: float, text_share: float
) -> list[float]:
    """Return the columns that each slice gets. `text_share` below 1 gives long text less room."""
    shares = [blank * _STEP] * slices
    for first, last, cells in needs:
        wanted = min(cells, _SHORT_LABEL + (cells - _SHORT_LABEL) * text_share)
        lacking = wanted - sum(shares[first:last])
        if lacking > 0:
            extra = lacking / (last - first)
            shares[first:last] = [share + extra for share in shares[first:last]]
    return shares
