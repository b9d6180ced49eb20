"""Looks up what the config says about one permission."""

from dataclasses import dataclass
from fnmatch import fnmatchcase

from pilothouse.base.effects import Effect, Permission
from pilothouse.base.origins import BLANK, EVERY_ORIGIN
from pilothouse.config.settings import Decision, PolicySettings, Rule

LOOKING = (Effect.NAVIGATE, Effect.OBSERVE)
_ALLOWED = {"open": tuple(Effect), "supervised": (*LOOKING, Effect.INTERACT), "strict": ()}


@dataclass(frozen=True)
class PolicyDecision:
    """Holds the decision about a permission, and the rule that made it."""

    decision: Decision
    rule: int | None = None  # counted from 1; None if the preset decided


def decide(
    policy: PolicySettings, permission: Permission, agent: str, session: str
) -> PolicyDecision:
    """Returns the decision of the first rule that matches, or else that of the preset."""
    for number, rule in enumerate(policy.rules, 1):
        if _matches(rule, permission, agent, session):
            return PolicyDecision(rule.decision, number)
    nothing_there = permission.effect in LOOKING and permission.origin in ("", BLANK)
    return PolicyDecision(
        "allow" if nothing_there or permission.effect in _ALLOWED[policy.preset] else "ask"
    )


def may_restrict(policy: PolicySettings, effect: Effect, agent: str, session: str) -> bool:
    """Whether the policy asks about this class, or denies it, on any origin at all."""
    return decide(policy, Permission(effect, EVERY_ORIGIN), agent, session).decision != "allow"


def _matches(rule: Rule, permission: Permission, agent: str, session: str) -> bool:
    # What reaches every site also reaches the one that a rule protects.
    reaches = permission.origin == EVERY_ORIGIN and rule.decision != "allow"
    return (
        rule.effect in (None, permission.effect)
        and (rule.origin is None or reaches or rule.origin.matches(permission.origin))
        and _named(rule.agent, agent)
        and _named(rule.session, session)
    )


def _named(glob: str | None, name: str) -> bool:
    return glob is None or fnmatchcase(name.casefold(), glob.casefold())
