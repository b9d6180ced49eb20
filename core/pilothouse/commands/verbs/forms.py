"""Filling in forms. Each verb reads the control back once the page has reacted."""

from contextlib import suppress

from playwright.async_api import ElementHandle, Error, Locator

from pilothouse.browser import errors
from pilothouse.browser.scripts import script
from pilothouse.commands import clicking, kinds
from pilothouse.commands.controls import follow, settled, take_focus
from pilothouse.commands.fields import Field, holds, read_field
from pilothouse.commands.outcome import Outcome
from pilothouse.commands.reaction import reacting
from pilothouse.commands.stage import Stage
from pilothouse.commands.table import Flag, Operand, verb
from pilothouse.commands.targets import TARGET, name_of
from pilothouse.effects import Effect
from pilothouse.failures import REFRESH_REFS, Failure, refused
from pilothouse.redaction import MASK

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


async def _undone(control: ElementHandle, before: Field, after: Field) -> Failure:
    problem = f"The text did not stay: the page made it {after.shown!r}."
    if after.value != before.value:
        with suppress(Error):
            await control.fill(before.value, timeout=1000)
            after = await read_field(control)
    restored = after.value == before.value
    return refused(
        f"{problem} It {'is as it was before' if restored else 'could not be put back'}."
    )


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
    await take_focus(stage, locator, name_of(target))
    followed = await follow(stage, locator)
    outcome = Outcome({"filled": name_of(target)}, f"Filled {name_of(target)}.")
    async with reacting(stage, outcome) as reaction:
        stage.if_dialog = None  # the value cannot be read back past a dialog
        try:
            await locator.fill(text, timeout=stage.time_to_act())
        except Error as error:
            if errors.is_malformed_value(error):
                await locator.fill(before.value)
                raise refused(f"A {before.type} field does not take that text.") from None
            raise
        reaction.changed = True
        if (control := await settled(stage, followed)) is None:
            outcome.text += " The page then took the field away, so it could not be read back."
            return outcome
        after = await read_field(control)
        if not holds(after, text):
            raise await _undone(control, before, after)
        if after.value != text and after.type != "editor":
            outcome.text += f" The page formats it as {after.shown!r}."
        reaction.changed = after.value != before.value
    return outcome


@verb("type", Effect.INTERACT, "Add text to a field, key by key.", TARGET, TYPED_TEXT, DELAY)
async def type_text(
    stage: Stage, target: str | Locator, text: str, delay: int | None = None
) -> Outcome:
    locator, before = await _text_field(stage, target, text)
    _refuse_overflow(before, before.value + text)
    await take_focus(stage, locator, name_of(target))
    if not await locator.is_editable():
        raise refused("Nothing was done: it is read-only.", REFRESH_REFS)
    await locator.evaluate(script("caret-to-end"))
    followed = await follow(stage, locator)
    outcome = Outcome({"typed": MASK if before.private else text}, f"Typed into {name_of(target)}.")
    async with reacting(stage, outcome) as reaction:
        await stage.page.keyboard.type(text, delay=delay or 0)
        reaction.changed = bool(text)
        if not (control := await settled(stage, followed)) or not before.shows(text):
            return outcome
        after = await read_field(control)
        if not holds(after, before.value + text):
            if after.focused or after.value == before.value:
                raise await _undone(control, before, after)
            outcome.text += " The page moved the focus on part-way; check the next fields."
    return outcome


@verb("focus", Effect.INTERACT, "Give an element the keyboard focus.", TARGET, repeatable=True)
async def focus(stage: Stage, target: str | Locator) -> Outcome:
    await take_focus(stage, await stage.find(target), name_of(target))
    return Outcome({"focused": name_of(target)}, f"{name_of(target)} has the focus.")


async def _set_checked(stage: Stage, target: str | Locator, wanted: bool) -> Outcome:
    name, word = name_of(target), "checked" if wanted else "unchecked"
    locator = await stage.find(target)
    state = await locator.evaluate(script("checked"))
    if state is None:
        raise refused(f"{name} is not a checkbox, a radio button or a switch.", REFRESH_REFS)
    if state == wanted:
        return Outcome({word: name}, f"{name} was already {word}.")
    followed = await follow(stage, locator)
    outcome = Outcome({word: name}, f"{name} is {word}.")
    await clicking.click(stage, target, outcome, unproven=True)
    if (control := await settled(stage, followed)) is None:
        outcome.text += " The page then took it away, so it could not be read back."
    elif await control.evaluate(script("checked")) != wanted:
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
    followed = await follow(stage, locator)
    async with reacting(stage, outcome) as reaction:
        stage.if_dialog = None
        await locator.select_option(index=plan["indexes"], timeout=stage.time_to_act())
        if control := await settled(stage, followed):
            now = await control.evaluate(script("match-options"), options)
            if not now.get("chosen"):
                raise refused("The options were chosen, but the page changed them back.")
        reaction.changed = not plan["chosen"]
    return outcome
