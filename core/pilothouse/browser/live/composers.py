"""Joins a screencast's pictures to what is read in the page, which makes a stream's views."""

import asyncio
import base64
import io
from abc import ABC, abstractmethod

import anyio
import anyio.to_thread
from PIL import Image
from playwright.async_api import Page

from pilothouse.browser.live.password_history import DRAWING_SECONDS, password_history_of
from pilothouse.browser.live.screencast import FixedDelay, Picture, Screencast
from pilothouse.browser.live.text_layer import READ_ESSENTIALS, READ_OUTLINE, TextLayerReader
from pilothouse.protocol.live_view import PageView, TextLayer

_FIRST_PICTURE_SECONDS = 1.0
_STALE_RETRY_SECONDS = 0.5
_LONGEST_BLINK_SECONDS = 0.8
_REST_SECONDS = 0.25
_LONGEST_UNREST_SECONDS = 1.5
# A password field is shrunk to so many pixels high, which leaves its letters about 3.
_ILLEGIBLE_FIELD = 6
_USUAL_FIELD = 30


class Composer(ABC):
    """Joins the newest picture to a fresh layer, when a subscriber waits and either changed."""

    def __init__(self, page: Page, screencast: Screencast, last_read: PageView | None) -> None:
        self.stop = asyncio.Event()
        self.last_read = last_read  # the latest view for which the page answered
        self._page = page
        self._screencast = screencast
        self._reader = TextLayerReader(page)
        self._passwords = password_history_of(page)
        self._picture: Picture | None = None
        self._view: PageView | None = None
        self._changed = asyncio.Event()
        self._wanted = asyncio.Event()
        self._published = asyncio.Event()
        self._timer: asyncio.TimerHandle | None = None
        self._settling: asyncio.TimerHandle | None = None

    def set_picture(self, picture: Picture) -> None:
        self._picture = picture
        self._changed.set()

    def refresh_layer(self) -> None:
        self._changed.set()

    async def view_after(self, shown: PageView | None) -> PageView:
        while self._view is None or self._view is shown:
            self._wanted.set()
            await self._published.wait()
        return self._view

    async def compose(self) -> None:
        """Publishes views, until it is cancelled or the page closes."""
        self._wake_in(_FIRST_PICTURE_SECONDS)
        try:
            while True:
                await self._wanted.wait()
                await self._changed.wait()
                self._changed.clear()
                if self._page.is_closed():
                    return
                await self._compose_view(self._picture)
        finally:
            self._wake_in(None)
            self._reader.close()

    @abstractmethod
    async def _compose_view(self, picture: Picture | None) -> None:
        """Reads the page, and publishes the picture with what was read."""

    def _view_of(self, picture: Picture | None, layer: TextLayer) -> PageView:
        """Makes the view of a picture, from the layer that was read after it came."""
        if picture is None:
            size = self._page.viewport_size or {"width": 1280, "height": 720}
            return PageView(picture="", width=size["width"], height=size["height"], layer=layer)
        if self._reader.saw_passwords:
            layer = layer.model_copy(update={"revealed": self._passwords.revealed_in(picture)})
            self._settle(picture)
        elif self.last_read and self.last_read.picture == picture.data:
            # A page whose navigation is held gives pictures, but runs no script. An earlier layer
            # may be from a private time, so it is used only under the very same picture.
            layer = self.last_read.layer
        width, height = map(round, picture.page_size)
        view = PageView(picture=picture.data, width=width, height=height, layer=layer)
        if self._reader.saw_passwords:
            self.last_read = view
        return view

    def _settle(self, picture: Picture) -> None:
        """Asks for a new picture soon if that would need less cover. The page may be still."""
        if self._settling:
            self._settling.cancel()
        if not self._passwords.is_settled(picture):
            loop = asyncio.get_running_loop()
            self._settling = loop.call_later(DRAWING_SECONDS, self._screencast.restart)

    def _publish(self, view: PageView) -> None:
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


class TextComposer(Composer):
    """Reads all of the page's text for each view, and keeps the views to the screencast's pace."""

    def __init__(
        self, page: Page, screencast: Screencast, last_read: PageView | None, pacing: FixedDelay
    ) -> None:
        super().__init__(page, screencast, last_read)
        self._pacing = pacing
        self._urgent = asyncio.Event()
        # The last two pictures, if they had the same text and a caret: the phases of its blink.
        # A caret still blinks in an older Chromium, and in an editor that draws its own.
        self._blink: list[str] = []

    def set_picture(self, picture: Picture) -> None:
        if picture.data in self._blink and not self._reader.stale:
            self._picture = picture
            # If no other phase follows, it was no blink and must be shown after all.
            self._wake_in(_LONGEST_BLINK_SECONDS)
        else:
            super().set_picture(picture)

    def refresh_layer(self) -> None:
        super().refresh_layer()
        self._urgent.set()

    async def _compose_view(self, picture: Picture | None) -> None:
        self._urgent.clear()
        pause = anyio.current_time() + self._pacing.seconds
        layer = await self._reader.read()
        self._wake_in(_STALE_RETRY_SECONDS if self._reader.stale else None)
        # A page that is slow to answer must not pass for a blank one.
        if picture or layer.passages or not self._reader.stale:
            view = self._view_of(picture, layer)
            self._note_blink(view)
            self._publish(view)
        if self._picture is not picture:
            self._changed.set()
        with anyio.CancelScope(deadline=pause):  # a person's key does not wait it out
            await self._urgent.wait()

    def _note_blink(self, view: PageView) -> None:
        if not any(block.focused for block in view.layer.passages):
            self._blink = []
        elif self._view and self._view.layer == view.layer:
            others = (phase for phase in self._blink if phase != view.picture)
            self._blink = [*others, view.picture][-2:]
        else:
            self._blink = [view.picture]


class PixelComposer(Composer):
    """Publishes each picture as soon as it is known what to cover in it.

    The rest of the layer costs more to read, so that waits until the page has come to rest.
    """

    def __init__(self, page: Page, screencast: Screencast, last_read: PageView | None) -> None:
        super().__init__(page, screencast, last_read)
        self._shrunk: dict[str, str] = {}  # only the latest
        self._outline = TextLayer()
        self._outline_due: float | None = 0  # None: nothing has changed since it was read
        self._changed_at = 0.0  # for the first time since then

    async def _compose_view(self, picture: Picture | None) -> None:
        layer = await self._read()
        if picture is None and self._reader.stale:
            return
        view = self._view_of(picture, layer)
        is_vouched_for = self.last_read and self.last_read.picture == view.picture
        if picture and not is_vouched_for and self._passwords.may_have_fields:
            view = await self._blurred(view)
        self._publish(view)

    async def _blurred(self, view: PageView) -> PageView:
        """Covers the passwords where they last were, and blurs the rest in case they have moved."""
        if view.picture not in self._shrunk:
            heights = (field.height for field in self._passwords.latest_fields)
            scale = _ILLEGIBLE_FIELD / max([_USUAL_FIELD, *heights])
            size = view.width * scale, view.height * scale
            self._shrunk = {view.picture: await anyio.to_thread.run_sync(_shrink, view.image, size)}
        layer = view.layer.model_copy(update={"revealed": self._passwords.last_known_boxes})
        update = {"picture": self._shrunk[view.picture], "layer": layer, "is_blurred": True}
        return view.model_copy(update=update)

    async def _read(self) -> TextLayer:
        now = anyio.current_time()
        if self._outline_due is not None and now >= self._outline_due:
            layer = self._outline = await self._reader.read(READ_OUTLINE)
            self._outline_due = now + _STALE_RETRY_SECONDS if self._reader.stale else None
        else:
            essentials = await self._reader.read(READ_ESSENTIALS)
            layer = self._outline.model_copy(update={"menu": essentials.menu})
            if self._outline_due is None:
                self._changed_at = now
            at_rest = anyio.current_time() + _REST_SECONDS
            self._outline_due = min(at_rest, self._changed_at + _LONGEST_UNREST_SECONDS)
        self._wake_in(self._outline_due and self._outline_due - anyio.current_time())
        return layer


def _shrink(png: bytes, size: tuple[float, float]) -> str:
    image, file = Image.open(io.BytesIO(png), formats=["PNG"]), io.BytesIO()
    image.thumbnail((max(size[0], 1), max(size[1], 1)))
    image.save(file, "PNG")
    return base64.b64encode(file.getvalue()).decode()
