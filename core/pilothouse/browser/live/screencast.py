"""Chromium's screencast, slowed down and made to end on the page as it really is.

Chromium loses pictures in two ways, and says nothing of either: a navigation can swallow a start
or an acknowledgement, and those that come while earlier ones are unacknowledged are dropped, even
the last of an animation. A new start brings a fresh picture, which mends both.
"""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from playwright.async_api import CDPSession, Error, Page

from pilothouse.base.concurrency import spawn

FRAME_INTERVAL = 0.1
_FIRST_PATIENCE = 0.4


@dataclass(frozen=True)
class Picture:
    jpeg: str  # base64
    width: float  # of the viewport, whatever the size of the image
    height: float
    zoom: float  # below 1 where an emulated phone shrinks a wide page


OnPicture = Callable[[Picture], None]


class _ScreencastRun:
    """From one start to its stop. It sets no timer while the page is still."""

    def __init__(self, cdp: CDPSession, on_picture: OnPicture, pace: Callable[[], float]) -> None:
        self.latest: str | None = None
        self.spent = asyncio.Event()  # a picture may have been lost
        self._cdp = cdp
        self._on_picture = on_picture
        self._pace = pace
        self._unacknowledged = 0
        self._crowded = False
        self._timer: asyncio.TimerHandle | None = None

    def receive(self, frame: dict[str, Any]) -> None:
        if frame["data"] != self.latest:
            self.latest = frame["data"]
            self._crowded |= self._unacknowledged > 0
            self.end_in(2 * self._pace() if self._crowded else None)
        about = frame["metadata"]
        size = about["deviceWidth"], about["deviceHeight"]
        self._on_picture(Picture(frame["data"], *size, about["pageScaleFactor"] or 1))
        self._unacknowledged += 1
        spawn(self._acknowledge(frame["sessionId"]))

    def doubt(self, *_: object) -> None:
        """End once the pictures have stopped, since that may be for good."""
        if self.latest is not None and not self._crowded:
            self._crowded = True
            self.end_in(2 * self._pace())

    def end_in(self, seconds: float | None) -> None:
        if self._timer:
            self._timer.cancel()
        if seconds is not None:
            self._timer = asyncio.get_running_loop().call_later(seconds, self.spent.set)

    async def _acknowledge(self, roll: int) -> None:
        await asyncio.sleep(self._pace())
        self._unacknowledged -= 1
        try:
            await self._cdp.send("Page.screencastFrameAck", {"sessionId": roll})
        except Error:
            self.doubt()


class Screencast:
    """Each has a CDP session to itself, so that it neither stops nor resizes another's pictures."""

    def __init__(self, page: Page, quality: int, longest_side: int) -> None:
        self._page = page
        self._format = {"quality": quality, "maxWidth": longest_side, "maxHeight": longest_side}
        self._cdp: CDPSession | None = None  # never detached, which would undo the tab's emulation
        self._turn = asyncio.Lock()
        self._roll: _ScreencastRun | None = None
        self.pace = FRAME_INTERVAL  # how long a picture goes unacknowledged

    def restart(self) -> None:
        """Ask for a fresh picture, even of a page that is still."""
        if self._roll:
            self._roll.spent.set()

    async def run(self, on_picture: OnPicture, over: asyncio.Event) -> None:
        async with self._turn:
            timeout = _FIRST_PATIENCE
            while not (over.is_set() or self._page.is_closed()):
                try:
                    self._cdp = self._cdp or await self._page.context.new_cdp_session(self._page)
                except Error:
                    return  # the page is closing
                self._roll = roll = _ScreencastRun(self._cdp, on_picture, lambda: self.pace)
                await self._play(self._cdp, roll, over, timeout)
                # On a slow machine, each restart might come just before the first picture.
                timeout = timeout * 2 if roll.latest is None else _FIRST_PATIENCE

    async def _play(
        self, cdp: CDPSession, roll: _ScreencastRun, over: asyncio.Event, timeout: float
    ) -> None:
        cdp.on("Page.screencastFrame", roll.receive)
        self._page.on("framenavigated", roll.doubt)
        roll.end_in(timeout)
        with suppress(Error):
            await cdp.send("Page.startScreencast", {"format": "jpeg", **self._format})
        ends = [asyncio.create_task(event.wait()) for event in (over, roll.spent)]
        await asyncio.wait(ends, return_when=asyncio.FIRST_COMPLETED)
        for end in ends:
            end.cancel()
        self._page.remove_listener("framenavigated", roll.doubt)
        cdp.remove_listener("Page.screencastFrame", roll.receive)
        with suppress(Error):
            await cdp.send("Page.stopScreencast")
