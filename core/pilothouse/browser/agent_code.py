"""Finds the documents in which an agent's code has run, and loads clean copies of them."""

import asyncio
from contextlib import suppress
from typing import Any

import anyio
from playwright.async_api import Error

from pilothouse.base.origins import origin_of, scheme_of
from pilothouse.browser import page_world
from pilothouse.browser.scripts import script
from pilothouse.browser.session_browser import SessionBrowser
from pilothouse.browser.tab import Tab

_FIELDS_SECONDS = 4  # for an app to draw its form again
_POLL_SECONDS = 0.15

_FieldContents = list[dict[str, Any]]


def tabs_with_code(browser: SessionBrowser, tab: Tab) -> list[Tab]:
    """Lists the tabs that hold an agent's code which could read what is typed in `tab`."""
    reachable = [each for each in browser.tabs if each.can_script(tab)]
    return [each for each in reachable if each.code_ran or keeps_code_after_reload(browser, each)]


def keeps_code_after_reload(browser: SessionBrowser, tab: Tab) -> bool:
    """Says whether a reload would only run the agent's code again."""
    return bool(browser.options.extension) or scheme_of(tab.page.url) in ("data", "blob")


async def reload_clean(tabs: list[Tab]) -> int:
    """Reloads the tabs with what their fields hold. Returns how many fields lost their content."""
    kept = [await _read_fields(tab) for tab in tabs]
    await asyncio.gather(*map(_reload, tabs))
    return sum(await asyncio.gather(*map(_restore_fields, tabs, kept)))


def _frames(tab: Tab) -> dict[tuple[str, int], Any]:
    """Returns the loaded frames, by origin and their number among the frames of that origin."""
    found: dict[tuple[str, int], Any] = {}
    for frame in (each for each in tab.page.frames if each.url):
        origin = origin_of(frame.url)
        found[origin, sum(known == origin for known, _ in found)] = frame
    return found


async def _read_fields(tab: Tab) -> dict[tuple[str, int], _FieldContents]:
    await tab.answer_dialog(accept=False)
    kept = {}
    for key, frame in _frames(tab).items():
        with suppress(Error):
            kept[key] = await page_world.evaluate(frame, script("browser/js/keep-fields.js"))
    return kept


async def _reload(tab: Tab) -> None:
    tab.leaving = tab.drops_unsaved = True
    try:
        await tab.reload(wait_until="domcontentloaded")
    finally:
        tab.leaving = False


async def _restore_fields(tab: Tab, kept: dict[tuple[str, int], _FieldContents]) -> int:
    """Fills the fields again, and returns how many did not take their content.

    It goes on until all is in place twice in a row, because an app may empty a form as it starts.
    """
    remaining, settled = dict(kept), 0
    with anyio.move_on_after(_FIELDS_SECONDS):
        while settled < 2:
            await anyio.sleep(_POLL_SECONDS)
            for key, frame in _frames(tab).items():
                with suppress(Error):
                    if kept.get(key):
                        remaining[key] = await page_world.evaluate(
                            frame, script("browser/js/keep-fields.js"), kept[key]
                        )
            done = not any(
                each["content"] or each["focused"] for f in remaining.values() for each in f
            )
            settled = settled + 1 if done else 0
    return sum(bool(each["content"]) for fields in remaining.values() for each in fields)
