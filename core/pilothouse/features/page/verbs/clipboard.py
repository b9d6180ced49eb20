"""The clipboard's verbs."""

from pilothouse.base.effects import Effect
from pilothouse.base.failures import refused
from pilothouse.features.page.actions.changes import watching
from pilothouse.features.page.actions.clipboard import read_clipboard, strike, write_clipboard
from pilothouse.features.page.actions.fields import focused_element, read_field
from pilothouse.pipeline.verbs import arg_types
from pilothouse.pipeline.verbs.context import Stage
from pilothouse.pipeline.verbs.outcome import Outcome
from pilothouse.pipeline.verbs.table import Operand, Reach, verb

_SELECTED = (
    "e => e.selectionStart !== e.selectionEnd || !e.ownerDocument.getSelection().isCollapsed"
)


@verb(
    "clipboard read",
    Effect.CREDENTIALS,
    "Read the clipboard's text.",
    aliases=("clipboard",),
    reach=Reach.BROWSER,
    origin=lambda values, page: "",
    title="Read the browser's clipboard",
    repeatable=True,
)
async def read(stage: Stage) -> Outcome:
    text = await read_clipboard(stage)
    return Outcome({"text": text}, text or "The clipboard holds no text.")


@verb(
    "clipboard write",
    Effect.INTERACT,
    "Put text on the clipboard.",
    Operand("text", arg_types.SECRET, rest=True),
    reach=Reach.BROWSER,
    repeatable=True,
)
async def write(stage: Stage, text: str) -> Outcome:
    if not await write_clipboard(stage, text):
        raise refused("The clipboard did not take that text.")
    return Outcome({"written": True}, f"The clipboard holds {len(text)} characters.")


@verb("clipboard copy", Effect.INTERACT, "Copy the page's selection.", repeatable=True)
async def copy(stage: Stage) -> Outcome:
    element = await focused_element(stage)
    if (await read_field(element)).private:
        raise refused("Nothing was copied: the focus is in a private field.")
    if not await element.evaluate(_SELECTED):
        raise refused("Nothing was copied: no text is selected.")
    await strike(stage, "ControlOrMeta+c")
    return Outcome({"copied": True}, "Copied the selection.")


@verb("clipboard paste", Effect.INTERACT, "Paste into whatever has the focus.")
async def paste(stage: Stage) -> Outcome:
    outcome = Outcome({"pasted": True}, "Pasted.")
    async with watching(stage, outcome, ("content",), 300):
        await strike(stage, "ControlOrMeta+v")
    if not outcome.details["pageChangeSummary"]["observed"]:
        raise refused("Nothing changed: the clipboard is empty, or no field has the focus.")
    return outcome
