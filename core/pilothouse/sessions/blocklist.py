"""Turns the policy's rules into a blocklist for the requests of a session's pages."""

from pilothouse.base.effects import Effect, Permission
from pilothouse.base.origins import BLANK, EVERYWHERE, Blocklist
from pilothouse.config.settings import PolicySettings
from pilothouse.sessions.policy import decide


def denied_origins(policy: PolicySettings, agent: str, session: str) -> Blocklist:
    """Returns the blocklist of the rules that deny this agent and session a site.

    A rule that asks lets requests pass, since only a tab's document is ever asked about.
    """
    if not any(rule.decision == "deny" for rule in policy.rules):
        return Blocklist()
    entries = []
    for rule in policy.rules:
        anywhere = policy.model_copy(update={"rules": [rule.model_copy(update={"origin": None})]})
        if decide(anywhere, Permission(Effect.NAVIGATE, BLANK), agent, session).rule:
            entries.append((rule.origin or EVERYWHERE, rule.decision == "deny"))
    return Blocklist.of(entries)
