"""Runs the snapshot reader in each document of a page, in a world that the page cannot change."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypedDict, TypeVar

from playwright.async_api import Error, Frame, Page

from pilothouse.base.gc_tuning import postpone_gc
from pilothouse.browser import errors
from pilothouse.browser.isolated_world import IsolatedHandle, worlds_of
from pilothouse.browser.scripts import call_script
from pilothouse.browser.snapshot.node import CONTROLS
from pilothouse.browser.snapshot.unexposed import Unexposed
from pilothouse.redaction import MASK

# Depth, role, name, text, key, and the rest of a node's fields by name.
Row = tuple[int, str, str, str, str | None, dict[str, Any]]
Enter = Callable[[], Awaitable[IsolatedHandle | None]]
Result = TypeVar("Result")
_READ = "(reader, how) => reader.read(how)"
_MOST_REPEATS = 4  # a custom element's state may never stop changing
_LARGE_CHARACTERS, _BUILDING_SECONDS = 100_000, 0.3
_NEW_READER = call_script(
    "browser/snapshot/js/reader.js", json.dumps(MASK), json.dumps(sorted(CONTROLS))
)
# A document keeps its one reader, so that keys last. Only our isolated world has this global.
_READER = f"() => globalThis[Symbol.for('reader')] ??= {_NEW_READER}"


class Reading(TypedDict):
    """Holds what the reader returns for one document."""

    rows: list[Row]
    whole: bool
    goes_on: bool  # only its beginning was read
    unsure: bool  # it has elements that Chromium must be asked about
    hidden_characters: int


@dataclass
class FrameSlot:
    """Keeps the reader of the page or of one frame, as one document follows another there."""

    document: IsolatedHandle | None = None
    frames: dict[str, "FrameSlot"] = field(default_factory=dict)  # by the key of the iframe
    frame: Frame | None = None  # once it has been looked for
    goes_on: bool = False  # the agent was shown only the beginning of the document
    _unexposed: Unexposed | None = None
    _is_small: bool = True  # so that a reading of its changes covers all of it

    async def call(self, enter: Enter, method: str, options: Any) -> Any:
        """Calls the current document's reader, and `enter` for a reader if that document is new.

        If there is no document, it returns None and `document` is None.
        """
        function = f"(it, how) => it.{method}(how)"
        return await self._use(enter, lambda each: each.reader.evaluate(function, options))

    async def read(self, enter: Enter, options: dict[str, Any]) -> Reading | None:
        """Works as `call` does, for a reading."""
        return await self._use(enter, partial(self._read, options))

    async def _use(
        self, enter: Enter, job: Callable[[Unexposed], Awaitable[Result]]
    ) -> Result | None:
        while True:
            known = self.document
            try:
                if not known:
                    reader = await enter()
                    self._unexposed = await Unexposed.start(reader) if reader else None
                    self.document, self._is_small, self.goes_on = reader, True, False
                return await job(self._unexposed) if self._unexposed else None
            except Error as error:
                self.document = None
                if not (known or errors.is_navigation(error)):
                    raise

    async def _read(self, options: dict[str, Any], unexposed: Unexposed) -> Reading:
        """Reads a document, and again if Chromium knows of more than the reader could see."""

        async def read(*, again: bool) -> Reading:
            how = options | {"again": again}
            text = await unexposed.reader.evaluate(_READ, how)
            if len(text) > _LARGE_CHARACTERS:
                postpone_gc(_BUILDING_SECONDS)
            reading: Reading = json.loads(text)
            return reading

        # The search for closed roots costs in proportion to the page, so a part does without.
        if "keys" in options or ("changes" in options and not self._is_small):
            reading, found = await read(again=False), False
        else:
            reading, found = await asyncio.gather(read(again=False), unexposed.find_closed_roots())
        if found:
            reading = await read(again=True)
        for _ in range(_MOST_REPEATS):
            if not (reading["unsure"] and await unexposed.explain()):
                break
            reading = await read(again=True)
        if "changes" in options:
            self._is_small = reading["whole"]
        if options.get("shown") and not options.get("preview"):
            self.goes_on = reading["goes_on"] or (self.goes_on and not reading["whole"])
        return reading


def top_slot(page: Page) -> FrameSlot:
    """Returns the slot of the page's own document, which is kept on the page."""
    slot: FrameSlot = vars(page).setdefault("pilothouse_reader", FrameSlot())
    return slot


async def enter_top(page: Page) -> IsolatedHandle:
    """Returns the reader of the page's own document."""
    return await (await worlds_of(page).enter_top()).evaluate_handle(_READER)


async def enter_frame(page: Page, parent: IsolatedHandle, key: str) -> IsolatedHandle | None:
    """Returns the reader of the frame with this key, or None if that has no document yet."""
    owner = await parent.find_handle("(reader, key) => reader.frame(key)", key)
    world = owner and await worlds_of(page).enter_frame(owner)
    return world and await world.evaluate_handle(_READER)
