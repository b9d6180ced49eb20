"""From the key that a snapshot gave an element to Playwright's locator for it, and back."""

import json
import secrets
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from playwright.async_api import Error, JSHandle, Locator, Page, Playwright

from pilothouse.browser.playwright_internals import LocatorWrapper
from pilothouse.browser.scripts import call_script, script

_ENGINE = "pilothouse"
_UNANSWERED = "pilothouse: no element has that key"

Result = TypeVar("Result")


class _TopLocator(LocatorWrapper):
    """Runs a script on its element in one trip. Playwright takes seven, and 50 ms more on a new
    page, since it first loads its own scripts there."""

    def __init__(self, page: Page, key: str) -> None:
        super().__init__(page.locator(f"{_ENGINE}={key}"))
        self._key = key

    async def evaluate(self, expression: str, arg: Any = None, **how: Any) -> Any:
        return await self._run(self.page.evaluate, super().evaluate, expression, arg, how)

    async def evaluate_handle(self, expression: str, arg: Any = None, **how: Any) -> JSHandle:
        patiently = super().evaluate_handle
        return await self._run(self.page.evaluate_handle, patiently, expression, arg, how)

    async def _run(
        self,
        at_once: Callable[..., Awaitable[Result]],
        patiently: Callable[..., Awaitable[Result]],
        function: str,
        arg: Any,
        how: dict[str, Any],
    ) -> Result:
        source = call_script("browser/js/run-on-key.js", f"({function})", json.dumps(_UNANSWERED))
        try:
            return await at_once(source, [self._key, arg])
        except Error as error:
            if _UNANSWERED not in error.message:
                raise
        return await patiently(function, arg, **how)  # the page's scripts can be in the way


def locate(page: Page, key: str, frames: list[str]) -> Locator:
    """`frames` are the keys of the iframes around it, the outermost first."""
    if not frames:
        return _TopLocator(page, key)
    return locate(page, frames[-1], frames[:-1]).content_frame.locator(f"{_ENGINE}={key}")


async def lend_key(element: Locator) -> str:
    """A key by which the next reading of its document can find the element."""
    key = secrets.token_hex(8)
    await element.locator(f"{_ENGINE}=+{key}").count()
    return key


async def register_engine(playwright: Playwright) -> None:
    source = script("browser/js/key-engine.js")
    await playwright.selectors.register(_ENGINE, source, content_script=True)
