"""Declares the verbs that tick a box or choose an option. Each reads the control back."""

import json
from collections.abc import Awaitable, Callable
from typing import Any

from playwright.async_api import Locator

from pilothouse.base.failures import REFRESH_REFS, Failure, upstream_error
from pilothouse.browser import isolated_world
from pilothouse.browser.isolated_world import IsolatedHandle
from pilothouse.browser.scripts import script
from pilothouse.features.healing.intent_verb import intent_verb
from pilothouse.features.page.actions import click
from pilothouse.features.page.actions.controls import scroll_and_resolve, track_control
from pilothouse.features.page.actions.list_widget import ListWidget, NotOffered
from pilothouse.features.page.actions.reaction import is_answered, reacting
from pilothouse.features.page.actions.text_entry import UNREAD
from pilothouse.features.page.element_facts import read_checked, read_role
from pilothouse.features.page.verbs import forms
from pilothouse.pipeline.dialogs import accepting_alerts
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs.outcome import ActionHadNoEffect, Outcome
from pilothouse.pipeline.verbs.table import Operand, Sends
from pilothouse.pipeline.verbs.targets import name_of

_CHECKED = script("features/page/js/checked.js")
_MATCH_OPTIONS = script("features/page/js/match-options.js")
_SHOWN_LABELS = script("features/page/js/shown-labels.js")
_MOST_LISTED = 30
_MAY_HAVE_RUN = "If this is a menu of actions, the action may have run."


async def _comes_true(ctx: StepContext, holds: Callable[[], Awaitable[bool]], done: str) -> bool:
    """Checks the result of input, and again after the page's requests, if it waits for any.

    `done` says what was sent, for the failure if the server does not answer.
    """
    if await holds():
        return True
    if is_answered(ctx):
        return False
    if not await ctx.core.changes.wait_until(lambda: is_answered(ctx), ctx.time_to_act() / 1000):
        raise upstream_error(
            f"{done} yet. The page still waits for its server, so look again before repeating this."
        )
    return await holds()


async def _set_checked(ctx: StepContext, target: str | Locator, wanted: bool) -> Outcome:
    name, word = name_of(target), "checked" if wanted else "unchecked"
    given = ctx.handles.hold(await isolated_world.evaluate_handle(await ctx.find(target)))
    state = before = await read_checked(given)
    if before is None:
        raise upstream_error(f"{name} is not a checkbox, a radio button or a switch.", REFRESH_REFS)
    if before == wanted:
        return Outcome({word: name}, f"{name} was already {word}.")
    toggle = await given.evaluate_handle(script("features/page/js/checked.js", "toggleOf"))
    control = await track_control(ctx, ctx.handles.hold(toggle))
    # The middle of a wrapper, such as a row, may do something else.
    is_wrapper = await given.evaluate(
        "(it, box) => it !== box && !it.closest('label') && !box.contains(it)", toggle
    )
    outcome = Outcome({word: name}, f"{name} is {word}.")

    async def has_state() -> bool:
        nonlocal state
        if not (found := await control.read_back(f"control => [({_CHECKED})(control)]")):
            outcome.text += UNREAD
            return True
        state = found[0] if found[0] is not None else await read_checked(await control.element())
        return state == wanted or (await control.follow_item() and await has_state())

    with accepting_alerts(ctx):
        for _ in range(2 if before == "mixed" else 1):  # which may lead through the other state
            await click.click(ctx, toggle if is_wrapper else target, outcome, caller_verifies=True)
            if await _comes_true(ctx, has_state, f"{name} was clicked, and is not {word}"):
                return outcome
            if state == "mixed":
                break
    raise ActionHadNoEffect(f"{name} was clicked, but the page did not leave it {word}.")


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
    "Choose options by label or value, in a <select> or any combobox or listbox.",
    Operand("options", many=True),
    sends=Sends.CHOICE,
    repeatable=True,
)
async def select(ctx: StepContext, target: str | Locator, options: list[str]) -> Outcome:
    name = name_of(target)
    given = await isolated_world.evaluate_handle(await scroll_and_resolve(ctx, target))
    chooser = await _chooser_of(ctx.handles.hold(given), name)
    kind, has_select = await ctx.handles.hold(chooser).evaluate("it => [it.kind, !!it.select]")

    async def part(key: str) -> IsolatedHandle:
        return ctx.handles.hold(await chooser.evaluate_handle(f"it => it.{key}"))

    if kind == "select":
        return await _select_natively(ctx, await part("element"), name, options)
    if kind == "datalist":
        return await _take_suggestion(ctx, await part("element"), name, options)
    if len(options) > 1 and await chooser.evaluate("it => it.select?.multiple === false"):
        raise _not_offered(name, {"problem": "many"})
    try:
        return await _select_in_widget(ctx, await ListWidget.of(ctx, chooser, kind), name, options)
    except NotOffered as refusal:
        if not (has_select and refusal.plan["problem"] == "shut"):
            raise _not_offered(name, refusal.plan) from None
    outcome = await _select_natively(ctx, await part("select"), name, options, is_hidden=True)
    outcome.text += " Its widget did not open, so the hidden <select> behind that was set."
    return outcome


async def _chooser_of(element: IsolatedHandle, name: str) -> IsolatedHandle:
    if chooser := await element.find_handle(script("features/page/js/choosers.js", "chooserOf")):
        return chooser
    if (role := await read_role(element)) in ("combobox", "listbox"):
        return await element.evaluate_handle("(element, kind) => ({ element, kind })", role)
    raise upstream_error(
        f"Nothing was done: {name} is not a <select>, a combobox or a listbox. Click it, and "
        "then click the option.",
        REFRESH_REFS,
    )


def _not_offered(name: str, plan: dict[str, Any]) -> Failure:
    def quoted(text: str) -> str:
        return json.dumps(text, ensure_ascii=False)

    word, labels = quoted(plan.get("word", "")), plan.get("labels", [])
    listed = ", ".join(map(quoted, labels[:_MOST_LISTED])) or "none"
    if len(labels) > _MOST_LISTED:
        listed += f" and {len(labels) - _MOST_LISTED} more"
    problem = {
        "many": "takes only one option",
        "absent": f"has no option {word}; it has {listed}",
        "unfinished": f"showed no option {word} in the time that there was; it showed {listed}",
        "disabled": f"does not let {word} be chosen: it is disabled",
        "shut": "was clicked, but showed no list",
        "restless": "keeps drawing its list anew",
    }[plan["problem"]]
    earlier = ", ".join(plan.get("clicked", []))
    lead = f"Only {earlier} was chosen" if earlier else "Nothing was chosen"
    return upstream_error(f"{lead}: {name} {problem}.", REFRESH_REFS)


async def _plan(element: IsolatedHandle, name: str, options: list[str]) -> dict[str, Any]:
    plan: dict[str, Any] = await element.evaluate(_MATCH_OPTIONS, options)
    if "problem" in plan:
        raise _not_offered(name, plan)
    return plan


def _selected(ctx: StepContext, choice: dict[str, Any]) -> Outcome:
    labels = ctx.step.seen_as["options"] = ", ".join(choice["labels"])
    return Outcome({"selected": choice["values"]}, f"Selected {labels}.")


async def _select_natively(
    ctx: StepContext,
    element: IsolatedHandle,
    name: str,
    options: list[str],
    *,
    is_hidden: bool = False,
) -> Outcome:
    plan = await _plan(element, name, options)
    outcome, control = _selected(ctx, plan), await track_control(ctx, element)
    field = ctx.handles.hold(await (await element.locator()).element_handle())
    for state in () if is_hidden else ("visible", "enabled"):
        await ctx.when_ready(field.wait_for_element_state, state=state)
    tags = await element.evaluate(_SHOWN_LABELS, plan["labels"])
    async with reacting(ctx, outcome) as reaction:
        with accepting_alerts(ctx):
            await field.select_option(index=plan["indexes"], force=True, timeout=ctx.time_left())
            if not (after := await control.read_back(_MATCH_OPTIONS, options)):
                outcome.text += UNREAD
            elif not after.get("chosen"):
                if await element.evaluate(_SHOWN_LABELS, plan["labels"]) <= tags:
                    raise ActionHadNoEffect(
                        f"The options were chosen, but the page changed them back. {_MAY_HAVE_RUN}"
                    )
                outcome.text += " The page has reset the control, and shows the choice elsewhere."
        reaction.changed = not plan["chosen"]
    return outcome


async def _take_suggestion(
    ctx: StepContext, field: IsolatedHandle, name: str, options: list[str]
) -> Outcome:
    """Enters an option of a datalist. The browser draws that list outside the page."""
    plan = await _plan(field, name, options)
    # What the field then sends is a choice, and no search for suggestions.
    find_option = "(it, value) => [...it.list.options].find((each) => each.value === value)"
    option = ctx.handles.hold(await field.evaluate_handle(find_option, plan["values"][0]))
    await ctx.name_control(await option.locator())
    outcome = await forms.fill(ctx, (await field.locator()).describe(name), plan["values"][0])
    outcome.data["selected"] = plan["values"]
    return outcome


async def _select_in_widget(
    ctx: StepContext, widget: ListWidget, name: str, options: list[str]
) -> Outcome:
    outcome = _selected(ctx, {"values": options, "labels": options})
    refusal, is_closed = None, True
    with accepting_alerts(ctx):
        async with reacting(ctx, outcome) as reaction:
            ctx.if_dialog = None
            try:
                is_closed = await widget.choose_only(options)
            except NotOffered as error:
                refusal = error  # raised after the block, since a search is no sign of an action
            reaction.changed = bool(widget.clicked)
        if refusal:
            refusal.plan["clicked"] = widget.clicked
            raise refusal
        await _verify_widget(ctx, widget, name, outcome)
    if not is_closed:
        outcome.text += " Its list is still open."
    return outcome


async def _verify_widget(ctx: StepContext, widget: ListWidget, name: str, outcome: Outcome) -> None:
    """Judges by what the widget shows, and puts that into `outcome`."""
    result: dict[str, Any] = {}

    async def is_shown() -> bool:
        nonlocal result
        result = await widget.result() or {}
        # It may show its choice in other words, such as a code or "2 selected".
        is_reworded = result and result["isReworded"] and not result["showsOther"]
        return bool(False not in result.get("states", []) or is_reworded)

    if not await _comes_true(ctx, is_shown, f"The option was clicked, and {name} does not show it"):
        shown = f"shows {result['shown']!r}" if result["shown"] else "does not show it"
        raise ActionHadNoEffect(f"The option was clicked, but {name} {shown}. {_MAY_HAVE_RUN}")
    if result:
        confirmed = _selected(ctx, result)
        outcome.data |= confirmed.data
        outcome.text = "\n".join([confirmed.text, *outcome.text.split("\n")[1:]])
    if not result or None in result["states"]:
        outcome.text += " The page does not show whether it took the choice."
    elif (False in result["states"] or result["showsOther"]) and result["shown"]:
        outcome.text += f" It now shows {result['shown']!r}."
    elif False in result["states"]:
        outcome.text += " It now shows other words than the option's."
