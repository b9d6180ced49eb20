"""Puts the codes of `details.heal` into an operator's words."""

from pilothouse.protocol.state import ResolutionStep

_SOURCES = {
    "selector": "its selector",
    "cache": "memory",
    "snapshot": "page search",
    "css-fallback": "contract",
    "operator": "your pick",
    "unresolved": "not found",
}
_REASONS = {
    "not-found": "not found",
    "ambiguous-selector": "several match",
    "not-visible": "hidden",
    "not-enabled": "disabled",
    "not-editable": "not editable",
    "low-confidence": "too unlike",
    "stale-role-name": "another control",
    "insufficient-semantic-contract": "nothing to go by",
    "schema-version-mismatch": "memory from another release",
    "contract-version-mismatch": "the contract has changed",
    "frame-path-mismatch": "in another frame",
    "browser-config-mismatch": "the browser differs",
}
_OUTCOMES = {
    "done": "done",
    "failed": "the action failed",
    "unresolved": "nothing was done",
    "false-heal": "healed wrongly",
}


def source_words(source: str) -> str:
    return _SOURCES.get(source, source)


def reason_words(step: ResolutionStep) -> str:
    """Say why a control was passed over, or return "" for the one that was used."""
    return _REASONS.get(step.reason, step.reason) if step.reason else ""


def outcome_words(step: ResolutionStep) -> str:
    return _OUTCOMES.get(step.outcome, step.outcome)
