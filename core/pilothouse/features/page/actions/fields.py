"""Checks whether an input or a textarea holds what was typed into it."""

from contextlib import suppress

from playwright.async_api import Frame, Locator

from pilothouse.browser import isolated_world
from pilothouse.browser.fields import FormField, field_from
from pilothouse.browser.isolated_world import IsolatedHandle
from pilothouse.browser.scripts import script
from pilothouse.features.page.actions.controls import Control
from pilothouse.features.page.actions.input_masks import is_reformatted, strip_formatting
from pilothouse.pipeline.step_context import StepContext

_FIELD_STATE = script("browser/js/field.js", "fieldState")


async def read_back(control: Control) -> FormField | None:
    """Reads a field once the page has reacted. Returns None if the field has gone."""
    found = await control.read_back(_FIELD_STATE)
    if not found:
        return None
    if found["mark_is_known"]:
        del found["mark_is_known"]
        return FormField(**found)
    return await field_from(found, await control.element())


async def focused_element(ctx: StepContext) -> IsolatedHandle:
    """Finds the focused element in whichever frame it is, or the body if there is none."""
    frame: Frame | None = ctx.page.main_frame
    while frame:
        element = ctx.handles.hold(
            await isolated_world.evaluate_handle(frame, script("features/page/js/focused.js"))
        )
        frame = await frame_shown_by(ctx, element) if frame.child_frames else None
    return element


async def frame_shown_by(ctx: StepContext, element: IsolatedHandle | Locator) -> Frame | None:
    """Returns the frame that an element shows, if it shows one."""
    if not await isolated_world.evaluate(element, "it => 'contentWindow' in it"):
        return None
    locator = await element.locator() if isinstance(element, IsolatedHandle) else element
    handle = ctx.handles.hold(await locator.element_handle())
    return await handle.content_frame()


def holds(field: FormField, text: str) -> bool:
    """Says whether the field has the text, apart from what an input mask does to it."""
    if field.value.replace("\r\n", "\n") == text.replace("\r\n", "\n"):
        return True
    if field.type == "password":
        return False
    if field.type == "email" and not text.isascii():  # the browser gives the domain in Punycode
        name, _, domain = text.strip().rpartition("@")
        with suppress(UnicodeError):
            if field.value == f"{name}@{domain.encode('idna').decode()}":
                return True
    if field.type == "number":
        with suppress(ValueError):
            return float(field.value) == float(text)
    return any(is_reformatted(text, field.value.removesuffix(end)) for end in {"", field.suggested})


def appended(before: FormField, after: FormField, text: str) -> bool:
    """Says whether the text went in at the end. A mask may move or replace its own marks."""
    if after.in_parts:
        # Parts typed in the wrong order end up in the year.
        year = after.value.partition("-")[0]
        in_order = after.type == "time" or (len(year) == 4 and year in text)
        return not text or (after.value not in ("", before.value) and in_order)
    kept = before.value
    bare = kept if after.type == "password" else strip_formatting(kept)
    return holds(after, kept + text) or (after.value != before.value and holds(after, bare + text))


def gained(before: FormField, after: FormField, text: str) -> bool:
    """Says whether the text went in, wherever the caret was and whatever was selected."""
    if holds(after, text) or appended(before, after, text):
        return True
    if not before.value:
        return False
    return after.value != before.value and strip_formatting(text) in strip_formatting(after.value)
