"""Words the notices.

A notice leaves the machine, so it has fixed words of ours, the agent's name and the site's host.
"""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from pilothouse.base.effects import NEW_SITE, Effect, Permission
from pilothouse.base.origins import EVERY_ORIGIN, is_site, origin_of
from pilothouse.base.text import shorten
from pilothouse.sessions.requests import OperatorRequest

_MAX_LINES = 5
_LONGEST_NAME = 40
_LONGEST_HOST = 60
_NOT_PAIRED = "To answer from a phone, first pair it in the console."
# Chat and mail apps turn whatever looks like an address into a link, but not with these.
_LOOK_ALIKES = {".": "\N{ONE DOT LEADER}", ":": "\N{RATIO}", "-": "-"}
# A request is named after the first of these that it needs. Any other effect comes before them.
_MINOR_EFFECTS = (Effect.INTERACT, Effect.NAVIGATE, Effect.OBSERVE)


@dataclass(frozen=True)
class NoticeText:
    """Holds a notice. Its title and lines are plain text, and mean the same as Markdown."""

    title: str
    lines: list[str]
    link: str | None


def notice_of(requests: Sequence[OperatorRequest], link: str | None, *, paired: bool) -> NoticeText:
    """Words one notice for all of these requests."""
    count = len(requests)
    title = "a request is waiting" if count == 1 else f"{count} requests are waiting"
    lines = list(dict.fromkeys(map(_describe, requests)))
    if len(lines) > _MAX_LINES:
        lines[_MAX_LINES:] = ["And more."]
    return NoticeText(f"Pilothouse: {title}", lines if paired else [*lines, _NOT_PAIRED], link)


def trial_notice(link: str | None, *, paired: bool) -> NoticeText:
    """Words the test notice."""
    lines = ["Notices of waiting requests will arrive here."]
    return NoticeText("Pilothouse: a test", lines if paired else [*lines, _NOT_PAIRED], link)


def _describe(request: OperatorRequest) -> str:
    info, origin = request.info, ""
    if info.kind == "handoff":
        doing = "asks you to take the helm"
    elif info.kind == "question":
        doing = "has a question"
    elif need := min(request.needs, key=_rank, default=None):
        doing, origin = f"asks to {_verb(need)}", need.origin
    else:
        doing = "asks for approval"
    name = shorten(_as_text(request.redactor.text(info.agent)), _LONGEST_NAME) or "…"
    return f'Agent "{name}" {doing}{_place(request, origin)}.'


def _rank(need: Permission) -> tuple[int, Permission]:
    return _MINOR_EFFECTS.index(need.effect) if need.effect in _MINOR_EFFECTS else -1, need


def _verb(need: Permission) -> str:
    return "send data" if need.subject == NEW_SITE else Permission(need.effect).in_words


def _place(request: OperatorRequest, origin: str) -> str:
    """Names the site that the request is about, or else its page's. It may have neither."""
    if origin == EVERY_ORIGIN:
        return " on every site"
    if not is_site(origin := origin or origin_of(request.info.page_url)):
        return ""
    host = _as_text(request.redactor.text(origin.partition("://")[2]))
    # The end of a host says whose it is.
    return f" on {host if len(host) <= _LONGEST_HOST else '…' + host[-_LONGEST_HOST:]}"


def _as_text(text: str) -> str:
    """Keeps letters, digits and hyphens, so that no service finds markup, a mention or a link."""
    kept = (c if unicodedata.category(c)[0] in "LMN" else _LOOK_ALIKES.get(c, " ") for c in text)
    return " ".join("".join(kept).split())
