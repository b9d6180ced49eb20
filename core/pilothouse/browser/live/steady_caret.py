"""Keeps a page's caret lit while somebody watches, since each blink would cost a picture.

It sets `caret-animation: manual`. Chromium's inspector could do so with a style sheet, but
`CSS.enable` makes the page request its own style sheets again.
"""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from playwright.async_api import Error, Frame, Page

from pilothouse.base.concurrency import spawn
from pilothouse.base.failures import Failure
from pilothouse.browser import isolated_world
from pilothouse.browser.scripts import script

_HOLD = script("browser/live/js/steady-caret.js", "holdCaret")
_RELEASE = script("browser/live/js/steady-caret.js", "releaseCaret")


@contextmanager
def steady_caret(page: Page) -> Iterator[None]:
    """Stops the blinking in all of the page's frames, for the length of the block."""
    key = f"caret-{secrets.token_hex(4)}"

    async def run(function: str, frame: Frame) -> None:
        with suppress(Error, Failure):  # the document has gone
            await isolated_world.evaluate(frame, function, key)

    def hold(frame: Frame) -> None:
        spawn(run(_HOLD, frame))

    page.on("framenavigated", hold)
    for frame in page.frames:
        hold(frame)
    try:
        yield
    finally:
        page.remove_listener("framenavigated", hold)
        for frame in page.frames:
            spawn(run(_RELEASE, frame))
