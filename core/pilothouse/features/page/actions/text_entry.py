"""Says what became of text that is not in its field afterwards."""

import re

from pilothouse.browser.fields import FormField
from pilothouse.browser.scripts import script
from pilothouse.features.page.actions.controls import Control
from pilothouse.features.page.actions.input_masks import strip_formatting

UNREAD = " The page then took the control away, so it could not be read back."


async def taken_elsewhere(
    control: Control, after: FormField, text: str, *, was_left: bool = False
) -> str:
    """Says where the page put text that rightly left its field. Returns "" if it was lost.

    Leaving a field ends a tag, as a comma does.
    """
    spread, wanted = strip_formatting(after.value), strip_formatting(text)
    for box in await control.evaluate(script("features/page/js/next-boxes.js")):
        spread += strip_formatting(box)
        if wanted and spread == wanted:
            return " The page spread it over the next boxes."
    *tags, rest = map(
        strip_formatting, re.split(r"[,;]|(?<=\S) $", f"{text}," if was_left else text)
    )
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


def lost_text_note(before: FormField, text: str) -> str:
    """Quotes the text that a failed entry has overwritten, so that it can be entered again."""
    return f" Before, it held {text!r}." if text.strip() and not before.private else ""
