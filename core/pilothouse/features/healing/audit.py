"""Measures how far a page has drifted from its contract."""

import asyncio
from dataclasses import dataclass
from typing import Literal

from pilothouse.features.healing.attempts import Attempt, Reason
from pilothouse.features.healing.candidates import CandidatePool
from pilothouse.features.healing.contracts import ContractRule
from pilothouse.features.healing.element_facts import ElementFacts, read_facts
from pilothouse.features.healing.ranking import fallback_matches
from pilothouse.features.healing.scoring import Scorer

_MAX_SHOWN = 8


@dataclass(frozen=True)
class AuditFinding:
    """Says how one intent of a contract matches the page."""

    intent: str
    status: Literal["ok", "absent", "warning", "error"]
    required: bool
    matches: int
    reason: Reason | None
    elements: list[str]
    stale_fallbacks: dict[str, str]  # why each does not lead to a match


async def audit_intent(pool: CandidatePool, intent: str, rule: ContractRule) -> AuditFinding:
    """Finds the elements that match an intent's rule, and checks the rule's CSS fallbacks."""
    if not rule.names:
        status: Literal["warning", "error"] = "error" if rule.required else "warning"
        return AuditFinding(intent, status, rule.required, 0, Reason.INSUFFICIENT, [], {})
    matching = Scorer("", None, rule).eligible(pool)
    shown = matching[:_MAX_SHOWN]
    keys = {facts.key for facts in await asyncio.gather(*(read_facts(s.locator) for s in shown))}
    stale = {
        css: (result.note or str(result.reason))
        if isinstance(result, Attempt)
        else Reason.STALE.value
        for css, result in (
            await fallback_matches(pool.page_index.frame, rule.css_fallbacks)
        ).items()
        if not (
            isinstance(result, ElementFacts) and (result.key in keys or len(matching) > len(shown))
        )
    }
    common = (rule.required, len(matching))
    if len(matching) == 1:
        return AuditFinding(intent, "ok", *common, None, [str(matching[0])], stale)
    if matching:
        return AuditFinding(
            intent, "warning", *common, Reason.AMBIGUOUS, list(map(str, shown)), stale
        )
    return AuditFinding(
        intent, "error" if rule.required else "absent", *common, Reason.NOT_FOUND, [], stale
    )
