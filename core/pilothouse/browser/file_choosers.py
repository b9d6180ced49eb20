"""Catches the file chooser that an agent's input opens, so that `upload` can answer it."""

from collections.abc import Callable
from contextlib import suppress

from playwright.async_api import Error, FileChooser, Page

from pilothouse.base.concurrency import spawn


class FileChoosers:
    """Keeps the open file chooser of one tab.

    Choosers are caught only while a step sends input. At any other time they are a person's, and
    the browser shows them.
    """

    def __init__(self, page: Page, on_change: Callable[[], None]) -> None:
        self.open: FileChooser | None = None
        self.opener = ""  # the target that stands for it in `upload`
        self.is_announced = False  # one has opened in this step, though it may not be `open` yet
        self._page = page
        self._on_change = on_change
        self._is_catching = False

    def start_catching(self) -> None:
        self.is_announced = False
        if not self._is_catching:
            self._is_catching = True
            self._page.on("filechooser", self._note)

    def stop_catching(self) -> None:
        if self._is_catching:
            self._is_catching = False
            self._page.remove_listener("filechooser", self._note)

    def take(self) -> FileChooser | None:
        """Returns the open chooser, whose element the caller must then release."""
        chooser, self.open, self.opener, self.is_announced = self.open, None, "", False
        return chooser

    def forget(self) -> None:
        if chooser := self.take():
            spawn(_release(chooser))

    def _note(self, chooser: FileChooser) -> None:
        self.forget()
        self.open, self.is_announced = chooser, True
        self._on_change()


async def _release(chooser: FileChooser) -> None:
    with suppress(Error):
        await chooser.element.dispose()
