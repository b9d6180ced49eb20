"""Streams views of a page, each a picture with its layer, for as long as somebody watches."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

from playwright.async_api import Page

from pilothouse.browser.live.composers import Composer, PixelComposer, TextComposer
from pilothouse.browser.live.screencast import (
    FRAME_INTERVAL,
    LONGEST_SIDE,
    Encoding,
    FixedDelay,
    FixedRate,
    Screencast,
)
from pilothouse.browser.live.steady_caret import steady_caret
from pilothouse.protocol.live_view import PageView

_PIXEL_FPS = 30
_RECHECK_SECONDS = 0.5  # more than a typist leaves between keys, whose echo it would hold up


class ViewSubscriber:
    """Remembers which view one viewer was given last."""

    def __init__(self, composer: Composer) -> None:
        self._composer = composer
        self._shown: PageView | None = None

    async def next(self) -> PageView:
        """Returns the current view at first, and then the newest once it differs from the last."""
        self._shown = await self._composer.view_after(self._shown)
        return self._shown


class _ViewStream(ABC):
    """Runs a screencast of the page while it has any subscriber."""

    def __init__(self, page: Page, screencast: Screencast) -> None:
        self._page = page
        self._screencast = screencast
        self._composer: Composer | None = None
        self._last_view: PageView | None = None  # from before the last subscriber left
        self._subscribers = 0
        self._runs: set[asyncio.Task[None]] = set()

    def refresh_layer(self) -> None:
        """Reads the layer again at once, since input can change it without changing a pixel."""
        if self._composer:
            self._composer.refresh_layer()

    @abstractmethod
    def _new_composer(self) -> Composer: ...

    @contextmanager
    def _subscribed(self) -> Iterator[ViewSubscriber]:
        if self._composer is None:
            self._composer = self._new_composer()
            run = asyncio.create_task(self._run(self._composer))
            self._runs.add(run)
            run.add_done_callback(self._runs.discard)
        composer = self._composer
        self._subscribers += 1
        try:
            yield ViewSubscriber(composer)
        finally:
            # Nothing is awaited here, so a cancelled viewer cannot leave the screencast running.
            self._subscribers -= 1
            if not self._subscribers:
                composer.stop.set()
                self._composer, self._last_view = None, composer.last_read

    async def _run(self, composer: Composer) -> None:
        composing = asyncio.create_task(composer.compose())
        try:
            with steady_caret(self._page):
                await self._screencast.run(composer.set_picture, composer.stop)
        finally:
            composing.cancel()


class TextStream(_ViewStream):
    """Streams small JPEG pictures, each with the page's text."""

    def __init__(self, page: Page) -> None:
        self._paces: list[float] = []  # of the subscribers
        self._pacing = FixedDelay()
        encoding = Encoding(960, 960, jpeg_quality=80)
        super().__init__(page, Screencast(page, self._pacing, encoding))

    @asynccontextmanager
    async def watch(self, pace: float = FRAME_INTERVAL) -> AsyncIterator[ViewSubscriber]:
        """Subscribes for the length of the block.

        `pace` is the time between views, and the shortest that any subscriber asks for holds for
        all.
        """
        self._paces.append(pace)
        self._pacing.seconds = min(self._paces)
        try:
            with self._subscribed() as subscriber:
                yield subscriber
        finally:
            self._paces.remove(pace)
            self._pacing.seconds = min(self._paces, default=FRAME_INTERVAL)

    def _new_composer(self) -> Composer:
        return TextComposer(self._page, self._screencast, self._last_view, self._pacing)


class PixelStream(_ViewStream):
    """Streams PNG pictures, each with a layer that has no passages."""

    def __init__(self, page: Page) -> None:
        self._sizes: list[tuple[int, int]] = []  # of the subscribers
        encoding = Encoding(LONGEST_SIDE, LONGEST_SIDE)
        pacing = FixedRate(_PIXEL_FPS, _RECHECK_SECONDS)
        super().__init__(page, Screencast(page, pacing, encoding))

    @asynccontextmanager
    async def watch(self, width: int, height: int) -> AsyncIterator[ViewSubscriber]:
        """Subscribes for the length of the block.

        Pictures are shrunk to fit the greatest width and height that any subscriber asks for.
        """
        size = min(width, LONGEST_SIDE), min(height, LONGEST_SIDE)
        self._sizes.append(size)
        self._resize()
        try:
            with self._subscribed() as subscriber:
                yield subscriber
        finally:
            self._sizes.remove(size)
            if self._sizes:
                self._resize()

    def _new_composer(self) -> Composer:
        return PixelComposer(self._page, self._screencast, self._last_view)

    def _resize(self) -> None:
        widths, heights = zip(*self._sizes, strict=True)
        if (encoding := Encoding(max(widths), max(heights))) != self._screencast.encoding:
            self._screencast.encoding = encoding
            self._screencast.restart()
