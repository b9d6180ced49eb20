"""Works out where a picture may show a password in the clear.

A page cannot be read at the very moment of a picture. So the answer comes from all the readings
around that moment, and errs on the side of covering.
"""

import time
from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass

from playwright.async_api import Frame, Page

from pilothouse.browser.live.screencast import Picture
from pilothouse.protocol.live_view import Box

# How long before a picture the page may have been as it shows. A busy machine's frames lag.
DRAWING_SECONDS = 1.0
_KEPT_SECONDS = 4.0
_MARGIN = 2


class PasswordField(Box):
    """Describes a field that is or ever was a password."""

    id: float
    switches: int  # how often it has been shown or hidden
    scrolls: int  # how often anything in its document has scrolled
    filled: bool
    clear: bool

    @property
    def is_revealed(self) -> bool:
        return self.clear and self.filled and self.width > 0


@dataclass(frozen=True)
class _PasswordReading:
    fields: list[PasswordField]
    scroll: tuple[float, float]
    ended_at: float


class PasswordHistory:
    """Remembers a page's password fields from its latest readings, whoever made them."""

    def __init__(self, page: Page) -> None:
        self._readings: deque[_PasswordReading] = deque()
        self._found_any: bool | None = None  # in this document; None until it is read
        page.on("framenavigated", self._navigated)

    @property
    def may_have_fields(self) -> bool:
        """Whether the document has had a password field, or has never been read."""
        return self._found_any is not False

    @property
    def latest_fields(self) -> list[PasswordField]:
        return self._readings[-1].fields if self._readings else []

    @property
    def last_known_boxes(self) -> list[Box]:
        """Where the fields were when the page last answered, whatever they held then."""
        return [
            Box(x=f.x, y=f.y, width=f.width, height=f.height) for f in self.latest_fields if f.width
        ]

    def add(self, fields: list[PasswordField], scroll: tuple[float, float]) -> None:
        now = time.monotonic()
        self._found_any = bool(self._found_any or fields)
        self._readings.append(_PasswordReading(fields, scroll, now))
        while len(self._readings) > 1 and self._readings[1].ended_at < now - _KEPT_SECONDS:
            self._readings.popleft()

    def revealed_in(self, picture: Picture) -> list[Box]:
        """Returns the boxes to cover in a picture. The page must have been read since it came."""
        return _boxes_to_cover(self._around(picture), picture)

    def is_settled(self, picture: Picture) -> bool:
        """Says whether a new picture of the page would need the same boxes as this one."""
        return self.revealed_in(picture) == _boxes_to_cover(list(self._readings)[-1:], picture)

    def _around(self, picture: Picture) -> list[_PasswordReading]:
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


def _boxes_to_cover(readings: list[_PasswordReading], picture: Picture) -> list[Box]:
    sightings = defaultdict[float, list[PasswordField]](list)
    for field in (field for reading in readings for field in reading.fields if field.width):
        sightings[field.id].append(field)
    across, down = zip(picture.scroll, *(reading.scroll for reading in readings), strict=True)
    boxes, (page_width, page_height) = [], picture.page_size
    for seen in sightings.values():
        was_clear = any(field.clear for field in seen) or _varies([f.switches for f in seen])
        if not (was_clear and any(field.filled for field in seen)):
            continue
        left, right = _span([(field.x, field.width) for field in seen])
        top, bottom = _span([(field.y, field.height) for field in seen])
        # What moves may have turned round between two readings, so it can be anywhere on its way.
        came_or_went = len(seen) < len(readings)
        if came_or_went or _varies(across) or _varies([field.x for field in seen]):
            left, right = 0, page_width
        scrolled = _varies(down) or _varies([field.scrolls for field in seen])
        if came_or_went or scrolled or _varies([field.y for field in seen]):
            top, bottom = 0, page_height
        left, top = max(left, 0), max(top, 0)
        width, height = min(right, page_width) - left, min(bottom, page_height) - top
        if width > 0 and height > 0:
            boxes.append(Box(x=left, y=top, width=width, height=height))
    return boxes


def _varies(numbers: Sequence[float]) -> bool:
    return max(numbers) - min(numbers) >= 1


def _span(places: list[tuple[float, float]]) -> tuple[float, float]:
    """Returns the ends of what holds all of these starts and lengths."""
    start, end = min(at for at, _ in places), max(at + length for at, length in places)
    return start - _MARGIN, end + _MARGIN
