"""Moves an agent's mouse in one page, and keeps track of where it is."""

from collections.abc import Callable
from typing import Any

from playwright.async_api import Page


class TrackedMouse:
    """Wraps Playwright's mouse, and tells its listeners of each move, press and release.

    They are told first, because input that opens a dialog or is held does not return.
    """

    def __init__(self, page: Page) -> None:
        self.point: tuple[float, float] | None = None  # in the viewport, if it is known
        self.is_down = False
        self.listeners: list[Callable[[], None]] = []
        self._mouse = page.mouse

    async def move(self, x: float, y: float, steps: int | None = None) -> None:
        self._note((x, y), self.is_down)
        await self._mouse.move(x, y, steps=steps)

    async def down(self, **options: Any) -> None:
        self._note(self.point, True)
        await self._mouse.down(**options)

    async def up(self, **options: Any) -> None:
        self._note(self.point, False)
        await self._mouse.up(**options)

    async def click(self, x: float, y: float, **options: Any) -> None:
        self._note((x, y), True)
        self._note((x, y), False)
        await self._mouse.click(x, y, **options)

    def forget(self) -> None:
        """Notes that something else may have moved the mouse, such as a person."""
        self._note(None, False)

    def _note(self, point: tuple[float, float] | None, is_down: bool) -> None:
        self.point, self.is_down = point, is_down
        for listener in self.listeners:
            listener()
