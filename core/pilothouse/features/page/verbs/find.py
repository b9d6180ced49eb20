"""Declares the `find` verbs, which act on an element named by its role, label, text or position."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from playwright.async_api import Frame, Locator
from playwright.async_api import TimeoutError as PlaywrightTimeout

from pilothouse.base.effects import Effect, Permission
from pilothouse.base.failures import REFRESH_REFS, Category, Failure
from pilothouse.features.healing import intent_verb
from pilothouse.features.healing.resolver import Selector
from pilothouse.features.page.verbs import choices, click, forms, queries
from pilothouse.pipeline.core import Core
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs import arg_types
from pilothouse.pipeline.verbs.outcome import Outcome
from pilothouse.pipeline.verbs.step import Step
from pilothouse.pipeline.verbs.table import Flag, Handler, Operand, Sends, Values, verb
from pilothouse.pipeline.verbs.targets import locate
from pilothouse.sessions.session import Session

LocatorFactory = Callable[[Frame, Any, str | None, bool], Locator]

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
    "click": Sends.CLICK,
    "fill": Sends.TEXT,
    "type": Sends.KEYS,
    **dict.fromkeys(("check", "uncheck", "select"), Sends.CHOICE),
}
_LOOKUPS: dict[str, LocatorFactory] = {
    "role": lambda frame, role, name, exact: frame.get_by_role(role, name=name, exact=exact),
    "text": lambda frame, text, _, exact: frame.get_by_text(text, exact=exact),
    "label": lambda frame, text, _, exact: frame.get_by_label(text, exact=exact),
    "placeholder": lambda frame, text, _, exact: frame.get_by_placeholder(text, exact=exact),
    "alt": lambda frame, text, _, exact: frame.get_by_alt_text(text, exact=exact),
    "title": lambda frame, text, _, exact: frame.get_by_title(text, exact=exact),
    "testid": lambda frame, id, _name, _exact: frame.get_by_test_id(id),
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
_AS_FOR_CLICK = [replace(flag, help="As for `click`.") for flag in intent_verb.FLAGS]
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
        sends=lambda values: _INPUTS.get(values["action"]),
        origin=lambda values, page: None if values["action"] == "text" else page,
    )


async def _find_targets(core: Core, session: Session, step: Step) -> list[Locator | None]:
    locators, name = await _locators_for(session, step)
    selector = Selector(name, lambda: _first_unique(locators))
    return [await intent_verb.preview_target(core, session, step, step.values["action"], selector)]


async def _locators_for(session: Session, step: Step) -> tuple[list[Locator], str]:
    """Returns ever narrower locators for the step's target, and the target's name for messages."""
    how, values, tab = step.verb.name.removeprefix("find "), step.values, session.require_tab()
    if how not in _LOOKUPS:
        selector, index = values["selector"], values.get("index", -1 if how == "last" else 0)
        which = f"the last {selector}" if index < 0 else f"match {index} of {selector}"
        return [(await locate(session, tab, selector)).nth(index)], which
    subject, name = values["subject"], values.get("name")
    loose, strict = (_LOOKUPS[how](tab.frame, subject, name, e) for e in (values["exact"], True))
    # Of several matches, a person would mean the visible one, and then the exact one.
    locators = [loose, loose.filter(visible=True), strict.filter(visible=True)]
    return locators, f'{subject} "{name}"' if name else f'{how} "{subject}"'


async def _first_unique(locators: list[Locator]) -> Locator:
    """Returns the first locator that matches exactly one element."""
    for locator in locators:
        if await locator.count() == 1:
            return locator
    return locators[0]  # acting on it fails, and the failure lists any candidates


async def find(ctx: StepContext, action: str, words: list[str], **_: Any) -> Outcome:
    """Handles every `find` verb, by passing the element to the handler of the action's own verb."""
    ctx.step.typed_is_harmless = action not in _TYPING
    locators, name = await _locators_for(ctx.session, ctx.step)

    async def target() -> Locator:
        return (await _first_unique(locators)).describe(name)

    async def act(found: Locator | None) -> Outcome:
        if not found:
            try:
                await locators[0].first.wait_for(state="attached", timeout=ctx.time_to_act())
            except PlaywrightTimeout:
                message = f"Nothing on the page matches {name}."
                raise Failure(Category.SELECTOR_NOT_FOUND, message, REFRESH_REFS) from None
        operands = [" ".join(words) if action in _TYPING else words] if words else []
        return await _ACTIONS[action](ctx, found or await target(), *operands)

    return await intent_verb.run_with_intent(ctx, action, Selector(name, target), act)


_find_verb(
    "role",
    f"Find an element by role, and act: {', '.join(_ACTIONS)}. The default is click.",
    Operand("subject", arg_types.ArgType(_parse_role)),
    Flag("--name", "Its accessible name, or a part of it.", arg_types.WORDS, "TEXT"),
    _EXACT,
)(find)
for _how in [each for each in _LOOKUPS if each != "role"]:
    _find_verb(_how, f"The same, by {_how}.", Operand("subject", arg_types.WORDS), _EXACT)(find)

_SELECTOR, _INDEX = Operand("selector", arg_types.WORDS), Operand("index", arg_types.COUNT)
_find_verb("first", "The same, on a selector's first match.", _SELECTOR)(find)
_find_verb("last", "The same, on its last match.", _SELECTOR)(find)
_find_verb("nth", "The same, on one match, counted from 0.", _INDEX, _SELECTOR)(find)
