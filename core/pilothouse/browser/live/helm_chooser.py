"""Catches the file chooser that a person opens at the helm, and answers it with their files."""

import asyncio
import secrets
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from playwright.async_api import ElementHandle, Error, FileChooser, FilePayload
from pydantic import ValidationError

from pilothouse.base.concurrency import ChangeSignal, spawn
from pilothouse.browser.scripts import script
from pilothouse.browser.session_browser import SessionBrowser
from pilothouse.browser.tab import Tab
from pilothouse.protocol.file_types import is_accepted
from pilothouse.protocol.state import ChooserInfo

_DESCRIBE = script("browser/live/js/file-input.js", "describeInput")
_CANCEL = script("browser/live/js/file-input.js", "cancelChoice")
_GIVE_SECONDS = 25
_OPENING_SECONDS = 2


@dataclass(frozen=True)
class _OpenChooser:
    info: ChooserInfo
    field: ElementHandle
    tab: Tab
    document: int


class HelmChooser:
    """Keeps the open file chooser of one take-over, apart from any that an agent may answer."""

    def __init__(self, browser: SessionBrowser, on_change: Callable[[], None]) -> None:
        self._browser = browser
        self._on_change = on_change
        self._listeners: dict[Tab, Callable[[FileChooser], None]] = {}
        self._open: _OpenChooser | None = None
        self._giving: asyncio.Task[bool] | None = None
        self._noted = ChangeSignal()

    @property
    def info(self) -> ChooserInfo | None:
        """Describes the chooser, for as long as its page is the one in view."""
        chooser, tab = self._open, self._browser.active
        in_view = chooser and tab and (chooser.tab, chooser.document) == (tab, tab.document)
        return chooser.info if chooser and in_view else None

    def catch_in(self, tab: Tab) -> None:
        """Catches the tab's choosers from now on, so that the browser does not show them."""
        if tab not in self._listeners:

            def listener(chooser: FileChooser) -> None:
                tab.choosers.is_announced = True
                spawn(self._note(tab, tab.document, chooser))

            self._listeners[tab], tab.choosers.is_announced = listener, False
            tab.page.on("filechooser", listener)

    async def finish_opening(self, tab: Tab) -> None:
        """Returns once a chooser that the tab has announced is in `info`."""
        if tab in self._listeners and tab.choosers.is_announced:
            await self._noted.wait_until(lambda: not tab.choosers.is_announced, _OPENING_SECONDS)
            tab.choosers.is_announced = False

    def stop(self) -> None:
        """Cancels the open chooser, and catches no more."""
        for tab, listener in self._listeners.items():
            tab.page.remove_listener("filechooser", listener)
        self._listeners.clear()
        if self._open:
            spawn(_release(self._take(), cancel=True))

    def cancel(self, id: str) -> None:
        """Closes the chooser with no files, and tells its page."""
        self.require(id)
        spawn(_release(self._take(), cancel=True))

    def require(self, id: str) -> ChooserInfo:
        """Returns the open chooser if it has this id, or raises `ValueError`."""
        if not (info := self.info) or info.id != id:
            raise ValueError("The page is no longer asking for that file.")
        return info

    def check(self, id: str, files: Sequence[tuple[str, str]]) -> None:
        """Raises `ValueError` unless the chooser takes files with these names and media types."""
        info = self.require(id)
        if info.folder:
            raise ValueError("The page asks for a folder, which cannot be given from here.")
        if len(files) > 1 and not info.multiple:
            raise ValueError("The page takes only one file.")
        for name, media_type in files:
            if not is_accepted(info.accept, name, media_type):
                raise ValueError(f"The page does not take {name}. It asks for {info.accept}.")

    async def give(self, id: str, files: list[FilePayload]) -> None:
        """Puts the files into the chooser's input. They are never written to disk."""
        self.check(id, [(each["name"], each["mimeType"]) for each in files])
        chooser = self._take()
        giving = self._giving = asyncio.create_task(_fill(chooser, files))
        await asyncio.wait([giving], timeout=_GIVE_SECONDS)
        if not giving.done():
            if not chooser.tab.dialog:  # else the page has them, and is saying something about it
                raise TimeoutError
        elif not giving.result():
            raise ValueError("The page is no longer asking for that file.")

    async def finish_giving(self) -> None:
        """Returns once the files that are on their way to the page have arrived."""
        if self._giving:
            await asyncio.wait([self._giving])

    def _take(self) -> _OpenChooser:
        chooser, self._open = self._open, None
        assert chooser
        self._on_change()
        return chooser

    async def _note(self, tab: Tab, document: int, chooser: FileChooser) -> None:
        with suppress(Error, ValidationError, TypeError):  # the page may leave, or break our script
            facts = await chooser.element.evaluate(_DESCRIBE)
            info = ChooserInfo(id=secrets.token_hex(4), multiple=chooser.is_multiple(), **facts)
            opened = _OpenChooser(info, chooser.element, tab, document)
            if tab not in self._listeners:  # the helm has changed hands meanwhile
                await _release(opened, cancel=True)
                return
            if self._open:
                spawn(_release(self._open, cancel=False))
            self._open = opened
            self._on_change()
        tab.choosers.is_announced = False
        self._noted.notify()


async def _fill(chooser: _OpenChooser, files: list[FilePayload]) -> bool:
    """Says whether the input was still there to take the files."""
    try:
        await chooser.field.set_input_files(files, timeout=0)
    except Error:
        return False
    finally:
        spawn(_release(chooser, cancel=False))
    return True


async def _release(chooser: _OpenChooser, *, cancel: bool) -> None:
    with suppress(Error):
        if cancel:
            await chooser.field.evaluate(_CANCEL)
        await chooser.field.dispose()
