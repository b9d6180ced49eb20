"""Defines the mask, and puts it in place. Every rule reports spans of the same, unchanged text."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import quote

MASK = "[REDACTED]"
URL_MASK = quote(MASK)
_ANY_MASK = re.compile(r"\[REDACTED\]|%5BREDACTED%5D")


class Span(NamedTuple):
    """Marks a part of a text to be masked."""

    start: int
    end: int
    # None stands for the plain mask, percent-encoded if the span lies in a URL.
    mask: str | None = None


class Regions:
    """Looks up positions in ordered stretches of a text that do not overlap."""

    def __init__(self, matches: Iterable[re.Match[str]]) -> None:
        self.bounds = [match.span() for match in matches]
        self._starts = [start for start, _ in self.bounds]

    def cover(self, start: int, end: int) -> bool:
        """Whether one region contains all of `start` to `end`."""
        return self.around(start, end) is not None

    def around(self, start: int, end: int) -> tuple[int, int] | None:
        """Return the region that contains all of `start` to `end`, if any."""
        index = bisect_right(self._starts, start) - 1
        return self.bounds[index] if index >= 0 and end <= self.bounds[index][1] else None


def apply_masks(text: str, spans: list[Span], urls: Regions) -> str:
    """Replace the spans with masks.

    Overlapping spans share one mask, and a mask that is already there stays as it is.
    """
    masked = Regions(_ANY_MASK.finditer(text))
    parts: list[str] = []
    done = 0
    for start, end, mask in sorted(spans, key=lambda span: (span.start, -span.end)):
        if end <= done or start == end or masked.cover(start, end):
            continue
        if start >= done:
            parts += text[done:start], mask or (URL_MASK if urls.cover(start, end) else MASK)
        done = end
    parts.append(text[done:])
    return "".join(parts)
