"""Chromium's screencast, slowed down and made to end on the page as it really is.

Chromium loses pictures in two ways, and says nothing of either: it ignores a start that meets a
navigation, and it drops those that come while earlier ones are unacknowledged, even the last of
an animation. A new start brings a fresh picture, which mends both.
"""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from playwright.async_api import CDPSession, Error, Page

from pilothouse.concurrency import spawn

FRAME_INTERVAL = 0.1
_QUIET = 0.2
_FIRST_PATIENCE = 0.4


@dataclass(frozen=True)
class Picture:
    jpeg: str  # base64
    width: float  # of the viewport, whatever the size of the image
    height: float
    zoom: float  # below 1 where an emulated phone shrinks a wide page


OnPicture = Callable[[Picture], None]


class _Roll:
    """From one start to its stop."""

    def __init__(self, cdp: CDPSession, on_picture: OnPicture) -> None:
        self.latest: str | None = None
        self._cdp = cdp
        self._on_picture = on_picture
        self._changed_at = time.monotonic()
        self._unacknowledged = 0
        self._crowded = False

    def receive(self, frame: dict[str, Any]) -> None:
        if frame["data"] != self.latest:
            self._crowded |= self._unacknowledged > 0
            self.latest, self._changed_at = frame["data"], time.monotonic()
        about = frame["metadata"]
        size = about["deviceWidth"], about["deviceHeight"]
        self._on_picture(Picture(frame["data"], *size, about["pageScaleFactor"] or 1))
        self._unacknowledged += 1
        spawn(self._acknowledge(frame["sessionId"]))

    def may_have_missed(self, patience: float) -> bool:
        quiet = time.monotonic() - self._changed_at
        return quiet > patience if self.latest is None else self._crowded and quiet > _QUIET

    async def _acknowledge(self, roll: int) -> None:
        await asyncio.sleep(FRAME_INTERVAL)
        self._unacknowledged -= 1
        with suppress(Error):
            await self._cdp.send("Page.screencastFrameAck", {"sessionId": roll})


class Screencast:
    """Each has a CDP session to itself, so that it neither stops nor resizes another's pictures."""

    def __init__(self, page: Page, quality: int, longest_side: int) -> None:
        self._page = page
        self._format = {"quality": quality, "maxWidth": longest_side, "maxHeight": longest_side}
        self._cdp: CDPSession | None = None  # never detached, which would undo the tab's emulation
        self._turn = asyncio.Lock()
        self._restart = False

    def restart(self) -> None:
        """Ask for a fresh picture, even of a page that is still."""
        self._restart = True

    async def run(self, on_picture: OnPicture, over: asyncio.Event) -> None:
        async with self._turn:
            patience = _FIRST_PATIENCE
            while not (over.is_set() or self._page.is_closed()):
                try:
                    self._cdp = self._cdp or await self._page.context.new_cdp_session(self._page)
                except Error:
                    return  # the page is closing
                roll = _Roll(self._cdp, on_picture)
                await self._play(self._cdp, roll, over, patience)
                # On a slow machine, each restart might come just before the first picture.
                patience = patience * 2 if roll.latest is None else _FIRST_PATIENCE

    async def _play(
        self, cdp: CDPSession, roll: _Roll, over: asyncio.Event, patience: float
    ) -> None:
        self._restart = False
        cdp.on("Page.screencastFrame", roll.receive)
        with suppress(Error):
            await cdp.send("Page.startScreencast", {"format": "jpeg", **self._format})
        while not (over.is_set() or self._restart or roll.may_have_missed(patience)):
            with suppress(TimeoutError):
                await asyncio.wait_for(over.wait(), FRAME_INTERVAL)
        cdp.remove_listener("Page.screencastFrame", roll.receive)
        with suppress(Error):
            await cdp.send("Page.stopScreencast")
