"""Asking the operator which of several candidates an intent means."""

from weakref import WeakKeyDictionary

from pilothouse.base.text import shorten
from pilothouse.features.healing.cache import Key
from pilothouse.features.healing.ranking import Match
from pilothouse.features.healing.resolver import TargetSearch
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs.step import Step
from pilothouse.sessions.requests import RequestDraft

NONE = "None of these"
_MOST_OFFERED = 8
# A step runs again once it is answered. By then the page may hold other candidates.
_offers = WeakKeyDictionary[Step, list[tuple[str, str]]]()


def ask(ctx: StepContext, key: Key, search: TargetSearch) -> None:
    """Returns only if there is nobody to ask, or nothing to choose from."""
    if search.unsure and ctx.core.helm.consoles:
        offered = search.unsure[:_MOST_OFFERED]
        _offers[ctx.step] = list(map(_identity, offered))
        ctx.ask_operator(_petition(ctx, key, offered))


def chosen(ctx: StepContext, search: TargetSearch) -> Match | None:
    assert ctx.answer
    words = ctx.answer.words.strip()
    offers = enumerate(zip(ctx.answer.info.choices, _offers[ctx.step], strict=False), 1)
    picked = [identity for number, (label, identity) in offers if words in (label, str(number))]
    candidates = filter(None, [search.found, *search.unsure])
    return next((each for each in candidates if [_identity(each)] == picked), None)


def _identity(match: Match) -> tuple[str, str]:
    return match.look.key, match.look.seal


def _petition(ctx: StepContext, key: Key, offered: list[Match]) -> RequestDraft:
    redact = ctx.session.redactor.text
    labels = [
        f"{shorten(redact(str(each.sighting)), 120)}, at x {x}, y {y}"
        for each in offered
        for x, y in [each.look.centre]
    ]
    return RequestDraft(
        "question",
        "Pick the target",
        f"Which is {key.intent}? The agent will {key.action} it, and the answer is remembered "
        f"for {key.host}.",
        choices=(*labels, NONE),
        page_title=ctx.tab.title,
        page_url=ctx.page.url,
    )
