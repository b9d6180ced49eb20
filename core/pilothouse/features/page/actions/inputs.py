"""Enters text into an input or a textarea, commits it, and checks that it stayed."""

from contextlib import suppress
from dataclasses import dataclass, replace

from playwright.async_api import Error, Locator

from pilothouse.base.failures import REFRESH_REFS, Failure, upstream_error
from pilothouse.browser import errors
from pilothouse.browser.fields import FormField
from pilothouse.browser.scripts import script
from pilothouse.features.page.actions import keys
from pilothouse.features.page.actions.controls import Control, focus_control, take_focus
from pilothouse.features.page.actions.fields import appended, gained, holds, read_back
from pilothouse.features.page.actions.input_masks import strip_formatting
from pilothouse.features.page.actions.text_entry import (
    UNREAD,
    focus_lost_note,
    lost_text_note,
    taken_elsewhere,
)
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs.outcome import ActionHadNoEffect

_LONGEST_TYPED = 200  # characters, for a second try by keys
_STILL_OPEN = " The field was not left, so the page may yet change it on Enter or Tab."
_USE_ENTER = " If only Enter confirms this field, `type` the text with a line break after it."
_FORMS = {
    "date": "2030-12-31",
    "datetime-local": "2030-12-31T23:59",
    "time": "23:59",
    "month": "2030-12",
    "week": "2030-W52",
    "color": "#336699",
    "number": "12.5",
}


def _script(name: str) -> str:
    return script("features/page/js/input-entry.js", name)


BEGIN_ENTRY = _script("beginEntry")


@dataclass(frozen=True)
class Commit:
    """Describes how a field was committed."""

    value: str  # just before
    left: bool  # the page has heard that the field lost the focus
    may_end: bool  # it was not left, because it seems to be an editor that would then close
    page_changed: bool  # since the text began to go in


async def prepare(ctx: StepContext, locator: Locator, name: str, *, replacing: bool) -> Control:
    """Focuses a field, and selects its text or puts the caret after it."""
    control = await focus_control(ctx, locator)
    if await control.evaluate(_script("prepare"), replacing):
        return control
    control = await take_focus(ctx, locator, name)
    with suppress(Error):  # some fields are read-only until a moment after they get the focus
        element = ctx.handles.hold(await locator.element_handle())
        await ctx.when_ready(element.wait_for_element_state, state="editable")
    if await control.evaluate(_script("prepare"), replacing):
        return control
    cause = "it is disabled" if await locator.is_disabled() else "it is read-only"
    raise upstream_error(f"Nothing was done: {cause}.", REFRESH_REFS)


async def commit(ctx: StepContext, control: Control) -> Commit | None:
    """Has the page hear that the entry is over, and keeps the focus in the field.

    Returns None if the field has gone.
    """
    tab, found = ctx.tab, None
    if not (tab.loading or tab.has_background_activity or tab.fetched_at > ctx.began):
        try:
            found = await control.evaluate(_script("commit"), True)
        except Error as error:
            if not errors.is_navigation(error):
                raise
    # Waiting and committing are apart, since the wait may be repeated for the page's requests.
    if not found and await control.read_back("() => true"):
        found = await control.evaluate(_script("commit"), False)
    return Commit(**found) if found else None


async def fill(
    ctx: StepContext, control: Control, before: FormField, text: str
) -> tuple[FormField | None, str]:
    """Replaces a prepared field's text. Returns the field, if it holds it, and a note."""
    requests = ctx.browser.logs.request_count
    if before.type in _FORMS or before.type == "range":
        text = await _normal_form(control, before, text)
    with errors.answered_within(ctx.time_left()):
        if _is_set_whole(before):
            await control.evaluate(_script("setValue"), text)
        elif text:
            await ctx.page.keyboard.insert_text(text)
        elif before.value:
            await keys.press(ctx, "Delete")
    done = await commit(ctx, control)
    after = await read_back(control)
    # A mask may take only keys. But a page that reacted may have used the text already.
    is_unused = done and not done.page_changed and ctx.browser.logs.request_count == requests
    is_ignored = after and is_unused and _was_ignored(before, after, text)
    if is_ignored and await control.evaluate(_script("prepare"), True):
        await keys.type_text(ctx, text)
        done, after = await commit(ctx, control), await read_back(control)
    went_in = bool(done and holds(replace(before, value=done.value), text))
    if went_in and (note := await _closed_note(control, before, done, after, text)):
        return None, note
    if not after:
        return None, UNREAD
    if holds(after, text):
        note = "" if after.value == text else f" The page formats it as {after.shown!r}."
        return after, note + _open_note(done)
    was_left = bool(done and done.left and went_in)
    if where := await taken_elsewhere(control, after, text, was_left=was_left):
        return None, where
    caveat = _left_note(before, after) if was_left else ""
    raise await _restore_and_fail(ctx, control, before, after, text, caveat)


async def check_typed(
    ctx: StepContext,
    control: Control,
    before: FormField,
    text: str,
    *,
    commits: bool,
    caveat: str = "",
) -> str:
    """Checks that typed text stayed at the end of a field, and returns a note for the reply."""
    done = await commit(ctx, control) if commits and not before.in_parts else None
    after = await read_back(control)
    went_in = bool(done and appended(before, replace(before, value=done.value), text))
    if went_in and (note := await _closed_note(control, before, done, after, before.value + text)):
        return note
    if not after:
        return UNREAD
    if appended(before, after, text):
        return f" It now holds {after.shown!r}." if after.in_parts else _open_note(done)
    was_left = bool(done and done.left and went_in)
    if where := await taken_elsewhere(control, after, before.value + text, was_left=was_left):
        return where
    caveat += _left_note(before, after) if was_left else focus_lost_note(after)
    if before.in_parts:
        caveat += f" Use `fill`, with a value in ISO form such as {_FORMS[before.type]}."
    raise await _restore_and_fail(ctx, control, before, after, before.value + text, caveat)


async def check_added(control: Control, before: FormField, text: str) -> str:
    """Checks that text went in at the caret, and returns a note. It leaves the field open."""
    if not (after := await read_back(control)):
        return UNREAD
    if gained(before, after, text):
        return ""
    if where := await taken_elsewhere(control, after, before.value + text):
        return where
    problem = f"The text did not stay: the field now holds {after.shown!r}."
    raise upstream_error(problem + focus_lost_note(after))


def _is_set_whole(field: FormField) -> bool:
    return field.in_parts or field.type in ("range", "color")


async def _normal_form(control: Control, field: FormField, text: str) -> str:
    """Returns a text as the browser writes it in such a field. It fails for another value."""
    text = text.strip()
    normal: str = await control.evaluate(_script("normalForm"), text)
    if field.type == "range" and not holds(replace(field, type="number", value=normal), text):
        raise upstream_error(f"Nothing was done: the nearest value that it takes is {normal}.")
    if text and not normal:
        raise upstream_error(
            f"A {field.type} field does not take that text. Write it as in {_FORMS[field.type]}."
        )
    return normal


def _was_ignored(before: FormField, after: FormField, text: str) -> bool:
    """Says whether none of an inserted text stayed, and typing it would be safe."""
    can_type = text.isprintable() and 0 < len(text) <= _LONGEST_TYPED and not _is_set_whole(before)
    is_ignored = strip_formatting(after.value) in ("", strip_formatting(before.value))
    return can_type and is_ignored and not holds(after, text)


def _open_note(done: Commit | None) -> str:
    return _STILL_OPEN if done and done.may_end else ""


def _left_note(before: FormField, after: FormField) -> str:
    is_discarded = after.value in ("", before.value)
    return " It changed when the field was left." + (_USE_ENTER if is_discarded else "")


async def _closed_note(
    control: Control, before: FormField, done: Commit | None, after: FormField | None, text: str
) -> str:
    """Returns a note if leaving the field has closed it. It raises if its `text` is lost."""
    if not (done and done.left and text) or (after and after.focused):
        return ""
    try:
        shown = await control.evaluate_original(_script("textInPlace"))
    except Error as error:
        if not errors.is_navigation(error):
            raise
        return ""
    if shown is None or (after and await control.evaluate("it => it.checkVisibility()")):
        return ""
    new, old, shown = map(strip_formatting, (text, before.value, shown))
    if new in shown and not (new in old and new != old and old in shown):
        return " The page then closed the field, and shows the text in its place."
    if old and old in shown:
        problem = "The page closed the field, and shows the earlier text again."
        raise ActionHadNoEffect(problem + _USE_ENTER)
    return UNREAD


async def _restore_and_fail(
    ctx: StepContext, control: Control, before: FormField, after: FormField, text: str, caveat: str
) -> Failure:
    """Puts a field's earlier text back where that is safe, and returns the failure to raise."""
    problem = f"The text did not stay: the page made it {after.shown!r}."
    if after.value != before.value:
        with suppress(Error):
            if _is_set_whole(before):
                await control.evaluate(_script("setValue"), before.value)
            elif (span := _own_span(before, after, text)) is not None:
                await control.evaluate(BEGIN_ENTRY)
                await control.evaluate(_script("replaceText"), [before.value, *span])
                await commit(ctx, control)
            after = await read_back(control) or after
    state = "It is as it was before."
    if after.value != before.value:
        state = f"It could not be put back, and holds {after.shown!r}."
        state += lost_text_note(before, before.value)
    return ActionHadNoEffect(f"{problem} {state}{caveat}")


def _own_span(before: FormField, after: FormField, text: str) -> tuple[int, ...] | None:
    """Returns the start and end of what a failed entry left in a field, or () for all of it.

    A textarea may be a window on a longer document. If it shows text that was never entered,
    replacing all of it would delete that, so None means that nothing may be replaced.
    """
    entered = iter(text.casefold())
    if before.type != "textarea" or all(each in entered for each in after.value.casefold()):
        return ()
    if not text or (start := after.value.find(text)) < 0:
        return None
    return code_units(after.value[:start]), code_units(after.value[: start + len(text)])


def code_units(text: str) -> int:
    """Returns a text's length as the browser counts it."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
