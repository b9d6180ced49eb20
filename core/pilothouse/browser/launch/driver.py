"""Runs Playwright's driver process, through which every browser is reached."""

from collections.abc import Callable

import anyio
from playwright.async_api import Playwright, async_playwright

from pilothouse.browser.locators import register_engine
from pilothouse.browser.playwright_internals import on_driver_exit

_STOP_SECONDS = 5


class Driver:
    """Starts the driver when it is first needed, and again if it has died."""

    def __init__(self, on_death: Callable[[], None]) -> None:
        self._on_death = on_death
        self._playwright: Playwright | None = None
        self._starting = anyio.Lock()

    async def running(self) -> Playwright:
        async with self._starting:
            if self._playwright is None:
                self._playwright = await async_playwright().start()
                on_driver_exit(self._playwright, self._on_exit)
                await register_engine(self._playwright)
            return self._playwright

    async def stop(self) -> None:
        if self._playwright:
            with anyio.move_on_after(_STOP_SECONDS):
                await self._playwright.stop()

    def _on_exit(self) -> None:
        self._playwright = None
        self._on_death()
