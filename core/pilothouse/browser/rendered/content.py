"""Reads what a person can see of a frame or an element, with its frames, and masks its fields."""

import asyncio
import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import anyio
from playwright.async_api import Error, Frame, Page

from pilothouse.browser import page_world
from pilothouse.browser.closed_roots import ClosedRoots
from pilothouse.browser.errors import answered_within
from pilothouse.browser.handles import Handles
from pilothouse.browser.isolated_world import Element, IsolatedHandle, evaluate_handle, worlds_of
from pilothouse.browser.scripts import script
from pilothouse.browser.session_browser import OPERATION_MS
from pilothouse.redaction import MASK, PrivateValues

# A text, a number of line breaks, or an element with its `tag` and `parts`. See js/content.js.
Part = str | int | dict[str, Any]

_FRAME_SECONDS = 5
_READ = script("browser/rendered/js/content.js")
_READ_DOCUMENT = f"(options) => ({_READ})(null, options)"


@dataclass
class Content:
    """Holds what was read, and counts what was not."""

    parts: list[Part] = field(default_factory=list)
    hidden_characters: int = 0
    unread_frames: int = 0


@dataclass
class ContentReader:
    """Reads a page's content in one way."""

    page: Page
    private: PrivateValues | None = None  # for fields that are too new to have their mark
    as_drawn: bool = True  # or else in the source's letter case
    names: bool = True  # keeps the names of controls, though nobody sees them
    frames: bool = True

    async def read(self, subject: Frame | Element) -> Content:
        content = Content()
        function = _READ_DOCUMENT if isinstance(subject, Frame) else _READ
        with answered_within(OPERATION_MS):
            content.parts = await self._read(subject, function, None, content)
        return content

    async def _read(
        self, subject: Frame | Element, function: str, paper: Any, content: Content
    ) -> list[Part]:
        options = {"asDrawn": self.as_drawn, "names": self.names, "paper": paper}
        with Handles() as handles:
            reading = handles.hold(await evaluate_handle(subject, function, options))
            document = handles.hold(await reading.evaluate_handle("() => document"))
            if await ClosedRoots(document).find_new():
                reading = handles.hold(await evaluate_handle(subject, function, options))
            found = json.loads(await reading.evaluate("(reading) => reading.json"))
            parts: list[Part] = found["parts"]
            fields = [each for each in elements_in(parts) if "mark" in each]
            frames = [each for each in elements_in(parts) if each["tag"] == "iframe"]
            await asyncio.gather(*(self._add_frame(reading, each, content) for each in frames))
            await asyncio.gather(*(self._mask(reading, each) for each in fields))
        content.hidden_characters += int(found["hidden"])
        return parts

    async def _add_frame(
        self, reading: IsolatedHandle, part: dict[str, Any], content: Content
    ) -> None:
        content.unread_frames += 1
        if not self.frames:
            return
        with suppress(Error), anyio.move_on_after(_FRAME_SECONDS), Handles() as handles:
            if world := await worlds_of(self.page).enter_frame(await _element_of(reading, part)):
                function = f"(_, options) => ({_READ_DOCUMENT})(options)"
                part["parts"] = await self._read(
                    handles.hold(world), function, part["paper"], content
                )
            content.unread_frames -= 1

    async def _mask(self, reading: IsolatedHandle, part: dict[str, Any]) -> None:
        if not (text := "".join(texts_in(part["parts"])).strip()):
            return
        private = part["mark"]
        if private == "unknown":  # if the page does not answer here either, it stays private
            with suppress(Error), Handles() as handles:
                element = handles.hold(await _element_of(reading, part))
                is_private = script("browser/js/lib/private.js", "isPrivate")
                private = await page_world.evaluate(element, is_private)
        if private or (self.private and self.private.in_field(text)):
            part["parts"] = [MASK]


async def _element_of(reading: IsolatedHandle, part: dict[str, Any]) -> IsolatedHandle:
    return await reading.evaluate_handle("(reading, at) => reading.elements[at]", part["element"])


def elements_in(parts: list[Part]) -> Iterator[dict[str, Any]]:
    for part in parts:
        if isinstance(part, dict):
            yield part
            yield from elements_in(part["parts"])


def texts_in(parts: list[Part]) -> Iterator[str]:
    for part in parts:
        if isinstance(part, dict):
            yield from texts_in(part["parts"])
        elif isinstance(part, str):
            yield part
