"""Runs Chromium's screencast at a chosen pace, and makes sure that its last picture is current.

Chromium sends a picture only while few are unacknowledged, so the pace of acknowledgements sets the
rate. It loses pictures in two ways, and reports neither. It drops those that come while earlier
ones are unacknowledged, even the last of an animation. And a navigation or a resize can swallow a
start or an acknowledgement. A new start brings a fresh picture, which repairs both.
"""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Protocol

from playwright.async_api import CDPSession, Error, Page

from pilothouse.base.concurrency import ChangeSignal, spawn

FRAME_INTERVAL = 0.1
LONGEST_SIDE = 4096
_HEADROOM = 1.1  # pictures come unevenly, so the exact rate would leave some frames without one
_LONGEST_AGE = 1.0  # a greater age is more likely a difference between clocks


@dataclass(frozen=True)
class Picture:
    """One picture of a page. Two are equal if they look the same."""

    data: str  # the file, in base64
    width: float  # of the viewport, whatever the size of the image
    height: float
    zoom: float  # below 1 where an emulated phone shrinks a wide page
    scroll: tuple[float, float] = field(compare=False)
    taken_at: float = field(compare=False)  # by the monotonic clock

    @property
    def page_size(self) -> tuple[float, float]:
        """The width and height that it shows, in the page's own pixels."""
        return self.width / self.zoom, self.height / self.zoom


OnPicture = Callable[[Picture], None]


@dataclass(frozen=True)
class Encoding:
    """Says what files a screencast makes. A picture is shrunk to fit the size, never enlarged."""

    width: int
    height: int
    jpeg_quality: int | None = None  # None: PNG

    def as_request(self) -> dict[str, Any]:
        kind = {"format": "jpeg", "quality": self.jpeg_quality} if self.jpeg_quality else {}
        return {"format": "png", "maxWidth": self.width, "maxHeight": self.height, **kind}


class Pacing(Protocol):
    """Decides how fast a screencast runs, and when it starts again to replace a lost picture."""

    first_timeout: float  # how long a start may go without a picture
    # How long after any change it starts again. With None it does so only after a picture that
    # came before an acknowledgement.
    recheck_seconds: float | None

    def next_delay(self) -> float:
        """Returns how long the picture that has just come goes unacknowledged."""

    def quiet_seconds(self) -> float:
        """Returns how long no new picture must come before the page counts as still."""


class FixedDelay:
    """Paces a live view: each acknowledgement waits `seconds`, which may change at any time."""

    first_timeout = 0.4
    recheck_seconds: float | None = None

    def __init__(self) -> None:
        self.seconds = FRAME_INTERVAL

    def next_delay(self) -> float:
        return self.seconds

    def quiet_seconds(self) -> float:
        return 2 * self.seconds


class FixedRate:
    """Paces a recording or real pixels: acknowledgements go out evenly, a little above `fps`."""

    first_timeout = 0.14

    def __init__(self, fps: int, recheck_seconds: float | None = None) -> None:
        self._interval = 1 / (fps * _HEADROOM)
        self._last_due = 0.0
        # After a pause an acknowledgement goes out at once, so a burst may not show as an overlap.
        self.recheck_seconds: float | None = recheck_seconds or self.quiet_seconds()

    def next_delay(self) -> float:
        now = time.monotonic()
        self._last_due = min(max(now, self._last_due + self._interval), now + 3 * self._interval)
        return self._last_due - now

    def quiet_seconds(self) -> float:
        return 0.15 + self._interval


class Screencast:
    """Streams a page's pictures.

    Each has a CDP session to itself, so that it neither stops nor resizes another's pictures.
    """

    def __init__(self, page: Page, pacing: Pacing, encoding: Encoding) -> None:
        self._page = page
        self._pacing = pacing
        self.encoding = encoding  # a change holds from the next start
        self._cdp: CDPSession | None = None
        self._running = asyncio.Lock()
        self._cycle: _Cycle | None = None
        self._arrival = ChangeSignal()

    async def connect(self) -> CDPSession:
        """Opens the CDP session, if `run` has not. Raises Playwright's error if the page closes."""
        self._cdp = self._cdp or await self._page.context.new_cdp_session(self._page)
        return self._cdp

    async def disconnect(self) -> None:
        """Closes the CDP session. A live view never does, as that undoes the tab's emulation."""
        if cdp := self._cdp:
            self._cdp = None
            with suppress(Error):
                await cdp.detach()

    def restart(self) -> None:
        """Asks for a fresh picture, even of a page that is still."""
        if self._cycle:
            self._cycle.ended.set()

    async def catch_up(self) -> None:
        """Returns once `run` has delivered a picture of the page as it is now."""
        earlier = self._cycle
        self.restart()
        await self._arrival.wait_until(
            lambda: self._cycle is not earlier and self._cycle and self._cycle.latest
        )

    async def run(self, on_picture: OnPicture, stop: asyncio.Event) -> None:
        """Passes each picture to `on_picture`, until `stop` is set or the page closes."""

        def deliver(picture: Picture) -> None:
            on_picture(picture)
            self._arrival.notify()

        async with self._running:
            timeout, previous = self._pacing.first_timeout, None
            while not (stop.is_set() or self._page.is_closed()):
                try:
                    cdp = await self.connect()
                except Error:
                    return  # the page is closing
                self._cycle = cycle = _Cycle(cdp, self._pacing, deliver, previous)
                await self._run_cycle(cdp, cycle, stop, timeout)
                # On a slow machine, each restart might come just before the first picture.
                timeout = self._pacing.first_timeout if cycle.latest else timeout * 2
                previous = cycle.latest or previous

    async def _run_cycle(
        self, cdp: CDPSession, cycle: "_Cycle", stop: asyncio.Event, timeout: float
    ) -> None:
        cdp.on("Page.screencastFrame", cycle.receive)
        self._page.on("framenavigated", cycle.suspect_loss)
        cycle.end_in(timeout)
        with suppress(Error):
            await cdp.send("Page.startScreencast", self.encoding.as_request())
        waits = [asyncio.create_task(event.wait()) for event in (stop, cycle.ended)]
        await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
        for wait in waits:
            wait.cancel()
        self._page.remove_listener("framenavigated", cycle.suspect_loss)
        cdp.remove_listener("Page.screencastFrame", cycle.receive)
        with suppress(Error):
            await cdp.send("Page.stopScreencast")


class _Cycle:
    """Handles the pictures from one start to its stop. It sets no timer while the page is still."""

    def __init__(
        self, cdp: CDPSession, pacing: Pacing, on_picture: OnPicture, previous: str | None
    ) -> None:
        self.latest: str | None = None
        self.ended = asyncio.Event()  # a new start is wanted
        self._cdp = cdp
        self._pacing = pacing
        self._on_picture = on_picture
        self._previous = previous  # the last picture of the cycle before
        self._unacknowledged = 0
        self._may_have_lost = False
        self._has_changed = False
        self._timer: asyncio.TimerHandle | None = None

    def receive(self, frame: dict[str, Any]) -> None:
        data, metadata = frame["data"], frame["metadata"]
        if data != self.latest:
            self.latest = data
            self._may_have_lost |= self._unacknowledged > 0
            self._has_changed |= data != self._previous
            recheck = self._pacing.recheck_seconds if self._has_changed else None
            self.end_in(self._pacing.quiet_seconds() if self._may_have_lost else recheck)
        age = time.time() - metadata.get("timestamp", time.time())
        taken_at = time.monotonic() - min(max(age, 0), _LONGEST_AGE)
        size = metadata["deviceWidth"], metadata["deviceHeight"]
        scroll = metadata["scrollOffsetX"], metadata["scrollOffsetY"]
        self._on_picture(Picture(data, *size, metadata["pageScaleFactor"] or 1, scroll, taken_at))
        self._unacknowledged += 1
        spawn(self._acknowledge(frame["sessionId"], self._pacing.next_delay()))

    def suspect_loss(self, *_: object) -> None:
        """Ends the cycle once its pictures have stopped, since they may have stopped for good."""
        if self.latest is not None and not self._may_have_lost:
            self._may_have_lost = True
            self.end_in(self._pacing.quiet_seconds())

    def end_in(self, seconds: float | None) -> None:
        """Sets the timer that ends the cycle, or with None only cancels it."""
        if self._timer:
            self._timer.cancel()
        if seconds is not None:
            self._timer = asyncio.get_running_loop().call_later(seconds, self.ended.set)

    async def _acknowledge(self, session_id: int, delay: float) -> None:
        await asyncio.sleep(delay)
        self._unacknowledged -= 1
        try:
            await self._cdp.send("Page.screencastFrameAck", {"sessionId": session_id})
        except Error:
            self.suspect_loss()
