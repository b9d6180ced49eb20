"""Describes the grants, the rules and the preset in one form, for one list."""

from typing import NamedTuple

from pilothouse.protocol.events import Controls
from pilothouse.protocol.state import GrantInfo, RuleInfo
from pilothouse_tui.shell.status_text import MUTED, READ_ONLY, StatusStyle, format_datetime

_DECISIONS = {
    "allow": StatusStyle("✓", "allow", "$text-success"),
    "ask": StatusStyle("◆", "ask", "$text-warning"),
    "deny": StatusStyle("✕", "deny", "$text-error"),
}
_NEVER = _DECISIONS["deny"]._replace(word="never")
_PRESET = StatusStyle("○", "preset", MUTED)
_PRESETS = {
    "open": "Allows all the rest",
    "supervised": "Allows navigate, observe, interact; asks about the rest",
    "strict": "Asks about all the rest",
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
    preset = PolicyRow(
        "preset", _PRESET, controls.preset, _PRESETS.get(controls.preset, ""), _CONFIG, ""
    )
    return [*map(_grant_row, controls.grants), *map(_rule_row, controls.rules), preset]


def _grant_row(grant: GrantInfo) -> PolicyRow:
    decision = _DECISIONS["allow"] if grant.decision == "allow" else _NEVER
    subject = grant.control or ("any change" if grant.effect == "commit" else grant.effect)
    what, span = f"{subject} on {grant.origin}", "this session" if grant.session else "always"
    if grant.is_read_only:
        decision, what = READ_ONLY, "no change on any site"
    who, since = _who(grant.agent, grant.session), format_datetime(grant.created_at)
    return PolicyRow(grant.id, decision, what, who, span, since, grant)


def _rule_row(rule: RuleInfo) -> PolicyRow:
    what = f"{rule.effect or 'everything'} on {rule.origin or 'every site'}"
    who, name = _who(rule.agent, rule.session), f"rule {rule.number}"
    return PolicyRow(name, _DECISIONS[rule.decision], what, who, _CONFIG, name)


def _who(agent: str | None, session: str | None) -> str:
    return (agent or "every agent") + (f" in session {session}" if session else "")
