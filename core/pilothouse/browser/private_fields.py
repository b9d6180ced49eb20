"""Keeps a page's marks on private fields in line with the session's private values.

Snapshots, queries and pictures go by those marks. No private value is ever sent into a page.
"""

import asyncio
from collections.abc import Collection
from contextlib import suppress

import anyio
from playwright.async_api import Error, Frame, Locator

from pilothouse.browser import isolated_world, page_world
from pilothouse.browser.errors import answered_within
from pilothouse.browser.scripts import script
from pilothouse.browser.tab import Tab
from pilothouse.redaction import PrivateValues

_TIMEOUT_SECONDS = 1
_TIMEOUT_WITH_SECRETS = 10  # a busy page must not be read with its marks out of date
_UPDATE_MARKS = script("browser/js/private-fields.js")
_NAMES_AT = script("browser/js/private-fields.js", "namesAt")
_NAMES_OF = script("browser/js/lib/fields.js", "namesOf")


async def update_marks(tab: Tab, private: PrivateValues, released: Collection[str]) -> None:
    """Learns what marked fields hold, and marks each new element that holds a private value."""
    if tab.dialog or tab.loading:
        return

    async def update(frame: Frame) -> None:
        with suppress(Error, ValueError, TypeError, KeyError):  # a page can break our script
            await _update_frame(frame, private, list(released))

    # A frame that has not loaded yet never answers.
    with anyio.move_on_after(_TIMEOUT_WITH_SECRETS if private else _TIMEOUT_SECONDS):
        await asyncio.gather(*(update(each) for each in tab.page.frames if each.url))


async def holds_private(private: PrivateValues, field: Locator, content: str) -> bool:
    """Says whether a field holds a private value, though it may be too new to have its mark."""
    if not private.in_field(content):
        return False
    with suppress(Error), answered_within(1000):
        return private.in_field(content, await isolated_world.evaluate(field, _NAMES_OF))
    return True


async def _update_frame(frame: Frame, private: PrivateValues, released: list[str]) -> None:
    request = {"released": released, "recognised": [], "unmarked": bool(private)}
    found = await page_world.evaluate(frame, _UPDATE_MARKS, request)
    for value, names in found["private"]:
        if not private.in_field(value, names):
            private.add(str(value), map(str, names), typed_by_person=False)
    if matching := {index: value for index, value in found["others"] if private.in_field(value)}:
        all_names = await page_world.evaluate(frame, _NAMES_AT, list(matching))
        named = zip(matching.items(), all_names, strict=True)
        if recognised := [i for (i, value), names in named if private.in_field(value, names)]:
            await page_world.evaluate(frame, _UPDATE_MARKS, request | {"recognised": recognised})
