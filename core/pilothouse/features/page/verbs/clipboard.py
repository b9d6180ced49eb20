"""Declares the verbs that read, write, copy to and paste from the clipboard."""

from pilothouse.base.effects import Effect
from pilothouse.base.failures import Failure, upstream_error
from pilothouse.browser.fields import read_field
from pilothouse.features.page.actions import inputs
from pilothouse.features.page.actions.changes import watching
from pilothouse.features.page.actions.clipboard import press_keys, read_clipboard, write_clipboard
from pilothouse.features.page.actions.controls import track_control
from pilothouse.features.page.actions.editors import Editor
from pilothouse.features.page.actions.fields import focused_element
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs import arg_types
from pilothouse.pipeline.verbs.outcome import Outcome
from pilothouse.pipeline.verbs.table import Operand, Requires, Sends, verb

_HAS_SELECTION_JS = (
    "e => e.selectionStart !== e.selectionEnd || !e.ownerDocument.getSelection().isCollapsed"
)


@verb(
    "clipboard read",
    Effect.CREDENTIALS,
    "Read the clipboard's text.",
    aliases=("clipboard",),
    requires=Requires.BROWSER,
    origin=lambda values, page: "",
    title="Read the browser's clipboard",
    repeatable=True,
)
async def read(ctx: StepContext) -> Outcome:
    text = await read_clipboard(ctx)
    return Outcome({"text": text}, text or "The clipboard holds no text.")


@verb(
    "clipboard write",
    Effect.INTERACT,
    "Put text on the clipboard.",
    Operand("text", arg_types.SECRET, rest=True),
    requires=Requires.BROWSER,
    repeatable=True,
)
async def write(ctx: StepContext, text: str) -> Outcome:
    if not await write_clipboard(ctx, text):
        raise upstream_error("The clipboard did not take that text.")
    return Outcome({"written": True}, f"The clipboard holds {len(text)} characters.")


@verb(
    "clipboard copy",
    Effect.INTERACT,
    "Copy the page's selection.",
    repeatable=True,
    input_goes_to=":focus",
)
async def copy(ctx: StepContext) -> Outcome:
    element = await focused_element(ctx)
    if (await read_field(element)).private:
        raise upstream_error("Nothing was copied: the focus is in a private field.")
    if not await element.evaluate(_HAS_SELECTION_JS):
        raise upstream_error("Nothing was copied: no text is selected.")
    await press_keys(ctx, "ControlOrMeta+c")
    return Outcome({"copied": True}, "Copied the selection.")


@verb(
    "clipboard paste",
    Effect.INTERACT,
    "Paste into whatever has the focus.",
    sends=Sends.TEXT,
    input_goes_to=":focus",
)
async def paste(ctx: StepContext) -> Outcome:
    element = await focused_element(ctx)
    before, control = await read_field(element), await track_control(ctx, element)
    editor = await Editor.of(ctx, control, before) if before.is_editor else None
    # To a terminal, Control+V is a character.
    chord = "Shift+Insert" if editor and editor.before.is_terminal else "ControlOrMeta+v"
    outcome = Outcome({"pasted": True}, "Pasted.")
    async with watching(ctx, outcome, ("content",), 300):
        text = await press_keys(ctx, chord)
    changed = outcome.details["pageChangeSummary"]["observed"]
    if not (changed or (text and editor)):
        raise upstream_error("Nothing changed: the clipboard is empty, or no field has the focus.")
    if not (text and before.type):
        return outcome
    try:
        checking = editor.check_added(text) if editor else inputs.check_added(control, before, text)
        outcome.text += await checking
    except Failure:  # its message would quote the clipboard
        raise upstream_error("The field does not show all of the clipboard's text.") from None
    return outcome
