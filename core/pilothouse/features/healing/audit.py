"""How far a page has drifted from its contract."""

import asyncio
from dataclasses import dataclass
from typing import Literal

from pilothouse.features.healing.attempts import Attempt, Reason
from pilothouse.features.healing.candidates import Crowd
from pilothouse.features.healing.contracts import Rule
from pilothouse.features.healing.element_facts import Look, look_at
from pilothouse.features.healing.ranking import fallback_matches
from pilothouse.features.healing.scoring import Judge

_MOST_SHOWN = 8


@dataclass(frozen=True)
class Finding:
    intent: str
    status: Literal["ok", "absent", "warning", "error"]
    required: bool
    matches: int
    reason: Reason | None
    elements: list[str]
    stale_fallbacks: dict[str, str]  # why each does not lead to a match


async def examine(crowd: Crowd, intent: str, rule: Rule) -> Finding:
    if not rule.names:
        status: Literal["warning", "error"] = "error" if rule.required else "warning"
        return Finding(intent, status, rule.required, 0, Reason.INSUFFICIENT, [], {})
    fitting = Judge("", None, rule).candidates(crowd)
    shown = fitting[:_MOST_SHOWN]
    keys = {look.key for look in await asyncio.gather(*(look_at(s.locator) for s in shown))}
    stale = {
        css: (seen.note or str(seen.reason)) if isinstance(seen, Attempt) else Reason.STALE.value
        for css, seen in (await fallback_matches(crowd.survey.frame, rule.css_fallbacks)).items()
        if not (isinstance(seen, Look) and (seen.key in keys or len(fitting) > len(shown)))
    }
    facts = (rule.required, len(fitting))
    if len(fitting) == 1:
        return Finding(intent, "ok", *facts, None, [str(fitting[0])], stale)
    if fitting:
        return Finding(intent, "warning", *facts, Reason.AMBIGUOUS, list(map(str, shown)), stale)
    return Finding(
        intent, "error" if rule.required else "absent", *facts, Reason.NOT_FOUND, [], stale
    )
