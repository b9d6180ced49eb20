"""How far a page has drifted from its contract."""

import asyncio
from dataclasses import dataclass
from typing import Literal

from pilothouse.features.healing.attempts import Attempt, Reason
from pilothouse.features.healing.candidates import Candidates
from pilothouse.features.healing.contracts import ContractRule
from pilothouse.features.healing.element_facts import ElementFacts, look_at
from pilothouse.features.healing.ranking import fallback_matches
from pilothouse.features.healing.scoring import Scorer

_MOST_SHOWN = 8


@dataclass(frozen=True)
class AuditFinding:
    intent: str
    status: Literal["ok", "absent", "warning", "error"]
    required: bool
    matches: int
    reason: Reason | None
    elements: list[str]
    stale_fallbacks: dict[str, str]  # why each does not lead to a match


async def examine(crowd: Candidates, intent: str, rule: ContractRule) -> AuditFinding:
    if not rule.names:
        status: Literal["warning", "error"] = "error" if rule.required else "warning"
        return AuditFinding(intent, status, rule.required, 0, Reason.INSUFFICIENT, [], {})
    fitting = Scorer("", None, rule).candidates(crowd)
    shown = fitting[:_MOST_SHOWN]
    keys = {look.key for look in await asyncio.gather(*(look_at(s.locator) for s in shown))}
    stale = {
        css: (seen.note or str(seen.reason)) if isinstance(seen, Attempt) else Reason.STALE.value
        for css, seen in (await fallback_matches(crowd.survey.frame, rule.css_fallbacks)).items()
        if not (isinstance(seen, ElementFacts) and (seen.key in keys or len(fitting) > len(shown)))
    }
    facts = (rule.required, len(fitting))
    if len(fitting) == 1:
        return AuditFinding(intent, "ok", *facts, None, [str(fitting[0])], stale)
    if fitting:
        return AuditFinding(
            intent, "warning", *facts, Reason.AMBIGUOUS, list(map(str, shown)), stale
        )
    return AuditFinding(
        intent, "error" if rule.required else "absent", *facts, Reason.NOT_FOUND, [], stale
    )
