"""Adds `--intent` and the --expect-* flags to a verb that acts on a target."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial, wraps
from typing import Any

import anyio
from playwright.async_api import Locator

from pilothouse.base.effects import Effect
from pilothouse.base.failures import Category, Failure
from pilothouse.base.origins import host_of
from pilothouse.features.healing import expectations
from pilothouse.features.healing.cache import Key
from pilothouse.features.healing.contracts import intent_name
from pilothouse.features.healing.resolution import Resolution
from pilothouse.features.healing.resolver import Selector
from pilothouse.features.healing.service import Intents
from pilothouse.pipeline.core import Core
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs import arg_types
from pilothouse.pipeline.verbs.arg_types import ArgType
from pilothouse.pipeline.verbs.outcome import ActionHadNoEffect, Outcome
from pilothouse.pipeline.verbs.step import Step
from pilothouse.pipeline.verbs.table import AnyHandler, Flag, Handler, Operand, verb
from pilothouse.pipeline.verbs.targets import TARGET, is_ref, locate_if_valid, narrowed
from pilothouse.sessions.session import Session

INTENT_NAME = ArgType(lambda text, _: intent_name(text), arg_types.observe_permission)
INTENT = Flag(
    "--intent",
    "Remember the target under this name, and find it again after a redesign. "
    "TARGET may then be left out.",
    INTENT_NAME,
    "NAME",
)
FLAGS = (INTENT, *expectations.FLAGS)
Act = Callable[[Locator | None], Awaitable[Outcome]]


def intent_verb(
    name: str, summary: str, *parameters: Operand | Flag, **traits: Any
) -> Callable[[AnyHandler], AnyHandler]:
    """Declares a verb that takes a target and `FLAGS`. Its handler is passed none of `FLAGS`."""

    def register(handler: AnyHandler) -> AnyHandler:
        target = replace(TARGET, unless=INTENT.key)
        verb(
            name,
            Effect.INTERACT,
            summary,
            target,
            *parameters,
            *FLAGS,
            **{"find_targets": _find_targets, **traits},
        )(_with_intent(name, handler))
        return handler

    return register


def _with_intent(action: str, handler: Handler) -> Handler:
    """Wraps a handler, so that it gets the intent's target in place of the caller's."""

    @wraps(handler)
    async def wrapper(ctx: StepContext, target: str | None, **values: Any) -> Outcome:
        async def locate() -> Locator | None:
            try:
                locator = await ctx.locate(str(target))
            except Failure as failure:
                if failure.category is not Category.STALE_REF:
                    raise
                return None
            return locator if is_ref(str(target)) else await narrowed(locator)

        async def act(found: Locator | None) -> Outcome:
            return await handler(ctx, found or target, **_without_flags(values))

        selector = Selector(target, locate, is_ref(target)) if target else None
        return await run_with_intent(ctx, action, selector, act)

    return wrapper


async def _find_targets(core: Core, session: Session, step: Step) -> list[Locator | None]:
    return [await find_target(core, session, step)]


async def find_target(core: Core, session: Session, step: Step) -> Locator | None:
    """Finds the element that a step with a target would act on now, for a prompt."""
    selector = None
    if target := step.values["target"]:
        locate = partial(locate_if_valid, session, session.require_tab(), target)
        selector = Selector(target, locate, is_ref(target))
    return await preview_target(core, session, step, step.verb.name, selector)


async def preview_target(
    core: Core, session: Session, step: Step, action: str, selector: Selector | None
) -> Locator | None:
    """Finds the element that the step would act on now, for a prompt. Nothing is recorded."""
    if not (intent := step.values.get("intent")):
        return await selector.locate() if selector else None
    tab = session.require_tab()
    key = Key(host_of(tab.page.url), intent, action)
    search = core.service(Intents).new_search(tab, key, selector)
    await search.run()
    return search.found.locator if search.found else None


def _without_flags(values: dict[str, Any]) -> dict[str, Any]:
    return {key: each for key, each in values.items() if key not in (f.key for f in FLAGS)}


async def run_with_intent(
    ctx: StepContext, action: str, selector: Selector | None, act: Act
) -> Outcome:
    """Finds the intent's target, acts on it, checks the expectations and remembers the target.

    `act` gets the intent's target, or None if the step names no intent.
    """
    expected = expectations.Expectations(ctx)
    await expected.validate()
    intent = ctx.step.values["intent"]
    resolution = Resolution(ctx, intent, action, selector) if intent else None
    found = await resolution.find() if resolution else None
    try:
        await expected.take_baseline()
        outcome = await act(found)
        if expected:
            await expected.check(outcome)
    except anyio.get_cancelled_exc_class():
        if expected:  # a dialog has ended the step, if anything is reported at all
            ctx.if_dialog = None
        if resolution and ctx.if_dialog and ctx.session.tab and ctx.session.tab.dialog:
            resolution.succeeded(ctx.if_dialog)
        elif resolution:
            resolution.record("failed")
        raise
    except Exception as error:
        if resolution and isinstance(error, ActionHadNoEffect):
            resolution.disproved(error)
        elif resolution:
            resolution.record("failed")
        raise
    if resolution:
        resolution.succeeded(outcome)
    return outcome
