"""Passes what a person copies at the helm to their own clipboard.

The browser's clipboard is never written, since agents and other sessions can read that.
"""

import re
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any
from weakref import WeakSet

from playwright.async_api import Error, Frame
from pydantic import BaseModel, ValidationError

from pilothouse.base.concurrency import spawn
from pilothouse.browser import page_world
from pilothouse.browser.scripts import script
from pilothouse.protocol.events import Copied

MAX_CHARACTERS = 100_000
_NEXT_PAGE_COPY = script("browser/live/js/copy.js", "nextPageCopy")
_END_WATCH = script("browser/live/js/copy.js", "endWatch")
# Pasted into a terminal, these would be commands, or would make the text read as another.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

CopySender = Callable[[Copied], Coroutine[Any, Any, None]]


class PageCopy(BaseModel, hide_input_in_errors=True):
    """Holds a copy as the page reports it."""

    text: str = ""
    secret: bool = False  # the selection is in a field for secrets, so there is no text


class HelmClipboard:
    """Sends each copy to the holder of the helm, and keeps the last one for them to paste."""

    def __init__(self) -> None:
        self.text = ""
        self.send: CopySender | None = None
        self._watched = WeakSet[Frame]()
        self._awaited: object = None  # stands for the latest gesture at which the page may copy

    def put(self, copy: PageCopy, *, by_page: bool = False) -> None:
        text, refusal = _CONTROLS.sub("", re.sub(r"\r\n?", "\n", copy.text)), None
        if copy.secret:
            refusal = "Nothing was copied: the field is for a password or a code."
        elif len(copy.text) > MAX_CHARACTERS:
            refusal = f"Nothing was copied: the limit is {MAX_CHARACTERS:,} characters."
        elif text:
            self.text = text
        if self.send and (text or refusal):
            copied = Copied(refusal=refusal) if refusal else Copied(text=text, by_page=by_page)
            spawn(self.send(copied))

    def await_page_copy(self, frame: Frame) -> None:
        """Takes one text from the page, if it copies one in answer to the gesture just sent."""
        awaited = self._awaited = object()
        self._watched.add(frame)

        async def wait() -> None:
            with suppress(Error, ValidationError):  # the page may leave, or break our script
                copy = PageCopy.model_validate_json(
                    await page_world.evaluate(frame, _NEXT_PAGE_COPY)
                )
                if self._awaited is awaited:
                    self.put(copy, by_page=True)

        spawn(wait())

    def clear(self) -> None:
        """Forgets the holder and their text, and lets the pages copy as usual again."""
        while self._watched:
            spawn(_end_watch(self._watched.pop()))
        self.text, self.send, self._awaited = "", None, None


async def _end_watch(frame: Frame) -> None:
    with suppress(Error):
        await page_world.evaluate(frame, _END_WATCH)
