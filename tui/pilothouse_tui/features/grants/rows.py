"""Describes the grants, the rules and the preset in one form, for one list."""

from typing import NamedTuple

from pilothouse.protocol.events import Controls
from pilothouse.protocol.state import GrantInfo, RuleInfo, in_words
from pilothouse_tui.shell.status_text import MUTED, READ_ONLY, StatusStyle, format_datetime

_DECISIONS = {
    "allow": StatusStyle("✓", "allow", "$text-success"),
    "ask": StatusStyle("◆", "ask", "$text-warning"),
    "deny": StatusStyle("✕", "deny", "$text-error"),
}
_NEVER = _DECISIONS["deny"]._replace(word="never")
_PRESET = StatusStyle("○", "preset", MUTED)
_PRESETS = {
    "open": "do all the rest without asking",
    "supervised": "browse, click and type; the rest needs you",
    "strict": "all the rest needs you",
}
_CONFIG = "config.toml"


class PolicyRow(NamedTuple):
    """One thing that is in force. Its texts may come from pages and agents."""

    id: str
    decision: StatusStyle
    what: str
    who: str
    source: str
    since: str
    grant: GrantInfo | None = None  # if it can be revoked


def policy_rows(controls: Controls) -> list[PolicyRow]:
    """Return the operator's own decisions, then the rules in their order, then the preset."""
    what = f"{controls.preset} ({_PRESETS.get(controls.preset, '')})"
    preset = PolicyRow("preset", _PRESET, what, _who(None, None), _CONFIG, "")
    return [*map(_grant_row, controls.grants), *map(_rule_row, controls.rules), preset]


def _grant_row(grant: GrantInfo) -> PolicyRow:
    decision = _DECISIONS["allow"] if grant.decision == "allow" else _NEVER
    what = in_words(grant.effect, grant.origin, grant.control)
    span = "this session" if grant.session else "always"
    if grant.is_read_only:
        decision, what = READ_ONLY, "make no change on any site"
    who, since = _who(grant.agent, grant.session), format_datetime(grant.created_at)[:-3]
    return PolicyRow(grant.id, decision, what, who, span, since, grant)


def _rule_row(rule: RuleInfo) -> PolicyRow:
    doing = in_words(rule.effect) if rule.effect else "do anything"
    what = f"{doing} on {rule.origin or 'every site'}"
    who, name = _who(rule.agent, rule.session), f"rule {rule.number}"
    in_config = f"{name} ({rule.effect})" if rule.effect else name
    return PolicyRow(name, _DECISIONS[rule.decision], what, who, _CONFIG, in_config)


def _who(agent: str | None, session: str | None) -> str:
    return (agent or "every agent") + (f" in session {session}" if session else "")
