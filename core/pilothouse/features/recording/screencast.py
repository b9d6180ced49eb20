"""A screencast on a DevTools session of its own, so that no viewer can stop it or be stopped.

Chromium sends a picture only while few are unacknowledged, so the pace of acknowledgements sets
the rate. It drops the others, even the last of an animation, and ignores a start that meets a
navigation or a resize. A new start brings a fresh picture, which mends both.
"""

import asyncio
import base64
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any

import anyio
from playwright.async_api import CDPSession, Error, Page

from pilothouse.base.concurrency import spawn

LONGEST_SIDE = 1920
_SETTINGS = {"format": "jpeg", "quality": 80, "maxWidth": LONGEST_SIDE, "maxHeight": LONGEST_SIDE}
_HEADROOM = 1.1  # pictures come unevenly, so the exact rate would leave some frames without one
_QUIET = 0.15
_FIRST_PATIENCE = 0.14
_LONGEST_DELAY = 1.0  # a greater age is more likely a difference between clocks

OnPicture = Callable[[bytes, float], None]  # a JPEG, and when it was taken by the monotonic clock


class Feed:
    def __init__(self, cdp: CDPSession, fps: int, on_picture: OnPicture) -> None:
        self._cdp = cdp
        self._interval = 1 / (fps * _HEADROOM)
        self._on_picture = on_picture
        self._fresh = asyncio.Event()  # a picture has come since the last start
        self._latest = ""
        self._changed_at = time.monotonic()
        self._moved = False  # the picture has changed since the last start
        self._patience = _FIRST_PATIENCE
        self._acknowledge_at = 0.0
        cdp.on("Page.screencastFrame", self._receive)

    async def start(self) -> None:
        await self._cdp.send("Page.stopScreencast")
        self._fresh.clear()
        self._changed_at, self._moved = time.monotonic(), False
        await self._cdp.send("Page.startScreencast", _SETTINGS)

    async def mend(self) -> None:
        """Start again if a picture may have been lost."""
        quiet = time.monotonic() - self._changed_at
        if self._fresh.is_set():
            self._patience = _FIRST_PATIENCE
            if self._moved and quiet > _QUIET + self._interval:
                await self.start()
        elif quiet > self._patience:
            self._patience *= 2  # on a slow machine, each start might just beat the picture
            await self.start()

    async def catch_up(self) -> None:
        """Returns once the page has been pictured as it is now."""
        await self.start()
        while not self._fresh.is_set():
            with anyio.move_on_after(_FIRST_PATIENCE):
                await self._fresh.wait()
            await self.mend()

    def _receive(self, event: dict[str, Any]) -> None:
        now = time.monotonic()
        if event["data"] != self._latest:
            self._latest, self._changed_at, self._moved = event["data"], now, True
        self._fresh.set()
        age = time.time() - event["metadata"].get("timestamp", time.time())
        self._on_picture(base64.b64decode(event["data"]), now - min(max(age, 0), _LONGEST_DELAY))
        turn = max(now, self._acknowledge_at + self._interval)
        self._acknowledge_at = min(turn, now + 3 * self._interval)
        spawn(self._acknowledge(event["sessionId"], self._acknowledge_at - now))

    async def _acknowledge(self, id: int, delay: float) -> None:
        await asyncio.sleep(delay)
        with suppress(Error):
            await self._cdp.send("Page.screencastFrameAck", {"sessionId": id})

    async def close(self) -> None:
        with suppress(Error):
            await self._cdp.detach()


@asynccontextmanager
async def feeding(page: Page, fps: int, on_picture: OnPicture) -> AsyncIterator[Feed]:
    feed = Feed(await page.context.new_cdp_session(page), fps, on_picture)
    try:
        await feed.start()
        yield feed
    finally:
        spawn(feed.close())  # not awaited, since a hung page would hold the recording up
