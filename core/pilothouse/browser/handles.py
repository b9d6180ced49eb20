"""Releases handles to a page's objects.

Playwright keeps each one until it is disposed of, in the hub and in the driver, even after its
document has gone. Until then the page cannot free the object either.
"""

from contextlib import suppress
from typing import Self, TypeVar

import anyio
from playwright.async_api import Error, JSHandle

from pilothouse.base.concurrency import spawn
from pilothouse.browser.isolated_world import IsolatedHandle

_RELEASE_SECONDS = 10

Handle = TypeVar("Handle", bound=JSHandle | IsolatedHandle)


class Handles:
    """Collects handles, and releases them in the background at the end of its `with` block."""

    def __init__(self) -> None:
        self._held: list[JSHandle | IsolatedHandle] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._held:
            spawn(self._release())

    def hold(self, handle: Handle) -> Handle:
        self._held.append(handle)
        return handle

    async def _release(self) -> None:
        with anyio.move_on_after(_RELEASE_SECONDS):
            while self._held:
                with suppress(Error):
                    await self._held.pop().dispose()
