"""Films a page for whoever is looking, and only then."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import anyio
from playwright.async_api import Page

from pilothouse.browser.live.screencast import FRAME_INTERVAL, FixedDelay, Picture, Screencast
from pilothouse.browser.live.text_layer import TextLayerReader
from pilothouse.protocol.live_view import PageView

FIRST_PICTURE_PATIENCE = 1.0
STALE_TEXT_RETRY = 0.5
LONGEST_BLINK = 0.8


class TextSubscriber:
    """One viewer's place in the film."""

    def __init__(self, film: "_Composer") -> None:
        self._film = film
        self._shown: PageView | None = None

    async def next(self) -> PageView:
        """The current view at first; from then on the newest, once it differs from the last."""
        self._shown = await self._film.view_after(self._shown)
        return self._shown


class TextStream:
    """Runs a screencast of the page while any lens is open."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._film: _Composer | None = None
        self._paces: list[float] = []  # of the open lenses
        self._pacing = FixedDelay()
        self._screencast = Screencast(page, self._pacing, quality=80, longest_side=960)
        self._runs: set[asyncio.Task[None]] = set()

    @asynccontextmanager
    async def watch(self, pace: float = FRAME_INTERVAL) -> AsyncIterator[TextSubscriber]:
        """`pace` is the time between views. The hastiest lens sets it for all."""
        if self._film is None:
            self._film = _Composer(self._page, self._pacing)
            run = asyncio.create_task(self._run(self._film))
            self._runs.add(run)
            run.add_done_callback(self._runs.discard)
        film = self._film
        self._paces.append(pace)
        self._pacing.seconds = min(self._paces)
        try:
            yield TextSubscriber(film)
        finally:
            # Nothing is awaited here, so a cancelled viewer cannot leave the camera running.
            self._paces.remove(pace)
            self._pacing.seconds = min(self._paces, default=FRAME_INTERVAL)
            if not self._paces:
                film.over.set()
                self._film = None

    def nudge(self) -> None:
        """Read the text again: input can change it without changing a pixel."""
        if self._film:
            self._film.nudge()

    async def _run(self, film: "_Composer") -> None:
        developing = asyncio.create_task(film.develop())
        try:
            await self._screencast.run(film.expose, film.over)
        finally:
            developing.cancel()


class _Composer:
    """Joins the newest picture to freshly read text, whenever a lens waits and either changed."""

    def __init__(self, page: Page, pacing: FixedDelay) -> None:
        self.over = asyncio.Event()
        self._pacing = pacing
        self._page = page
        self._reader = TextLayerReader(page)
        self._picture: Picture | None = None
        self._view: PageView | None = None
        self._changed = asyncio.Event()
        self._nudged = asyncio.Event()
        self._wanted = asyncio.Event()
        self._published = asyncio.Event()
        self._timer: asyncio.TimerHandle | None = None
        # The last two pictures, if they had the same text and a caret: the phases of its blink.
        self._blink: list[str] = []

    def expose(self, picture: Picture) -> None:
        self._picture = picture
        if picture.jpeg in self._blink and not self._reader.stale:
            # If no other phase follows, it was no blink and must be shown after all.
            self._wake_in(LONGEST_BLINK)
        else:
            self._changed.set()

    def nudge(self) -> None:
        self._changed.set()
        self._nudged.set()

    async def view_after(self, shown: PageView | None) -> PageView:
        while self._view is None or self._view is shown:
            self._wanted.set()
            await self._published.wait()
        return self._view

    async def develop(self) -> None:
        self._wake_in(FIRST_PICTURE_PATIENCE)
        try:
            while True:
                await self._wanted.wait()
                await self._changed.wait()
                self._changed.clear()
                self._nudged.clear()
                if self._page.is_closed():
                    return
                pause = anyio.current_time() + self._pacing.seconds
                await self._take()
                with anyio.CancelScope(deadline=pause):  # a person's key does not wait it out
                    await self._nudged.wait()
        finally:
            self._wake_in(None)
            self._reader.close()

    async def _take(self) -> None:
        picture = self._picture
        layer = await self._reader.read()
        self._wake_in(STALE_TEXT_RETRY if self._reader.stale else None)
        if self._reader.stale and not (picture or layer.passages):
            return  # a page that is slow to answer must not pass for a blank one
        data = picture.jpeg if picture else ""
        size = self._page.viewport_size or {"width": 1280, "height": 720}
        view = PageView(
            jpeg=data,
            width=round(picture.width) if picture else size["width"],
            height=round(picture.height) if picture else size["height"],
            layer=layer,
        )
        if not any(passage.focused for passage in layer.passages):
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
