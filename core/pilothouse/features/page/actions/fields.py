"""Checks whether a form field holds what was typed into it."""

from playwright.async_api import ElementHandle

from pilothouse.browser.fields import FormField, field_from
from pilothouse.browser.scripts import script
from pilothouse.features.page.actions.controls import FIELD_STATE, Control
from pilothouse.features.page.actions.input_masks import (
    is_reformatted,
    strip_formatting,
    strip_invisible,
)
from pilothouse.pipeline.step_context import StepContext


async def read_back(control: Control) -> FormField | None:
    """Reads a field once the page has reacted. Returns None if the field has gone."""
    found = await control.read_back(FIELD_STATE)
    if not found:
        return None
    if found["mark_is_known"]:
        del found["mark_is_known"]
        return FormField(**found)
    return await field_from(found, await control.element())


async def focused_element(ctx: StepContext) -> ElementHandle:
    """Finds the focused element in whichever frame it is, or the body if there is none."""
    frame = ctx.page.main_frame
    while True:
        element = ctx.handles.hold(
            await frame.evaluate_handle(script("features/page/js/focused.js"))
        ).as_element()
        assert element
        if (inner := await element.content_frame()) is None:
            return element
        frame = inner


def holds(field: FormField, text: str) -> bool:
    """Says whether the field has the text, apart from what an input mask does to it."""
    if field.value.replace("\r\n", "\n") == text.replace("\r\n", "\n"):
        return True
    if field.type == "password":
        return False
    if field.type == "editor":  # whose text is read as drawn, perhaps in capitals
        return (
            strip_invisible(field.value).casefold().split()
            == strip_invisible(text).casefold().split()
        )
    return any(is_reformatted(text, field.value.removesuffix(end)) for end in {"", field.suggested})


def appended(before: FormField, after: FormField, text: str) -> bool:
    """Says whether the text went in at the end. A mask may move or replace its own marks."""
    if after.in_parts:
        # Parts typed in the wrong order end up in the year.
        year = after.value.partition("-")[0]
        in_order = after.type == "time" or (len(year) == 4 and year in text)
        return not text or (after.value not in ("", before.value) and in_order)
    kept = before.value
    bare = kept if after.type in ("password", "editor") else strip_formatting(kept)
    return holds(after, kept + text) or (after.value != before.value and holds(after, bare + text))


def gained(before: FormField, after: FormField, text: str) -> bool:
    """Says whether the text went in, wherever the caret was and whatever was selected."""
    if holds(after, text) or appended(before, after, text):
        return True
    if not before.value and after.type != "editor":
        return False
    return after.value != before.value and strip_formatting(text) in strip_formatting(after.value)
