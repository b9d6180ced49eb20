"""Works out where a picture may show a password in the clear.

A page cannot be read at the very moment of a picture. So the answer comes from all the readings
around that moment, and errs on the side of covering.
"""

import time
from collections import defaultdict, deque
from dataclasses import dataclass

from playwright.async_api import Frame, Page

from pilothouse.browser.live.screencast import Picture
from pilothouse.protocol.live_view import Box

DRAWING_SECONDS = 0.15  # how long before a picture the page may have been as it shows
_KEPT_SECONDS = 3.0
_MARGIN = 2


class PasswordField(Box):
    """Describes a field that is or ever was a password."""

    id: float
    switches: int  # how often it has been shown or hidden
    filled: bool
    clear: bool

    @property
    def is_revealed(self) -> bool:
        return self.clear and self.filled and self.width > 0


@dataclass(frozen=True)
class _Reading:
    fields: list[PasswordField]
    scroll: tuple[float, float]
    ended_at: float


class PasswordHistory:
    """Remembers a page's password fields from its latest readings, whoever made them."""

    def __init__(self, page: Page) -> None:
        self._readings: deque[_Reading] = deque()
        self._found_any: bool | None = None  # in this document; None until it is read
        page.on("framenavigated", self._navigated)

    @property
    def may_have_fields(self) -> bool:
        """Whether the document has had a password field, or has never been read."""
        return self._found_any is not False

    @property
    def latest_fields(self) -> list[PasswordField]:
        return self._readings[-1].fields if self._readings else []

    def add(self, fields: list[PasswordField], scroll: tuple[float, float]) -> None:
        now = time.monotonic()
        self._found_any = bool(self._found_any or fields)
        self._readings.append(_Reading(fields, scroll, now))
        while len(self._readings) > 1 and self._readings[1].ended_at < now - _KEPT_SECONDS:
            self._readings.popleft()

    def revealed_in(self, picture: Picture) -> list[Box]:
        """Returns the boxes to cover in a picture. The page must have been read since it came."""
        return _boxes_to_cover(self._around(picture), picture)

    def is_settled(self, picture: Picture) -> bool:
        """Says whether a new picture of the page would need the same boxes as this one."""
        return self.revealed_in(picture) == _boxes_to_cover(list(self._readings)[-1:], picture)

    def _around(self, picture: Picture) -> list[_Reading]:
        """Returns the last reading before a picture, and all that followed."""
        drawn_at = picture.taken_at - DRAWING_SECONDS
        earlier = sum(reading.ended_at < drawn_at for reading in self._readings)
        return list(self._readings)[max(earlier - 1, 0) :]

    def _navigated(self, frame: Frame) -> None:
        if frame.parent_frame is None:
            self._found_any = None


def password_history_of(page: Page) -> PasswordHistory:
    """Returns a page's history, which is kept on the page so that it ends with it."""
    if "pilothouse_passwords" not in vars(page):
        vars(page)["pilothouse_passwords"] = PasswordHistory(page)
    history: PasswordHistory = vars(page)["pilothouse_passwords"]
    return history


def _boxes_to_cover(readings: list[_Reading], picture: Picture) -> list[Box]:
    sightings = defaultdict[float, list[tuple[PasswordField, _Reading]]](list)
    for reading in readings:
        for field in reading.fields:
            if field.width:
                sightings[field.id].append((field, reading))
    boxes = []
    for seen in sightings.values():
        fields = [field for field, _ in seen]
        was_clear = any(field.clear or field.switches != fields[0].switches for field in fields)
        if not (was_clear and any(field.filled for field in fields)):
            continue
        left, right = _span([(f.x, f.width, r.scroll[0] - picture.scroll[0]) for f, r in seen])
        top, bottom = _span([(f.y, f.height, r.scroll[1] - picture.scroll[1]) for f, r in seen])
        left, top, right, bottom = (edge * picture.zoom for edge in (left, top, right, bottom))
        if len(seen) < len(readings):  # nothing tells which way it came or went
            left, top, right, bottom = 0, 0, picture.width, picture.height
        left, top = max(left, 0), max(top, 0)
        width, height = min(right, picture.width) - left, min(bottom, picture.height) - top
        if width > 0 and height > 0:
            boxes.append(Box(x=left, y=top, width=width, height=height))
    return boxes


def _span(places: list[tuple[float, float, float]]) -> tuple[float, float]:
    """Returns the ends, along one axis, of all that a field may take up in a picture.

    Each place has the field's start and length, and how much further than in the picture the page
    was scrolled. The field may have scrolled with the page, or not.
    """
    starts = [start + shift for start, _, scrolled in places for shift in (0, scrolled)]
    return min(starts) - _MARGIN, max(starts) + max(length for _, length, _ in places) + _MARGIN
