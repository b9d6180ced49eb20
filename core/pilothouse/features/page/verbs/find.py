"""Declares the `find` verbs, which act on an element named by its role, label, text or position."""

import re
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import anyio
from playwright.async_api import Locator

from pilothouse.base.effects import Effect, Permission
from pilothouse.features.healing import intent_verb
from pilothouse.features.healing.resolver import Selector
from pilothouse.features.page.actions.lookup import WAYS, ElementQuery
from pilothouse.features.page.verbs import choices, click, forms, queries
from pilothouse.pipeline.core import Core
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs import arg_types
from pilothouse.pipeline.verbs.outcome import Outcome
from pilothouse.pipeline.verbs.step import Step
from pilothouse.pipeline.verbs.table import Flag, Handler, Operand, Sends, Values, verb
from pilothouse.pipeline.verbs.targets import locate, not_found
from pilothouse.sessions.session import Session

_ACTIONS: dict[str, Handler] = {
    "click": click.click,
    "hover": click.hover,
    "focus": forms.focus,
    "check": choices.check,
    "uncheck": choices.uncheck,
    "fill": forms.fill,
    "type": forms.type_text,
    "select": choices.select,
    "text": queries.get_text,
}
_TYPING = ("fill", "type")
_INPUTS = {
    "fill": Sends.TEXT,
    "type": Sends.KEYS,
    **dict.fromkeys(("check", "uncheck", "select"), Sends.CHOICE),
}
_ACTION = Operand(
    "action",
    arg_types.ArgType(
        arg_types.choice(*_ACTIONS).read,
        lambda action, context: (
            [Permission(Effect.OBSERVE, context.origin)] if action == "text" else []
        ),
    ),
    optional=True,
)
_WORDS = Operand("words", arg_types.TYPED, optional=True, many=True)
_POINTER_FLAGS = (click.BUTTON, click.MODIFIERS, click.POSITION)
_AS_FOR_CLICK = [
    replace(flag, help="As for `click`.") for flag in (*_POINTER_FLAGS, *intent_verb.FLAGS)
]
_POLL_SECONDS = 0.1
_EXACT = Flag("--exact", "Match the whole text, in the same letter case.")


def _parse_role(text: str, _: Path) -> str:
    if not re.fullmatch(r"[A-Za-z-]+", text):
        raise ValueError(f"expected a role such as button or link, not {text!r}")
    return text.lower()


def _normalize(raw: Values) -> None:
    raw["action"] = action = (raw["action"] or "click").lower()
    if action in _ACTIONS and bool(raw["words"]) != (action in (*_TYPING, "select")):
        raise ValueError(f"{action} takes no text" if raw["words"] else f"{action} needs a text")
    if raw["intent"] and action in ("focus", "type", "text"):
        raise ValueError(f"{action} takes no --intent")
    for flag in _POINTER_FLAGS:
        if raw[flag.key] and action != "click" and (action, flag) != ("hover", click.POSITION):
            raise ValueError(f"{action} takes no {flag.name}")


def _find_verb(how: str, summary: str, *parameters: Operand | Flag) -> Callable[[Handler], Handler]:
    """Returns a decorator that declares `find HOW`, with the parameters that all of them share."""
    return verb(
        f"find {how}",
        Effect.INTERACT,
        summary,
        *parameters,
        _ACTION,
        _WORDS,
        *_AS_FOR_CLICK,
        normalize=_normalize,
        find_targets=_find_targets,
        sends=_input_of,
        origin=lambda values, page: None if values["action"] == "text" else page,
    )


def _input_of(values: Values) -> Sends | None:
    return click.input_of(values) if values["action"] == "click" else _INPUTS.get(values["action"])


async def _find_targets(core: Core, session: Session, step: Step) -> list[Locator | None]:
    selector = Selector(*_search_for(session, step))
    found = await intent_verb.preview_target(core, session, step, step.values["action"], selector)
    return [await click.control_under(found, step.values["position"])]


def _search_for(session: Session, step: Step) -> tuple[str, Callable[[], Awaitable[Locator]]]:
    """Returns the target's name for messages, and a function that looks for the target once."""
    how, values = step.verb.name.removeprefix("find "), step.values
    if how in WAYS:
        lookup = ElementQuery(session, how, values["subject"], values.get("name"), values["exact"])
        return str(lookup), lookup.run
    selector, index = values["selector"], values.get("index", -1 if how == "last" else 0)

    async def nth() -> Locator:
        return (await locate(session, session.require_tab(), selector)).nth(index)

    return f"the last {selector}" if index < 0 else f"match {index} of {selector}", nth


async def find(ctx: StepContext, action: str, words: list[str], **values: Any) -> Outcome:
    """Handles every `find` verb, by passing the element to the handler of the action's own verb."""
    ctx.step.typed_is_harmless = action not in _TYPING
    name, search = _search_for(ctx.session, ctx.step)

    async def target() -> Locator:
        locator = await search()
        # A frame may have come since the gate looked.
        needed = Permission(Effect.OBSERVE if action == "text" else Effect.INTERACT, ctx.tab.origin)
        agent = ctx.authorization.agent
        for permission in ctx.core.permissions.frame_permissions(needed, ctx.session, agent):
            ctx.require(permission)
        return locator.describe(name)

    async def awaited_target() -> Locator:
        deadline = time.monotonic() + ctx.time_to_act() / 1000
        while not await (locator := await target()).count():
            if time.monotonic() > deadline + ctx.busy.seconds:
                raise not_found(name)
            await anyio.sleep(_POLL_SECONDS)
        return locator

    async def act(found: Locator | None) -> Outcome:
        operands = [" ".join(words) if action in _TYPING else words] if words else []
        flags = {flag.key: values[flag.key] for flag in _POINTER_FLAGS if values[flag.key]}
        return await _ACTIONS[action](ctx, found or await awaited_target(), *operands, **flags)

    return await intent_verb.run_with_intent(ctx, action, Selector(name, target), act)


_find_verb(
    "role",
    f"Find an element by role, and act: {', '.join(_ACTIONS)}. The default is click.",
    Operand("subject", arg_types.ArgType(_parse_role)),
    Flag("--name", "Its accessible name, or a part of it.", arg_types.WORDS, "TEXT"),
    _EXACT,
)(find)
for _how in [each for each in WAYS if each != "role"]:
    _find_verb(_how, f"The same, by {_how}.", Operand("subject", arg_types.WORDS), _EXACT)(find)

_SELECTOR, _INDEX = Operand("selector", arg_types.WORDS), Operand("index", arg_types.COUNT)
_find_verb("first", "The same, on a selector's first match.", _SELECTOR)(find)
_find_verb("last", "The same, on its last match.", _SELECTOR)(find)
_find_verb("nth", "The same, on one match, counted from 0.", _INDEX, _SELECTOR)(find)
