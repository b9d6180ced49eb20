"""Hides a private value that a page draws one character to an element, while an agent looks.

No mask could find it afterwards: a snapshot, HTML and a picture each part the characters in their
own way. It is put back for the next action, since the page may read it from those elements.
"""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress

import anyio
from playwright.async_api import Error, Frame

from pilothouse.browser import isolated_world
from pilothouse.browser.handles import Handles
from pilothouse.browser.isolated_world import IsolatedHandle
from pilothouse.browser.scripts import script
from pilothouse.browser.tab import Tab
from pilothouse.redaction import PrivateValues

_TIMEOUT_SECONDS = 10
_RESTORE_SECONDS = 2
_RUNS = script("browser/js/hide-runs.js")


@asynccontextmanager
async def hiding_spelled_values(tab: Tab | None, private: PrivateValues) -> AsyncIterator[None]:
    """Turns such values into dots in every frame of the tab, for the length of the block."""
    async with AsyncExitStack() as hidden:
        if tab and not tab.dialog and not tab.loading and any(each.by_person for each in private):
            with anyio.move_on_after(_TIMEOUT_SECONDS):
                for frame in (each for each in tab.page.frames if each.url):  # others never answer
                    with suppress(Error):  # the document may have gone
                        await _hide(frame, private, hidden)
        yield


async def _hide(frame: Frame, private: PrivateValues, hidden: AsyncExitStack) -> None:
    runs = hidden.enter_context(Handles()).hold(await isolated_world.evaluate_handle(frame, _RUNS))
    texts = await runs.evaluate("runs => runs.texts")
    if chosen := [index for index, text in enumerate(texts) if private.matches_alphanumerics(text)]:
        hidden.push_async_callback(_restore, runs)
        await runs.evaluate("(runs, chosen) => runs.hide(chosen)", chosen)


async def _restore(runs: IsolatedHandle) -> None:
    with anyio.move_on_after(_RESTORE_SECONDS, shield=True), suppress(Error):
        await runs.evaluate("runs => runs.restore()")
