"""Declares the verbs that tick a box or choose an option. Each reads the control back."""

from playwright.async_api import Locator

from pilothouse.base.failures import REFRESH_REFS, upstream_error
from pilothouse.browser import isolated_world
from pilothouse.browser.scripts import script
from pilothouse.features.healing.intent_verb import intent_verb
from pilothouse.features.page.actions import click
from pilothouse.features.page.actions.controls import (
    Control,
    scroll_and_resolve,
    track_control,
)
from pilothouse.features.page.actions.reaction import is_answered, reacting
from pilothouse.features.page.actions.text_entry import (
    UNREAD,
)
from pilothouse.pipeline.dialogs import accepting_alerts
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs.outcome import ActionHadNoEffect, Outcome
from pilothouse.pipeline.verbs.table import Operand, Sends
from pilothouse.pipeline.verbs.targets import name_of


async def _set_checked(ctx: StepContext, target: str | Locator, wanted: bool) -> Outcome:
    name, word = name_of(target), "checked" if wanted else "unchecked"
    locator = await ctx.find(target)
    state = await isolated_world.evaluate(locator, script("features/page/js/checked.js"))
    if state is None:
        raise upstream_error(f"{name} is not a checkbox, a radio button or a switch.", REFRESH_REFS)
    if state == wanted:
        return Outcome({word: name}, f"{name} was already {word}.")
    control = await track_control(ctx, locator)
    outcome = Outcome({word: name}, f"{name} is {word}.")
    with accepting_alerts(ctx):
        await click.click(ctx, target, outcome, caller_verifies=True)
        if not await _has_state(control, wanted, outcome):
            # Some switches move only when the server agrees.
            waited, timeout = not is_answered(ctx), ctx.time_to_act() / 1000
            answered = await ctx.core.changes.wait_until(lambda: is_answered(ctx), timeout)
            if not answered:
                raise upstream_error(
                    f"{name} was clicked, and is not {word} yet. The page still waits for its "
                    "server, so look again before repeating this."
                )
            if not (waited and await _has_state(control, wanted, outcome)):
                raise ActionHadNoEffect(
                    f"{name} was clicked, but the page did not leave it {word}."
                )
    return outcome


async def _has_state(control: Control, wanted: bool, outcome: Outcome) -> bool:
    """Says whether the control has the wanted state.

    One that cannot be read passes, with a note.
    """
    if found := await control.read_back(
        f"control => [({script('features/page/js/checked.js')})(control)]"
    ):
        return bool(found == [wanted])
    outcome.text += UNREAD
    return True


@intent_verb(
    "check", "Tick a checkbox, radio button or switch.", repeatable=True, sends=Sends.CHOICE
)
async def check(ctx: StepContext, target: str | Locator) -> Outcome:
    return await _set_checked(ctx, target, True)


@intent_verb("uncheck", "Clear a checkbox or switch.", repeatable=True, sends=Sends.CHOICE)
async def uncheck(ctx: StepContext, target: str | Locator) -> Outcome:
    return await _set_checked(ctx, target, False)


@intent_verb(
    "select",
    "Choose options of a <select>, by value or label.",
    Operand("options", many=True),
    sends=Sends.CHOICE,
    repeatable=True,
)
async def select(ctx: StepContext, target: str | Locator, options: list[str]) -> Outcome:
    locator = await scroll_and_resolve(ctx, target)
    plan = await isolated_world.evaluate(
        locator, script("features/page/js/match-options.js"), options
    )
    if "problem" in plan:
        raise upstream_error(
            f"Nothing was done: {name_of(target)} {plan['problem']}.", REFRESH_REFS
        )
    outcome = Outcome({"selected": plan["values"]}, f"Selected {', '.join(plan['labels'])}.")
    control = await track_control(ctx, locator)
    async with reacting(ctx, outcome) as reaction:
        with accepting_alerts(ctx):
            await locator.select_option(index=plan["indexes"], timeout=ctx.time_to_act())
            if not (
                after := await control.read_back(
                    script("features/page/js/match-options.js"), options
                )
            ):
                outcome.text += UNREAD
            elif not after.get("chosen"):
                raise ActionHadNoEffect(
                    "The options were chosen, but the page changed them back. If this is a menu "
                    "of actions, the action may have run."
                )
        reaction.changed = not plan["chosen"]
    return outcome
