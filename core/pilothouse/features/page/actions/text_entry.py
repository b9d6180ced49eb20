"""Handles text that did not stay in its field: finds where it went, or restores the field."""

import re
from contextlib import suppress

from playwright.async_api import Error

from pilothouse.base.failures import Failure
from pilothouse.browser.fields import FormField, read_field
from pilothouse.browser.scripts import script
from pilothouse.features.page.actions.controls import Control
from pilothouse.features.page.actions.input_masks import strip_formatting
from pilothouse.pipeline.verbs.outcome import ActionHadNoEffect

UNREAD = " The page then took the control away, so it could not be read back."


async def taken_elsewhere(control: Control, after: FormField, text: str) -> str:
    """Says where the page put text that rightly left its field. Returns "" if it was lost."""
    spread, wanted = strip_formatting(after.value), strip_formatting(text)
    for box in await control.evaluate(script("features/page/js/next-boxes.js")):
        spread += strip_formatting(box)
        if wanted and spread == wanted:
            return " The page spread it over the next boxes."
    *tags, rest = map(strip_formatting, re.split(r"[,;]|(?<=\S) $", text))
    if any(tags) and strip_formatting(after.value) == rest:
        shown = set(
            map(
                strip_formatting, await control.evaluate(script("features/page/js/texts-beside.js"))
            )
        )
        if shown.issuperset(filter(None, tags)):
            return " The page moved it out of the field, and shows it beside it."
    return ""


def focus_lost_note(after: FormField) -> str:
    """Returns a warning if the field lost the focus, or else ""."""
    if after.focused:
        return ""
    return " The field lost the focus, so some keys may have gone elsewhere."


async def restore_and_fail(
    control: Control, before: FormField, after: FormField, caveat: str = ""
) -> Failure:
    """Puts a field's earlier content back, and returns the failure for the caller to raise."""
    problem = f"The text did not stay: the page made it {after.shown!r}."
    if (after.value, after.markup) != (before.value, before.markup):
        with suppress(Error):
            if "<" in before.markup:
                await control.evaluate(script("features/page/js/restore-markup.js"), before.markup)
            else:
                await (await (await control.element()).locator()).fill(before.value, timeout=1000)
        with suppress(Error):
            after = await read_field(await control.element())
    state = "It is as it was before."
    if after.value != before.value:
        state = f"It could not be put back, and holds {after.shown!r}."
    elif "<" in before.markup and after.markup != before.markup:
        state = "Its text is as it was before, but its formatting may not be."
    return ActionHadNoEffect(f"{problem} {state}{caveat}")
