"""Streams views of a page, each a picture with its layer, for as long as somebody watches."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager

import anyio
from playwright.async_api import Page

from pilothouse.browser.live.screencast import (
    FRAME_INTERVAL,
    LONGEST_SIDE,
    Encoding,
    FixedDelay,
    FixedRate,
    Picture,
    Screencast,
)
from pilothouse.browser.live.text_layer import TextLayerReader
from pilothouse.protocol.live_view import PageView

_PIXEL_FPS = 30
_FIRST_PICTURE_SECONDS = 1.0
_STALE_RETRY_SECONDS = 0.5
_LONGEST_BLINK_SECONDS = 0.8


class ViewSubscriber:
    """Remembers which view one viewer was given last."""

    def __init__(self, composer: "_Composer") -> None:
        self._composer = composer
        self._shown: PageView | None = None

    async def next(self) -> PageView:
        """Returns the current view at first, and then the newest once it differs from the last."""
        self._shown = await self._composer.view_after(self._shown)
        return self._shown


class _ViewStream:
    """Runs a screencast of the page while it has any subscriber."""

    def __init__(self, page: Page, screencast: Screencast, passages: bool) -> None:
        self._page = page
        self._screencast = screencast
        self._passages = passages
        self._composer: _Composer | None = None
        self._last_view: PageView | None = None  # from before the last subscriber left
        self._subscribers = 0
        self._runs: set[asyncio.Task[None]] = set()

    def refresh_layer(self) -> None:
        """Reads the layer again at once, since input can change it without changing a pixel."""
        if self._composer:
            self._composer.refresh_layer()

    def _pause(self) -> float:
        """Returns the least time between views."""
        return 0

    @contextmanager
    def _subscribed(self) -> Iterator[ViewSubscriber]:
        if self._composer is None:
            reader = TextLayerReader(self._page, self._passages)
            self._composer = _Composer(self._page, reader, self._pause, self._last_view)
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

    async def _run(self, composer: "_Composer") -> None:
        composing = asyncio.create_task(composer.compose())
        try:
            await self._screencast.run(composer.set_picture, composer.stop)
        finally:
            composing.cancel()


class TextStream(_ViewStream):
    """Streams small JPEG pictures, each with the page's text."""

    def __init__(self, page: Page) -> None:
        self._paces: list[float] = []  # of the subscribers
        self._pacing = FixedDelay()
        encoding = Encoding(960, 960, jpeg_quality=80)
        super().__init__(page, Screencast(page, self._pacing, encoding), passages=True)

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

    def _pause(self) -> float:
        return self._pacing.seconds


class PixelStream(_ViewStream):
    """Streams PNG pictures, each with a layer that has no passages."""

    def __init__(self, page: Page) -> None:
        self._sizes: list[tuple[int, int]] = []  # of the subscribers
        encoding = Encoding(LONGEST_SIDE, LONGEST_SIDE)
        super().__init__(page, Screencast(page, FixedRate(_PIXEL_FPS), encoding), passages=False)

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

    def _resize(self) -> None:
        widths, heights = zip(*self._sizes, strict=True)
        if (encoding := Encoding(max(widths), max(heights))) != self._screencast.encoding:
            self._screencast.encoding = encoding
            self._screencast.restart()


class _Composer:
    """Joins the newest picture to freshly read text, when a subscriber waits and either changed."""

    def __init__(
        self,
        page: Page,
        reader: TextLayerReader,
        pause: Callable[[], float],
        last_read: PageView | None,
    ) -> None:
        self.stop = asyncio.Event()
        self.last_read = last_read  # the latest view for which the page answered
        self._pause = pause
        self._page = page
        self._reader = reader
        self._picture: Picture | None = None
        self._view: PageView | None = None
        self._changed = asyncio.Event()
        self._urgent = asyncio.Event()
        self._wanted = asyncio.Event()
        self._published = asyncio.Event()
        self._timer: asyncio.TimerHandle | None = None
        # The last two pictures, if they had the same text and a caret: the phases of its blink.
        self._blink: list[str] = []

    def set_picture(self, picture: Picture) -> None:
        self._picture = picture
        if picture.data in self._blink and not self._reader.stale:
            # If no other phase follows, it was no blink and must be shown after all.
            self._wake_in(_LONGEST_BLINK_SECONDS)
        else:
            self._changed.set()

    def refresh_layer(self) -> None:
        self._changed.set()
        self._urgent.set()

    async def view_after(self, shown: PageView | None) -> PageView:
        while self._view is None or self._view is shown:
            self._wanted.set()
            await self._published.wait()
        return self._view

    async def compose(self) -> None:
        """Publishes views at the screencast's pace, until it is cancelled or the page closes."""
        self._wake_in(_FIRST_PICTURE_SECONDS)
        try:
            while True:
                await self._wanted.wait()
                await self._changed.wait()
                self._changed.clear()
                self._urgent.clear()
                if self._page.is_closed():
                    return
                pause = anyio.current_time() + self._pause()
                await self._compose_view()
                with anyio.CancelScope(deadline=pause):  # a person's key does not wait it out
                    await self._urgent.wait()
        finally:
            self._wake_in(None)
            self._reader.close()

    async def _compose_view(self) -> None:
        picture = self._picture
        layer = await self._reader.read()
        self._wake_in(_STALE_RETRY_SECONDS if self._reader.stale else None)
        if self._reader.stale and not (picture or layer.passages):
            return  # a page that is slow to answer must not pass for a blank one
        data = picture.data if picture else ""
        if self._reader.stale and not layer.passages and self.last_read:
            # A page whose navigation is held gives pictures, but runs no script. Earlier text may
            # be from a private time, so it is used only under the very same picture.
            layer = self.last_read.layer if self.last_read.picture == data else layer
        size = self._page.viewport_size or {"width": 1280, "height": 720}
        view = PageView(
            picture=data,
            width=round(picture.width) if picture else size["width"],
            height=round(picture.height) if picture else size["height"],
            layer=layer,
        )
        if not self._reader.stale:
            self.last_read = view
        if not any(block.focused for block in layer.passages):
            self._blink = []
        elif self._view and self._view.layer == layer:
            self._blink = [*(phase for phase in self._blink if phase != data), data][-2:]
        else:
            self._blink = [data]
        if self._picture is not picture:
            self._changed.set()
        if view != self._view:
            self._view = view
            self._wanted.clear()
            self._published.set()
            self._published = asyncio.Event()

    def _wake_in(self, seconds: float | None) -> None:
        if self._timer:
            self._timer.cancel()
        if seconds is not None:
            self._timer = asyncio.get_running_loop().call_later(seconds, self._changed.set)
