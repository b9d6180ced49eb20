"""Applies the policy and the grants to what calls need, and to the requests of their pages."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

from pilothouse.base.effects import Effect, Permission
from pilothouse.base.failures import Failure, policy_blocked
from pilothouse.base.home import Home
from pilothouse.base.origins import (
    EVERY_ORIGIN,
    EVERYWHERE,
    FILE,
    Blocklist,
    OriginPattern,
    is_site,
    origin_of,
)
from pilothouse.browser.launch.endpoints import attached_site
from pilothouse.browser.owner import BrowserOwner, PageRequest
from pilothouse.config.reloader import LiveConfig
from pilothouse.sessions.blocklist import denied_origins
from pilothouse.sessions.grants import Grants
from pilothouse.sessions.helm import through_link
from pilothouse.sessions.policy import LOOKING, decide, may_restrict
from pilothouse.sessions.session import Authorization, Session

OWN_FILES = "Pilothouse's own config and secrets are out of bounds for every command."
READ_ONLY = "The operator keeps this session read-only, so it changes nothing on any site."


class ApprovalNeeded(Exception):
    """Stops a call until a person has approved these permissions."""

    def __init__(self, *needs: Permission) -> None:
        self.needs = frozenset(needs)


class RecheckPermissions(ApprovalNeeded):
    """Sends a call back to the gate, because its page is not the one that the gate assumed."""


@dataclass(frozen=True)
class ReservedAddresses:
    """Names addresses that a feature keeps every command away from, whatever the policy says."""

    includes: Callable[[str], bool]  # takes a URL or an origin
    reason: str
    # With these, pages are kept away too. They must match all that `includes` does.
    patterns: Callable[[], list[OriginPattern]] | None = None


def path_of(file_url: str) -> str:
    """Returns the local path of a file: URL."""
    return unquote(urlsplit(file_url.replace("\\", "/")).path).replace("\0", "")


class PermissionChecker:
    """Decides whether a permission is allowed, is denied or needs a person's approval."""

    def __init__(self, home: Home, config: LiveConfig, grants: Grants) -> None:
        self.reserved: list[ReservedAddresses] = []
        self._home = home
        self._config = config
        self._grants = grants

    def own_addresses(self) -> list[OriginPattern]:
        """Lists the reserved addresses that no page may call."""
        return [pattern for each in self.reserved if each.patterns for pattern in each.patterns()]

    def needing_approval(
        self, needs: set[Permission], session: Session, authorization: Authorization
    ) -> set[Permission]:
        """Returns those of `needs` that a person must be asked about. Raises if any is denied."""
        asked = set()
        for permission in sorted(needs):
            if (
                permission.effect is Effect.FILES
                and permission.subject
                and self._home.holds(permission.subject)
            ):
                raise policy_blocked(OWN_FILES)
            for addresses in self.reserved:
                if addresses.includes(permission.origin or attached_site(permission)):
                    raise policy_blocked(addresses.reason)
            result = decide(
                self._config.settings.policy, permission, authorization.agent, session.name
            )
            if result.decision == "deny":
                raise self._denial(permission, result.rule or 0)
            if grant := self._grants.denial(permission, authorization.agent, session.name):
                raise policy_blocked(
                    READ_ONLY if grant.is_read_only else f"The operator never allows {permission}."
                )
            if result.decision == "ask" and not (
                authorization.covers(permission)
                or self._grants.allowance(permission, authorization.agent, session.name)
            ):
                asked.add(permission)
        return asked

    def _denial(self, permission: Permission, number: int) -> Failure:
        rule = self._config.settings.policy.rules[number - 1]
        if not (permission.origin == EVERY_ORIGIN and rule.origin and rule.origin != EVERYWHERE):
            return policy_blocked(f"Rule {number} of the operator's policy denies {permission}.")
        hint = ' With `effect = "navigate"`, the rule would only keep agents off that site.'
        return policy_blocked(
            f"This needs {permission}, and rule {number} of the operator's policy denies it on "
            f"{rule.origin.host}. Only the operator can change that."
            + ("" if rule.effect else hint)
        )

    def restricts_commits(self, session: Session, agent: str) -> bool:
        """Whether any commit of the agent in this session could be asked about or denied."""
        policy = self._config.settings.policy
        return may_restrict(policy, Effect.COMMIT, agent, session.name) or self._grants.may_deny(
            Effect.COMMIT, session.name
        )

    def allowed_by(self, needs: set[Permission], session: Session, agent: str) -> str:
        """Names the rules, grants or preset by which these permissions need no approval."""
        policy, sources = self._config.settings.policy, []
        for permission in sorted(needs):
            result = decide(policy, permission, agent, session.name)
            grant = self._grants.allowance(permission, agent, session.name)
            if grant and result.decision == "ask":
                lasting = "for the session" if grant.session else "always"
                sources.append(f"{grant.by or 'the operator'}, who had allowed it {lasting}")
            else:
                sources.append(
                    f"rule {result.rule}" if result.rule else f"the {policy.preset} preset"
                )
        return " and ".join(dict.fromkeys(sources))

    def is_ruled(self, permission: Permission, session: Session, agent: str) -> bool:
        """Whether a rule, and not the preset, asks about the permission or denies it."""
        result = decide(self._config.settings.policy, permission, agent, session.name)
        return result.rule is not None and result.decision != "allow"

    def once_per_origin(self, permission: Permission, session: Session, agent: str) -> bool:
        """Whether one approval of the permission lasts for the session, as in the strict preset."""
        result = decide(self._config.settings.policy, permission, agent, session.name)
        return permission.effect in LOOKING and result.decision == "ask" and result.rule is None

    def require(
        self, permission: Permission, session: Session, authorization: Authorization
    ) -> None:
        """Raises `ApprovalNeeded` if the permission needs approval, or a `Failure` if denied."""
        if self.needing_approval({permission}, session, authorization):
            raise ApprovalNeeded(permission)

    def page_request(
        self, session: Session, page_request: PageRequest
    ) -> Failure | Permission | None:
        """Decides about a page's request.

        Returns None to allow it, a `Failure` to block it, or the `Permission` that must be approved
        first.
        """
        origin = origin_of(page_request.url)
        if origin == FILE and self._home.holds(path_of(page_request.url)):
            return policy_blocked(OWN_FILES)
        for addresses in self.reserved:
            if addresses.patterns and addresses.includes(origin):
                return policy_blocked(addresses.reason)
        if not session.options.allows(page_request.url):
            return policy_blocked(f"{origin} is not among this session's --allowed-domains.")
        if _operator_has_helm(session):
            return None
        permission = Permission(Effect.NAVIGATE, origin)
        if origin == FILE and (
            page_request.document or not _beside_a_page(session, page_request.url)
        ):
            permission = Permission(Effect.FILES, subject=path_of(page_request.url))
        try:
            asked = self.needing_approval({permission}, session, session.authorization)
        except Failure as failure:
            return failure
        if session.helm:
            # A link's holder is not the operator, so denials hold. A sign-in may lead to any site.
            unapproved_file = asked and permission.effect is Effect.FILES
            return (
                policy_blocked("A live link cannot open local files.") if unapproved_file else None
            )
        tabs = session.browser.tabs if session.browser else []
        already_there = origin != FILE and any(origin_of(tab.page.url) == origin for tab in tabs)
        # A site's frame is only ever denied: asking about each would bury the operator in adverts.
        gated = page_request.target_id or origin == FILE
        return permission if asked and gated and not already_there else None

    def blocklist(self, host: BrowserOwner) -> Blocklist:
        """Returns the sites for which the rules now make `page_request` block the session."""
        assert isinstance(host, Session)
        if _operator_has_helm(host):
            return Blocklist()
        return denied_origins(self._config.settings.policy, host.authorization.agent, host.name)

    def frame_permissions(
        self, permission: Permission, session: Session, agent: str
    ) -> set[Permission]:
        """Returns the same permission for each origin in the page's frames that a rule matches.

        Refs, keys, the mouse and screenshots all reach into frames.
        """
        frames = session.tab.page.frames if session.tab else []
        origins = filter(is_site, (origin_of(frame.url) for frame in frames))
        needs = {Permission(permission.effect, each) for each in origins}
        policy = self._config.settings.policy
        return {n for n in needs if decide(policy, n, agent, session.name).rule}


def _operator_has_helm(session: Session) -> bool:
    """Whether a console has the helm. The policy binds only agents and the holders of links."""
    return bool(session.helm and not through_link(session.helm))


def _beside_a_page(session: Session, url: str) -> bool:
    """Whether a style, script or picture lies in the folder of a local page that is open."""
    tabs = session.browser.tabs if session.browser else []
    pages = (Path(path_of(tab.page.url)) for tab in tabs if origin_of(tab.page.url) == FILE)
    return any(Path(path_of(url)).resolve().is_relative_to(p.resolve().parent) for p in pages)
