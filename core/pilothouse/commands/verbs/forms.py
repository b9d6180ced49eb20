"""Filling in forms. Each verb reads the control back once the page has reacted."""

from contextlib import suppress

from playwright.async_api import Error, Locator

from pilothouse.browser import errors
from pilothouse.browser.scripts import script
from pilothouse.commands import clicking, kinds
from pilothouse.commands.fields import Field, holds, read_field
from pilothouse.commands.outcome import Outcome
from pilothouse.commands.reaction import reacting
from pilothouse.commands.stage import Stage
from pilothouse.commands.table import Flag, Operand, verb
from pilothouse.commands.targets import TARGET, name_of
from pilothouse.effects import Effect
from pilothouse.failures import REFRESH_REFS, refused
from pilothouse.redaction import MASK

SETTLE_MS = 100
_NO_TEXT = ("", "select", "checkbox", "radio", "file", "button", "submit", "reset", "image")
TYPED_TEXT = Operand("text", kinds.TYPED, rest=True)
DELAY = Flag("--delay", "Pause between characters.", kinds.number(0, 10_000, whole=True), "MS")


def note_typing(stage: Stage, field: Field, text: str) -> None:
    stage.step.typed_is_harmless = not field.private
    if field.private:
        stage.session.private.add(text, field.names, typed_by_person=False)


async def _text_field(stage: Stage, target: str | Locator, text: str) -> tuple[Locator, Field]:
    locator = await stage.find(target)
    field = await read_field(locator)
    note_typing(stage, field, text)
    if field.type in _NO_TEXT:
        hint = {"select": " Use `select`.", "checkbox": " Use `check`.", "file": " Use `upload`."}
        raise refused(f"{name_of(target)} takes no text.{hint.get(field.type, '')}", REFRESH_REFS)
    return locator, field


def _refuse_overflow(field: Field, text: str) -> None:
    length = len(text.encode("utf-16-le", "surrogatepass")) // 2
    if field.type != "number" and 0 <= field.max_length < length:
        raise refused(f"Nothing was done: the field takes {field.max_length} characters at most.")


async def _settled(locator: Locator, stage: Stage) -> Field | None:
    """None if the page has moved on, as a code field does on its last digit."""
    try:
        if stage.tab.loading or await locator.count() != 1:
            return None
        field = await read_field(locator, SETTLE_MS)
        if not field.connected:
            return await read_field(locator) if await locator.count() == 1 else None
    except Error as error:
        if errors.is_navigation(error):
            return None
        raise
    return field


async def _undo(locator: Locator, before: Field, after: Field) -> str:
    if after.value != before.value:
        with suppress(Error):
            await locator.fill(before.value, timeout=1000)
            after = await read_field(locator)
    return "It is as it was before." if after.value == before.value else "It could not be put back."


@verb(
    "fill",
    Effect.INTERACT,
    "Replace a field's text. It fails, and leaves the field as it was, if the text does not stay.",
    TARGET,
    TYPED_TEXT,
    repeatable=True,
)
async def fill(stage: Stage, target: str | Locator, text: str) -> Outcome:
    locator, before = await _text_field(stage, target, text)
    _refuse_overflow(before, text)
    outcome = Outcome({"filled": name_of(target)}, f"Filled {name_of(target)}.")
    async with reacting(stage, outcome) as reaction:
        stage.if_dialog = None  # the value cannot be read back past a dialog
        try:
            await locator.fill(text, timeout=stage.time_to_act())
        except Error as error:
            if errors.is_malformed_value(error):
                await _undo(locator, before, await read_field(locator))
                raise refused(f"A {before.type} field does not take that text.") from None
            raise
        after = await _settled(locator, stage)
        if after is None:
            outcome.text += " The page then took the field away, so it could not be read back."
        elif not holds(after, text):
            undone = await _undo(locator, before, after)
            raise refused(f"The text did not stay: the page made it {after.shown!r}. {undone}")
        elif after.value != text and after.type != "editor":
            outcome.text += f" The page formats it as {after.shown!r}."
        reaction.changed = after is None or after.value != before.value
    return outcome


@verb(
    "type",
    Effect.INTERACT,
    "Add text to a field, key by key.",
    TARGET,
    TYPED_TEXT,
    DELAY,
)
async def type_text(
    stage: Stage, target: str | Locator, text: str, delay: int | None = None
) -> Outcome:
    locator, before = await _text_field(stage, target, text)
    _refuse_overflow(before, before.value + text)
    handle = await locator.element_handle(timeout=stage.time_to_act())
    await handle.wait_for_element_state("editable", timeout=stage.time_to_act())
    await focus(stage, locator)
    await handle.evaluate(script("caret-to-end"))
    outcome = Outcome({"typed": MASK if before.private else text}, f"Typed into {name_of(target)}.")
    async with reacting(stage, outcome) as reaction:
        await stage.page.keyboard.type(text, delay=delay or 0)
        after = await _settled(locator, stage)
        # Enter and Tab may submit or leave the field, and date fields take their keys in parts.
        checkable = after and text.isprintable() and before.type not in ("date", "time")
        if after and checkable and not holds(after, before.value + text):
            if not after.focused and after.value != before.value:
                outcome.text += " The page moved the focus on part-way; check the next fields."
            else:
                undone = await _undo(locator, before, after)
                raise refused(f"The text did not stay: the page made it {after.shown!r}. {undone}")
        reaction.changed = after is None or after.value != before.value
    return outcome


@verb("focus", Effect.INTERACT, "Give an element the keyboard focus.", TARGET, repeatable=True)
async def focus(stage: Stage, target: str | Locator) -> Outcome:
    locator = await stage.find(target)
    await locator.focus(timeout=stage.time_to_act())
    if not (await read_field(locator)).focused:
        raise refused(f"{name_of(target)} did not take the focus; it may be hidden or disabled.")
    return Outcome({"focused": name_of(target)}, f"{name_of(target)} has the focus.")


async def _set_checked(stage: Stage, target: str | Locator, wanted: bool) -> Outcome:
    name, word = name_of(target), "checked" if wanted else "unchecked"
    locator = await stage.find(target)
    state = await locator.evaluate(script("checked"), 0)
    if state is None:
        raise refused(f"{name} is not a checkbox, a radio button or a switch.", REFRESH_REFS)
    if state == wanted:
        return Outcome({word: name}, f"{name} was already {word}.")
    handle = await locator.element_handle(timeout=stage.time_to_act())
    outcome = Outcome({word: name}, f"{name} is {word}.")
    document = stage.tab.document
    await clicking.click(stage, target, outcome, unproven=True)
    if stage.tab.document == document:
        state = await handle.evaluate(script("checked"), SETTLE_MS)
        if not await handle.evaluate("box => box.isConnected") and await locator.count() == 1:
            state = await locator.evaluate(script("checked"), 0)  # the page drew it anew
        if state != wanted:
            raise refused(f"{name} was clicked, but the page did not leave it {word}.")
    return outcome


@verb("check", Effect.INTERACT, "Tick a checkbox, radio button or switch.", TARGET, repeatable=True)
async def check(stage: Stage, target: str | Locator) -> Outcome:
    return await _set_checked(stage, target, True)


@verb("uncheck", Effect.INTERACT, "Clear a checkbox or switch.", TARGET, repeatable=True)
async def uncheck(stage: Stage, target: str | Locator) -> Outcome:
    return await _set_checked(stage, target, False)


@verb(
    "select",
    Effect.INTERACT,
    "Choose options of a <select>, by value or label.",
    TARGET,
    Operand("options", many=True),
    repeatable=True,
)
async def select(stage: Stage, target: str | Locator, options: list[str]) -> Outcome:
    locator = await stage.find(target)
    plan = await locator.evaluate(script("match-options"), options)
    if "problem" in plan:
        raise refused(f"Nothing was done: {name_of(target)} {plan['problem']}.", REFRESH_REFS)
    outcome = Outcome({"selected": plan["values"]}, f"Selected {', '.join(plan['labels'])}.")
    async with reacting(stage, outcome) as reaction:
        stage.if_dialog = None
        await locator.select_option(index=plan["indexes"], timeout=stage.time_to_act())
        if await _settled(locator, stage):
            now = await locator.evaluate(script("match-options"), options)
            if not now.get("chosen"):
                raise refused("The options were chosen, but the page changed them back.")
        reaction.changed = not plan["chosen"]
    return outcome
