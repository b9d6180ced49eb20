"""Declares the verbs that send keys to whatever has the focus."""

import re
from collections.abc import Awaitable, Callable

from pilothouse.base.effects import Effect
from pilothouse.base.failures import REFRESH_REFS, upstream_error
from pilothouse.browser.fields import read_field
from pilothouse.browser.scripts import script
from pilothouse.features.page.actions.changes import watching
from pilothouse.features.page.actions.clipboard import press_keys, release_key
from pilothouse.features.page.actions.controls import track_control
from pilothouse.features.page.actions.fields import focused_element, gained, read_back
from pilothouse.features.page.actions.text_entry import UNREAD, focus_lost_note, taken_elsewhere
from pilothouse.features.page.verbs.forms import DELAY, TYPED_TEXT, note_typing
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs import arg_types
from pilothouse.pipeline.verbs.outcome import Outcome
from pilothouse.pipeline.verbs.table import Operand, Sends, verb
from pilothouse.redaction import MASK

_KEY_NAMES = {
    **{
        name.lower(): name
        for name in (
            *("Enter", "Tab", "Escape", "Backspace", "Delete", "Space", "Home", "End", "Insert"),
            *("PageUp", "PageDown", "ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight"),
            *("Control", "Alt", "Shift", "Meta", *(f"F{number}" for number in range(1, 13))),
        )
    },
    **{side: f"Arrow{side.title()}" for side in ("up", "down", "left", "right")},
    "ctrl": "Control",
    "cmd": "Meta",
    "esc": "Escape",
    "return": "Enter",
    "del": "Delete",
}
KEY = Operand(
    "key",
    arg_types.ArgType(
        lambda text, _: "+".join(_KEY_NAMES.get(key.lower(), key) for key in text.split("+"))
    ),
)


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
        await release_key(ctx, key)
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
    return await _enter_text(ctx, "typed", text, lambda: ctx.page.keyboard.type(text, delay=delay))


@verb(
    "keyboard inserttext",
    Effect.INTERACT,
    "Insert text there, without key events.",
    TYPED_TEXT,
    sends=Sends.TEXT,
    input_goes_to=":focus",
)
async def insert_text(ctx: StepContext, text: str) -> Outcome:
    return await _enter_text(ctx, "inserted", text, lambda: ctx.page.keyboard.insert_text(text))


async def _enter_text(
    ctx: StepContext, done: str, text: str, send: Callable[[], Awaitable[None]]
) -> Outcome:
    """Sends text to the focused element, and checks that the page took it.

    `done` is the past participle for the reply: "typed" or "inserted".
    """
    element = await focused_element(ctx)
    input_kind, before = (
        await element.evaluate(script("features/page/js/key-input-kind.js")),
        await read_field(element),
    )
    # A Tab may carry the rest of the text into a password field.
    if before.private or "\t" not in text:
        note_typing(ctx, before, text)
    if input_kind == "control":
        raise upstream_error("Nothing was done: what has the focus takes no text.", REFRESH_REFS)
    shown = text if ctx.step.typed_is_harmless else MASK
    outcome = Outcome(
        {"inserted": True} if done == "inserted" else {done: shown},
        f"{done.title()} {len(text)} characters.",
    )
    control = await track_control(ctx, element)
    async with watching(ctx, outcome, ("content",)):
        await send()
    if input_kind == "field" and re.search(r"[\r\n\t]", text):
        outcome.text += " Enter and Tab may send or leave a field, so it was not read back."
    elif input_kind == "field" and (after := await read_back(control)):
        if not gained(before, after, text):
            if not (where := await taken_elsewhere(control, after, before.value + text)):
                problem = f"The text did not stay: the field now holds {after.shown!r}."
                raise upstream_error(problem + focus_lost_note(after))
            outcome.text += where
    elif input_kind == "field":
        outcome.text += UNREAD
    if not outcome.details["pageChangeSummary"]["observed"] and text:
        if input_kind != "canvas":
            raise upstream_error("The text went nowhere: no field has the focus.", REFRESH_REFS)
        outcome.text += " A canvas took the keys, so their effect cannot be checked."
    return outcome
