"""Declares the verbs that put text in a field. Each reads it back once the page has reacted."""

import re
from dataclasses import replace

from playwright.async_api import Locator

from pilothouse.base.effects import Effect
from pilothouse.base.failures import REFRESH_REFS, upstream_error
from pilothouse.browser import isolated_world, page_world
from pilothouse.browser.fields import FormField, read_field
from pilothouse.browser.scripts import script
from pilothouse.features.healing.intent_verb import intent_verb
from pilothouse.features.page.actions import inputs, keys
from pilothouse.features.page.actions.controls import (
    scroll_and_resolve,
    take_focus,
)
from pilothouse.features.page.actions.editors import Editor
from pilothouse.features.page.actions.fields import frame_shown_by, read_back
from pilothouse.features.page.actions.input_masks import strip_formatting
from pilothouse.features.page.actions.reaction import reacting
from pilothouse.pipeline.dialogs import accepting_alerts
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs import arg_types
from pilothouse.pipeline.verbs.outcome import Outcome
from pilothouse.pipeline.verbs.table import Flag, Operand, Sends, verb
from pilothouse.pipeline.verbs.targets import TARGET, name_of
from pilothouse.redaction import MASK
from pilothouse.redaction.secret_keys import is_secret_key

_NON_TEXT_TYPES = ("", "select", "checkbox", "radio", "file", "button", "submit", "reset", "image")
TYPED_TEXT = Operand("text", arg_types.TYPED, rest=True)
DELAY = Flag("--delay", "Pause between characters.", arg_types.number(0, 10_000, whole=True), "MS")


def note_typing(ctx: StepContext, field: FormField, text: str) -> None:
    """Decides whether typed text may be shown, and registers it for masking if it is secret."""
    is_code = field.takes_secret(text) or any(map(is_secret_key, field.names))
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
    if not field.type and (inner := await _inner_field(ctx, locator)):
        locator, field = inner, await read_field(inner)
    ends_privacy = replacing and field.until_replaced
    note_typing(ctx, replace(field, private=False) if ends_privacy else field, text)
    if field.type in _NON_TEXT_TYPES:
        hint = {"select": " Use `select`.", "checkbox": " Use `check`.", "file": " Use `upload`."}
        raise upstream_error(
            f"{name_of(target)} takes no text.{hint.get(field.type, '')}", REFRESH_REFS
        )
    return locator, field


async def _inner_field(ctx: StepContext, locator: Locator) -> Locator | None:
    """Finds the one field of a wrapper, of a frame or of the editor that draws an element."""
    path = "features/page/js/inner-field.js"
    outer = ctx.handles.hold(await isolated_world.evaluate_handle(locator))
    frame = await frame_shown_by(ctx, locator)
    if frame and await outer.evaluate(script(path, "inFrame")):
        found = await isolated_world.evaluate_handle(frame, script(path, "inDocument"))
        return await ctx.handles.hold(found).locator()
    inner = await outer.find_handle(script(path))
    return await ctx.handles.hold(inner).locator() if inner else None


async def _check_length(locator: Locator, field: FormField, text: str, *, by_key: bool) -> None:
    """Raises if the text is longer than the field's `maxlength`.

    When typing key by key, an input mask may drop punctuation, and a row of one-character boxes may
    pass the focus along, so both are allowed for.
    """
    length = inputs.code_units(strip_formatting(text) if by_key else text)
    if field.type != "number" and not field.is_helper and 0 <= field.max_length < length:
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
    name = name_of(target)
    if before.is_editor:
        control = await take_focus(ctx, locator, name)
        editor = await Editor.of(ctx, control, before)
    else:
        control = await inputs.prepare(ctx, locator, name, replacing=True)
    outcome = Outcome({"filled": name}, f"Filled {name}.")
    async with reacting(ctx, outcome) as reaction:
        with accepting_alerts(ctx):
            reaction.changed = True
            if before.is_editor:
                note = await editor.fill(text)
                is_replaced = not note
            else:
                after, note = await inputs.fill(ctx, control, before, text)
                is_replaced = reaction.awaited = after is not None
                reaction.changed = not after or after.value != before.value
            outcome.text += note
            if is_replaced and before.until_replaced:  # the mark is in the page's own world
                field = await (await control.element()).locator()
                await page_world.evaluate(field, script("features/page/js/unmark-private.js"))
    return outcome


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
    name, editor = name_of(target), None
    if before.is_editor:
        control = await take_focus(ctx, locator, name)
        editor = await Editor.of(ctx, control, before)
        await editor.move_to_end()
    else:
        control = await inputs.prepare(ctx, locator, name, replacing=False)
        # The focus may have cleared a hint, or taken a number's format away.
        before = replace(before, value=await control.evaluate("field => field.value"))

    async def check(typed: str, caveat: str = "") -> str:
        if editor:
            return await editor.check_added(typed, at_end=True, caveat=caveat)
        return await inputs.check_typed(
            ctx, control, before, typed, commits=typed == text, caveat=caveat
        )

    outcome = Outcome({"typed": MASK if before.private else text}, f"Typed into {name}.")
    async with reacting(ctx, outcome) as reaction:
        reaction.changed = bool(text)
        with accepting_alerts(ctx):
            # A last Enter stays a key, since it may run the code.
            if editor and not delay and await editor.paste_code(code := text.removesuffix("\n")):
                line = code
            else:
                await keys.type_text(ctx, line, delay)
            outcome.text += await check(line)
        if rest := text.removeprefix(line):
            ctx.if_dialog = None if rest.strip() else outcome
            await keys.type_text(ctx, rest, delay)
            has_lines = not editor.before.is_terminal if editor else before.type == "textarea"
            if rest.strip() and has_lines and "\t" not in rest:
                caveat = " If Enter sends this field, some lines have been sent."
                outcome.text += await check(text, caveat)
            else:
                await read_back(control)
                if rest.strip():
                    outcome.text += " What followed Enter or Tab was not checked."
    return outcome


@verb("focus", Effect.INTERACT, "Give an element the keyboard focus.", TARGET, repeatable=True)
async def focus(ctx: StepContext, target: str | Locator) -> Outcome:
    await take_focus(ctx, await scroll_and_resolve(ctx, target), name_of(target))
    return Outcome({"focused": name_of(target)}, f"{name_of(target)} has the focus.")
