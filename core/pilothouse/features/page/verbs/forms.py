"""Declares the verbs that put text in a field. Each reads it back once the page has reacted."""

import re
from dataclasses import replace

from playwright.async_api import Error, Locator

from pilothouse.base.effects import Effect
from pilothouse.base.failures import REFRESH_REFS, upstream_error
from pilothouse.browser import errors, isolated_world
from pilothouse.browser.fields import FormField, read_field
from pilothouse.browser.scripts import script
from pilothouse.features.healing.intent_verb import intent_verb
from pilothouse.features.page.actions.controls import (
    Control,
    focus_control,
    scroll_and_resolve,
    take_focus,
)
from pilothouse.features.page.actions.fields import appended, holds, read_back
from pilothouse.features.page.actions.input_masks import strip_formatting
from pilothouse.features.page.actions.reaction import reacting
from pilothouse.features.page.actions.text_entry import (
    UNREAD,
    focus_lost_note,
    restore_and_fail,
    taken_elsewhere,
)
from pilothouse.pipeline.dialogs import accepting_alerts
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs import arg_types
from pilothouse.pipeline.verbs.outcome import Outcome
from pilothouse.pipeline.verbs.table import Flag, Operand, Sends, verb
from pilothouse.pipeline.verbs.targets import TARGET, name_of
from pilothouse.redaction import MASK

_NON_TEXT_TYPES = ("", "select", "checkbox", "radio", "file", "button", "submit", "reset", "image")
TYPED_TEXT = Operand("text", arg_types.TYPED, rest=True)
DELAY = Flag("--delay", "Pause between characters.", arg_types.number(0, 10_000, whole=True), "MS")


def note_typing(ctx: StepContext, field: FormField, text: str) -> None:
    """Decides whether typed text may be shown, and registers it for masking if it is secret."""
    is_code = field.takes_secret(text)
    ctx.step.typed_is_harmless = not (field.private or is_code)
    if is_code and not field.private:
        ctx.core.requests.journal_masks.add_code(ctx.authorization.agent, text)
    if field.private:
        ctx.session.private.add(text, field.names, typed_by_person=False)


async def _text_field(
    ctx: StepContext, target: str | Locator, text: str, *, replacing: bool = False
) -> tuple[Locator, FormField]:
    """Finds the field that will take the text, and reads its state. It fails for other elements."""
    locator = await scroll_and_resolve(ctx, target)
    field = await read_field(locator)
    ends_privacy = replacing and field.until_replaced
    note_typing(ctx, replace(field, private=False) if ends_privacy else field, text)
    if field.type in _NON_TEXT_TYPES:
        hint = {"select": " Use `select`.", "checkbox": " Use `check`.", "file": " Use `upload`."}
        raise upstream_error(
            f"{name_of(target)} takes no text.{hint.get(field.type, '')}", REFRESH_REFS
        )
    return locator, field


async def _check_length(locator: Locator, field: FormField, text: str, *, by_key: bool) -> None:
    """Raises if the text is longer than the field's `maxlength`.

    When typing key by key, an input mask may drop punctuation, and a row of one-character boxes may
    pass the focus along, so both are allowed for.
    """
    length = (
        len((strip_formatting(text) if by_key else text).encode("utf-16-le", "surrogatepass")) // 2
    )
    if field.type != "number" and 0 <= field.max_length < length:
        boxes = bool(
            await isolated_world.evaluate(locator, script("features/page/js/next-boxes.js"))
        )
        if not (boxes and by_key):
            hint = " For a row of boxes, use `type`." if boxes else ""
            raise upstream_error(
                f"Nothing was done: the field takes {field.max_length} characters at most.{hint}"
            )


@intent_verb(
    "fill",
    "Replace a field's text. It fails, and leaves the field as it was, if the text does not stay.",
    TYPED_TEXT,
    sends=Sends.TEXT,
    repeatable=True,
)
async def fill(ctx: StepContext, target: str | Locator, text: str) -> Outcome:
    locator, before = await _text_field(ctx, target, text, replacing=True)
    await _check_length(locator, before, text, by_key=False)
    control = await focus_control(ctx, locator)
    if not (selected := text and await control.select_text()):
        control = await take_focus(ctx, locator, name_of(target))
    outcome = Outcome({"filled": name_of(target)}, f"Filled {name_of(target)}.")
    async with reacting(ctx, outcome) as reaction:
        with accepting_alerts(ctx):
            if selected:
                with errors.answered_within(ctx.time_to_act()):
                    await ctx.page.keyboard.insert_text(text)
            else:
                await _fill_with_playwright(ctx, locator, before, text)
            reaction.changed = True
            if not (after := await read_back(control)):
                outcome.text += UNREAD
                return outcome
            reaction.awaited = True
            if holds(after, text):
                if before.until_replaced:
                    in_page = await (await control.element()).locator()
                    await in_page.evaluate(script("features/page/js/unmark-private.js"))
                reaction.changed = after.value != before.value
                if after.value != text and after.type != "editor":
                    outcome.text += f" The page formats it as {after.shown!r}."
            elif where := await taken_elsewhere(control, after, text):
                outcome.text += where
            else:
                raise await restore_and_fail(control, before, after)
    return outcome


async def _fill_with_playwright(
    ctx: StepContext, locator: Locator, before: FormField, text: str
) -> None:
    """Fills with Playwright, which waits for the field and handles dates, numbers and editors."""
    try:
        await locator.fill(text, timeout=ctx.time_to_act())
    except Error as error:
        if errors.is_malformed_value(error):
            await locator.fill(before.value)
            raise upstream_error(f"A {before.type} field does not take that text.") from None
        raise


@verb(
    "type",
    Effect.INTERACT,
    "Add text to a field, key by key.",
    TARGET,
    TYPED_TEXT,
    DELAY,
    sends=Sends.KEYS,
)
async def type_text(
    ctx: StepContext, target: str | Locator, text: str, delay: int | None = None
) -> Outcome:
    locator, before = await _text_field(ctx, target, text)
    # Enter and Tab may send or leave the field, so what comes before them is checked first.
    line = re.split(r"[\r\n\t]", text, maxsplit=1)[0]
    await _check_length(locator, before, before.value + line, by_key=True)
    control = await take_focus(ctx, locator, name_of(target))
    if not await locator.is_editable():
        raise upstream_error("Nothing was done: it is read-only.", REFRESH_REFS)
    await isolated_world.evaluate(locator, script("features/page/js/caret-to-end.js"))
    outcome = Outcome({"typed": MASK if before.private else text}, f"Typed into {name_of(target)}.")
    async with reacting(ctx, outcome) as reaction:
        reaction.changed = bool(text)
        with accepting_alerts(ctx):
            await ctx.page.keyboard.type(line, delay=delay or 0)
            outcome.text += await _check_typed(control, before, line)
        if rest := text.removeprefix(line):
            ctx.if_dialog = None if rest.strip() else outcome
            await ctx.page.keyboard.type(rest, delay=delay or 0)
            if rest.strip() and before.type in ("textarea", "editor") and "\t" not in rest:
                caveat = " If Enter sends this field, some lines have been sent."
                outcome.text += await _check_typed(control, before, text, caveat)
            else:
                await read_back(control)
                if rest.strip():
                    outcome.text += " What followed Enter or Tab was not checked."
    return outcome


async def _check_typed(control: Control, before: FormField, text: str, caveat: str = "") -> str:
    """Checks that typed text stayed in the field, and returns a note for the reply.

    If the text did not stay, it restores the field and raises.
    """
    if not (after := await read_back(control)):
        return UNREAD
    if appended(before, after, text):
        return f" It now holds {after.shown!r}." if after.in_parts else ""
    if where := await taken_elsewhere(control, after, before.value + text):
        return where
    hint = " Use `fill`, with a value in ISO form such as 2030-12-31." if before.in_parts else ""
    raise await restore_and_fail(control, before, after, focus_lost_note(after) + caveat + hint)


@verb("focus", Effect.INTERACT, "Give an element the keyboard focus.", TARGET, repeatable=True)
async def focus(ctx: StepContext, target: str | Locator) -> Outcome:
    await take_focus(ctx, await scroll_and_resolve(ctx, target), name_of(target))
    return Outcome({"focused": name_of(target)}, f"{name_of(target)} has the focus.")
