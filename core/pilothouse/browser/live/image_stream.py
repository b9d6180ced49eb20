"""Streams a page's pictures at full resolution, for as long as somebody watches."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.async_api import Page

from pilothouse.base.concurrency import ChangeSignal, spawn
from pilothouse.browser.live.screencast import (
    LONGEST_SIDE,
    Encoding,
    FixedDelay,
    Picture,
    Screencast,
)
from pilothouse.browser.live.steady_caret import steady_caret


class ImageSubscriber:
    """Holds the newest picture for one viewer, so that a slow viewer skips the stale ones."""

    def __init__(self) -> None:
        self._newest: Picture | None = None
        self._shown: Picture | None = None
        self._arrival = ChangeSignal()

    def receive(self, picture: Picture) -> None:
        self._newest = picture
        self._arrival.notify()

    async def next(self) -> Picture:
        """Waits for a picture that differs from the last one that was returned."""
        await self._arrival.wait_until(lambda: self._newest != self._shown)
        assert self._newest
        self._shown = self._newest
        return self._shown


class ImageStream:
    """Shares one screencast among its subscribers."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._screencast = Screencast(
            page, FixedDelay(), Encoding(LONGEST_SIDE, LONGEST_SIDE, jpeg_quality=85)
        )
        self._subscribers: list[ImageSubscriber] = []
        self._stop = asyncio.Event()

    @contextmanager
    def watch(self) -> Iterator[ImageSubscriber]:
        """Subscribes for the length of the block.

        A subscriber gets no picture from before that, since it may have been a private time.
        """
        if self._subscribers:
            self._screencast.restart()
        else:
            self._stop = asyncio.Event()
            spawn(self._run(self._stop))
        self._subscribers.append(subscriber := ImageSubscriber())
        try:
            yield subscriber
        finally:
            self._subscribers.remove(subscriber)
            if not self._subscribers:
                self._stop.set()

    async def _run(self, stop: asyncio.Event) -> None:
        with steady_caret(self._page):
            await self._screencast.run(self._publish, stop)

    def _publish(self, picture: Picture) -> None:
        for subscriber in self._subscribers:
            subscriber.receive(picture)
