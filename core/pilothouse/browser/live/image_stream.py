"""A page's pictures at full resolution, for whoever is looking, and only then."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.async_api import Page

from pilothouse.base.concurrency import ChangeSignal, spawn
from pilothouse.browser.live.screencast import FixedDelay, Picture, Screencast

LONGEST_SIDE = 4096


class ImageSubscriber:
    """Holds one picture, so a slow viewer skips the stale ones."""

    def __init__(self) -> None:
        self._newest: Picture | None = None
        self._shown: Picture | None = None
        self._arrival = ChangeSignal()

    def receive(self, picture: Picture) -> None:
        self._newest = picture
        self._arrival.notify()

    async def next(self) -> Picture:
        await self._arrival.wait_until(lambda: self._newest != self._shown)
        assert self._newest
        self._shown = self._newest
        return self._shown


class ImageStream:
    def __init__(self, page: Page) -> None:
        self._screencast = Screencast(page, FixedDelay(), quality=85, longest_side=LONGEST_SIDE)
        self._seats: list[ImageSubscriber] = []
        self._over = asyncio.Event()

    @contextmanager
    def watch(self) -> Iterator[ImageSubscriber]:
        """A seat gets no picture from before it was taken, which may have been a private time."""
        if self._seats:
            self._screencast.restart()
        else:
            self._over = asyncio.Event()
            spawn(self._screencast.run(self._project, self._over))
        self._seats.append(seat := ImageSubscriber())
        try:
            yield seat
        finally:
            self._seats.remove(seat)
            if not self._seats:
                self._over.set()

    def _project(self, picture: Picture) -> None:
        for seat in self._seats:
            seat.receive(picture)
