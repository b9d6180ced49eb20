"""Declares the verbs that send keys to whatever has the focus."""

import re

from pilothouse.base.effects import Effect
from pilothouse.base.failures import REFRESH_REFS, upstream_error
from pilothouse.browser.fields import read_field
from pilothouse.browser.scripts import script
from pilothouse.features.page.actions import inputs, keys
from pilothouse.features.page.actions.changes import watching
from pilothouse.features.page.actions.clipboard import press_keys
from pilothouse.features.page.actions.controls import track_control
from pilothouse.features.page.actions.editors import Editor
from pilothouse.features.page.actions.fields import focused_element
from pilothouse.features.page.verbs.forms import DELAY, TYPED_TEXT, note_typing
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs import arg_types
from pilothouse.pipeline.verbs.outcome import Outcome
from pilothouse.pipeline.verbs.table import Operand, Sends, verb
from pilothouse.redaction import MASK

KEY = Operand("key", arg_types.ArgType(lambda text, _: keys.standard_chord(text)))


@verb(
    "press",
    Effect.INTERACT,
    "Press a key, such as Enter, Tab or Control+a.",
    KEY,
    aliases=("key",),
    sends=Sends.KEY,
    input_goes_to=":focus",
)
async def press(ctx: StepContext, key: str) -> Outcome:
    outcome = Outcome({"pressed": key}, f"Pressed {key}.")
    async with watching(ctx, outcome):
        await press_keys(ctx, key)
    if not outcome.details["pageChangeSummary"]["observed"]:
        outcome.text += " Nothing observable changed."
    return outcome


@verb("keydown", Effect.INTERACT, "Hold a key down.", KEY, input_goes_to=":focus", sends=Sends.KEY)
async def hold(ctx: StepContext, key: str) -> Outcome:
    outcome = Outcome({"keydown": key}, f"{key} is down.")
    async with watching(ctx, outcome):
        await press_keys(ctx, key, hold=True)
    return outcome


@verb("keyup", Effect.INTERACT, "Release a key.", KEY, sends=Sends.KEY)
async def release(ctx: StepContext, key: str) -> Outcome:
    outcome = Outcome({"keyup": key}, f"{key} is up.")
    async with watching(ctx, outcome):
        await keys.release(ctx, key)
    return outcome


@verb(
    "keyboard type",
    Effect.INTERACT,
    "Type where the focus is, key by key.",
    TYPED_TEXT,
    DELAY,
    sends=Sends.KEYS,
    input_goes_to=":focus",
)
async def type_keys(ctx: StepContext, text: str, delay: int | None) -> Outcome:
    return await _enter_text(ctx, text, by_key=True, delay=delay)


@verb(
    "keyboard inserttext",
    Effect.INTERACT,
    "Insert text there, without key events.",
    TYPED_TEXT,
    sends=Sends.TEXT,
    input_goes_to=":focus",
)
async def insert_text(ctx: StepContext, text: str) -> Outcome:
    return await _enter_text(ctx, text, by_key=False)


async def _enter_text(
    ctx: StepContext, text: str, *, by_key: bool, delay: int | None = None
) -> Outcome:
    """Sends text to the focused element, and checks that the page took it."""
    element = await focused_element(ctx)
    before = await read_field(element)
    input_kind = await element.evaluate(script("features/page/js/key-input-kind.js"))
    # A Tab may carry the rest of the text into a password field.
    if before.private or "\t" not in text:
        note_typing(ctx, before, text)
    if input_kind == "control":
        raise upstream_error("Nothing was done: what has the focus takes no text.", REFRESH_REFS)
    outcome = Outcome(
        {"typed": text if ctx.step.typed_is_harmless else MASK} if by_key else {"inserted": True},
        f"{'Typed' if by_key else 'Inserted'} {len(text)} characters.",
    )
    control = await track_control(ctx, element)
    editor = await Editor.of(ctx, control, before) if before.is_editor else None
    if editor and not by_key:
        editor.refuse_lines(text)
    async with watching(ctx, outcome, ("content",)):
        if by_key:
            await keys.type_text(ctx, text, delay)
        else:
            await (editor.insert if editor else ctx.page.keyboard.insert_text)(text)
    if not (editor or input_kind == "field"):
        if text and not outcome.details["pageChangeSummary"]["observed"]:
            if input_kind != "canvas":
                raise upstream_error("The text went nowhere: no field has the focus.", REFRESH_REFS)
            outcome.text += " A canvas took the keys, so their effect cannot be checked."
    elif by_key and re.search(r"[\r\n\t]", text):
        outcome.text += " Enter and Tab may send or leave a field, so it was not read back."
    elif editor:
        outcome.text += await editor.check_added(text)
    else:
        outcome.text += await inputs.check_added(control, before, text)
    return outcome
