"""Chromium's screencast, slowed down and made to end on the page as it really is.

Chromium loses pictures in two ways, and says nothing of either: it ignores a start that meets a
navigation, and it drops those that come while earlier ones are unacknowledged, even the last of
an animation. A new start brings a fresh picture, which mends both.
"""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

from playwright.async_api import Error, Page, ScreencastFrame

FRAME_INTERVAL = 0.1
_QUIET = 0.2
_FIRST_PATIENCE = 0.4

OnPicture = Callable[[ScreencastFrame], None]


class _Roll:
    """From one start to its stop."""

    def __init__(self, on_picture: OnPicture) -> None:
        self.latest: bytes | None = None
        self._on_picture = on_picture
        self._changed_at = time.monotonic()
        self._unacknowledged = 0
        self._crowded = False

    async def receive(self, picture: ScreencastFrame) -> None:
        if picture["data"] != self.latest:
            self._crowded |= self._unacknowledged > 0
            self.latest, self._changed_at = picture["data"], time.monotonic()
        self._on_picture(picture)
        self._unacknowledged += 1
        await asyncio.sleep(FRAME_INTERVAL)  # the acknowledgement follows when this returns
        self._unacknowledged -= 1

    def may_have_missed(self, patience: float) -> bool:
        quiet = time.monotonic() - self._changed_at
        return quiet > patience if self.latest is None else self._crowded and quiet > _QUIET


async def cast(page: Page, on_picture: OnPicture, over: asyncio.Event) -> None:
    patience = _FIRST_PATIENCE
    while not (over.is_set() or page.is_closed()):
        roll = _Roll(on_picture)
        with suppress(Error):
            await page.screencast.start(
                on_frame=roll.receive, quality=80, size={"width": 960, "height": 960}
            )
        while not (over.is_set() or roll.may_have_missed(patience)):
            with suppress(TimeoutError):
                await asyncio.wait_for(over.wait(), FRAME_INTERVAL)
        with suppress(Error):
            await page.screencast.stop()
        # On a slow machine, each restart might come just before the first picture.
        patience = patience * 2 if roll.latest is None else _FIRST_PATIENCE
