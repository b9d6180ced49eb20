"""Runs the snapshot reader in each document of a page, in a world that the page cannot change."""

import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

from playwright.async_api import Error, Page

from pilothouse.browser import errors
from pilothouse.browser.isolated_world import IsolatedHandle, worlds_of
from pilothouse.browser.scripts import call_script
from pilothouse.browser.snapshot.node import CONTROLS
from pilothouse.redaction import MASK

# Depth, role, name, text, key, and the rest of a node's fields by name.
Row = tuple[int, str, str, str, str | None, dict[str, Any]]
_NEW_READER = call_script(
    "browser/snapshot/js/reader.js", json.dumps(MASK), json.dumps(sorted(CONTROLS))
)
# A document keeps its one reader, so that keys last. Only our isolated world has this global.
_READER = f"() => globalThis[Symbol.for('reader')] ??= {_NEW_READER}"


@dataclass
class FrameSlot:
    """Keeps the reader of the page or of one frame, as one document follows another there."""

    document: IsolatedHandle | None = None
    frames: dict[str, "FrameSlot"] = field(default_factory=dict)  # by the key of the iframe

    async def call(
        self, enter: Callable[[], Awaitable[IsolatedHandle | None]], method: str, options: Any
    ) -> Any:
        """Calls the current document's reader, and `enter` for a reader if that document is new.

        If there is no document, it returns None and `document` is None.
        """
        while True:
            known = self.document
            try:
                self.document = known or await enter()
                if self.document is None:
                    return None
                return await self.document.evaluate(f"(it, how) => it.{method}(how)", options)
            except Error as error:
                self.document = None
                if not (known or errors.is_navigation(error)):
                    raise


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
