"""Turns the key that a snapshot gave an element into a Playwright locator, and the reverse."""

import json
import secrets
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from playwright.async_api import Error, JSHandle, Locator, Page, Playwright

from pilothouse.browser.playwright_internals import LocatorWrapper
from pilothouse.browser.scripts import call_script, script

_ENGINE = "pilothouse"
_NOT_FOUND = "pilothouse: no element has that key"

Result = TypeVar("Result")


class _TopLocator(LocatorWrapper):
    """Runs a script on an element of the top frame in one round trip.

    Playwright takes seven, and 50 ms more on a new page, since it first loads its own scripts
    there.
    """

    def __init__(self, page: Page, key: str) -> None:
        super().__init__(page.locator(f"{_ENGINE}={key}"))
        self._key = key

    async def evaluate(self, expression: str, arg: Any = None, **options: Any) -> Any:
        return await self._run(self.page.evaluate, super().evaluate, expression, arg, options)

    async def evaluate_handle(self, expression: str, arg: Any = None, **options: Any) -> JSHandle:
        through_playwright = super().evaluate_handle
        return await self._run(
            self.page.evaluate_handle, through_playwright, expression, arg, options
        )

    async def _run(
        self,
        direct: Callable[..., Awaitable[Result]],
        through_playwright: Callable[..., Awaitable[Result]],
        function: str,
        arg: Any,
        options: dict[str, Any],
    ) -> Result:
        source = call_script("browser/js/run-on-key.js", f"({function})", json.dumps(_NOT_FOUND))
        try:
            return await direct(source, [self._key, arg])
        except Error as error:
            if _NOT_FOUND not in error.message:
                raise
        return await through_playwright(
            function, arg, **options
        )  # the page's scripts can be in the way


def locate(page: Page, key: str, frames: list[str]) -> Locator:
    """Returns a locator for a key. `frames` are the keys of its iframes, the outermost first."""
    if not frames:
        return _TopLocator(page, key)
    return locate(page, frames[-1], frames[:-1]).content_frame.locator(f"{_ENGINE}={key}")


async def assign_temporary_key(element: Locator) -> str:
    """Gives an element a key by which the next reading of its document can find it."""
    key = secrets.token_hex(8)
    await element.locator(f"{_ENGINE}=+{key}").count()
    return key


async def register_engine(playwright: Playwright) -> None:
    """Registers the selector engine for keys. Call it before any page opens."""
    source = script("browser/js/key-engine.js")
    await playwright.selectors.register(_ENGINE, source, content_script=True)
