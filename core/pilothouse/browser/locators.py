"""Turns the key that a snapshot gave an element into a Playwright locator, and the reverse."""

import asyncio
import secrets

from playwright.async_api import ElementHandle, Error, Frame, Locator, Page, Playwright

from pilothouse.browser.playwright_internals import LocatorWrapper
from pilothouse.browser.scripts import script

_ENGINE = "pilothouse"
_USABLE_ENGINE = "pilothouse-usable"


class _TopLocator(LocatorWrapper):
    """Keeps the key of an element of the top frame, so that a script needs no lookup first."""

    def __init__(self, page: Page, key: str) -> None:
        super().__init__(page.locator(f"{_ENGINE}={key}"))
        self.key = key


def locate(page: Page, key: str, frames: list[str], start: Frame | None = None) -> Locator:
    """Returns a locator for a key. `frames` are the keys of its iframes, the outermost first.

    The first of those lies in `start`, or else in the page's own document.
    """
    if not frames:
        return locate_in(start or page.main_frame, key)
    return locate(page, frames[-1], frames[:-1], start).content_frame.locator(f"{_ENGINE}={key}")


def locate_in(frame: Frame, key: str) -> Locator:
    """Returns a locator for a key of this frame's document."""
    return frame.locator(f"{_ENGINE}={key}") if frame.parent_frame else _TopLocator(frame.page, key)


async def frame_and_key(element: Locator | ElementHandle) -> tuple[Frame, str]:
    """Returns an element's frame, and a key by which a script there can find it once."""
    if isinstance(element, _TopLocator):
        return element.page.main_frame, element.key
    if isinstance(element, ElementHandle):
        if not (frame := await element.owner_frame()):
            raise Error("The element is not attached to the page.")
        return frame, await assign_temporary_key(element)
    if not element.page.frames[1:]:
        return element.page.main_frame, await assign_temporary_key(element)
    if not (handles := await element.element_handles()):
        raise Error("The element is not attached to the page.")
    try:
        return await frame_and_key(handles[0])
    finally:
        await asyncio.gather(*(each.dispose() for each in handles))


async def assign_temporary_key(element: Locator | ElementHandle) -> str:
    """Gives an element a key by which the next reading of its document can find it."""
    key = secrets.token_hex(8)
    if isinstance(element, Locator):
        await element.locator(f"{_ENGINE}=+{key}").count()
    else:
        await element.query_selector(f"{_ENGINE}=+{key}")
    return key


def usable(locator: Locator) -> Locator:
    """Returns a locator for those matches that a person could see and use."""
    return locator.locator(f"{_USABLE_ENGINE}=only")


async def register_engine(playwright: Playwright) -> None:
    """Registers the selector engines for keys and for `usable`. Call it before any page opens."""
    source = script("browser/js/key-engine.js")
    await playwright.selectors.register(_ENGINE, source, content_script=True)
    source = script("browser/js/usable-engine.js")
    await playwright.selectors.register(_USABLE_ENGINE, source, content_script=True)
