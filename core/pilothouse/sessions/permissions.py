"""Applies the policy to what a call needs, and to where its pages go."""

from collections.abc import Callable
from pathlib import Path
from urllib.parse import unquote, urlsplit

from pilothouse.base.effects import Effect, Need
from pilothouse.base.failures import Failure, blocked
from pilothouse.base.home import Home
from pilothouse.base.origins import (
    EVERY,
    EVERYWHERE,
    FILE,
    Blocklist,
    OriginPattern,
    is_site,
    origin_of,
)
from pilothouse.browser.launch.endpoints import attached_site
from pilothouse.browser.owner import Host
from pilothouse.browser.session_browser import Passage
from pilothouse.config.reloader import LiveConfig
from pilothouse.sessions.blocklist import denied_origins
from pilothouse.sessions.grants import Grants
from pilothouse.sessions.helm import through_link
from pilothouse.sessions.policy import LOOKING, decide
from pilothouse.sessions.session import Clearance, Session

OWN_FILES = "Pilothouse's own config and secrets are out of bounds for every command."
OWN_PORT = "That is Pilothouse's own address, which is out of bounds for every command and page."
WATCHED_PORT = "That address belongs to a session of agent-browser, so it is out of bounds."


class Unapproved(Exception):
    """The call cannot go on until a person has approved these."""

    def __init__(self, *needs: Need) -> None:
        self.needs = frozenset(needs)


def path_of(file_url: str) -> str:
    return unquote(urlsplit(file_url.replace("\\", "/")).path).replace("\0", "")


class Checkpoint:
    def __init__(
        self,
        home: Home,
        config: LiveConfig,
        grants: Grants,
        is_own: Callable[[str], bool],
        is_watched: Callable[[str], bool],
        own_addresses: Callable[[], list[OriginPattern]] = list,
    ) -> None:
        self.own_addresses = own_addresses
        self._is_own = is_own
        self._is_watched = is_watched
        self._home = home
        self._config = config
        self._grants = grants

    def unapproved(self, needs: set[Need], session: Session, clearance: Clearance) -> set[Need]:
        """Those of `needs` that a person must be asked about. Raises if a rule denies any."""
        asked = set()
        for need in sorted(needs):
            if need.effect is Effect.FILES and need.subject and self._home.holds(need.subject):
                raise blocked(OWN_FILES)
            if self._is_own(need.origin or attached_site(need)):
                raise blocked(OWN_PORT)
            if self._is_watched(need.origin or attached_site(need)):
                raise blocked(WATCHED_PORT)
            ruling = decide(self._config.settings.policy, need, clearance.agent, session.name)
            if ruling.decision == "deny":
                raise self._denial(need, ruling.rule or 0)
            if ruling.decision == "ask" and not (
                clearance.blanket
                or need in clearance.approved
                or self._grants.covers(need, clearance.agent, session.name)
            ):
                asked.add(need)
        return asked

    def _denial(self, need: Need, number: int) -> Failure:
        rule = self._config.settings.policy.rules[number - 1]
        if not (need.origin == EVERY and rule.origin and rule.origin != EVERYWHERE):
            return blocked(f"Rule {number} of the operator's policy denies {need}.")
        hint = ' With `effect = "navigate"`, the rule would only keep agents off that site.'
        return blocked(
            f"This needs {need}, and rule {number} of the operator's policy denies it on "
            f"{rule.origin.host}. Only the operator can change that." + hint * (not rule.effect)
        )

    def once_per_origin(self, need: Need, session: Session, agent: str) -> bool:
        """Whether one approval of `need` lasts for the session, as the strict preset has it."""
        ruling = decide(self._config.settings.policy, need, agent, session.name)
        return need.effect in LOOKING and ruling.decision == "ask" and ruling.rule is None

    def require(self, need: Need, session: Session, clearance: Clearance) -> None:
        if self.unapproved({need}, session, clearance):
            raise Unapproved(need)

    def passage(self, session: Session, passage: Passage) -> Failure | Need | None:
        origin = origin_of(passage.url)
        if origin == FILE and self._home.holds(path_of(passage.url)):
            return blocked(OWN_FILES)
        if self._is_own(origin):
            return blocked(OWN_PORT)
        if not session.options.allows(passage.url):
            return blocked(f"{origin} is not among this session's --allowed-domains.")
        if _operator_steers(session):
            return None
        need = Need(Effect.NAVIGATE, origin)
        if origin == FILE and (passage.document or not _beside_a_page(session, passage.url)):
            need = Need(Effect.FILES, subject=path_of(passage.url))
        try:
            asked = self.unapproved({need}, session, session.clearance)
        except Failure as failure:
            return failure
        if session.helm:
            # A link's holder is not the operator, so denials hold. A sign-in may lead to any site.
            unapproved_file = asked and need.effect is Effect.FILES
            return blocked("A live link cannot open local files.") if unapproved_file else None
        tabs = session.browsing.tabs if session.browsing else []
        already_there = origin != FILE and any(origin_of(tab.page.url) == origin for tab in tabs)
        # A site's frame is only ever denied: asking about each would bury the operator in adverts.
        gated = passage.target_id or origin == FILE
        return need if asked and gated and not already_there else None

    def blocklist(self, host: Host) -> Blocklist:
        """The sites for which the rules make `passage` refuse a session's requests, as of now."""
        assert isinstance(host, Session)
        if _operator_steers(host):
            return Blocklist()
        return denied_origins(self._config.settings.policy, host.clearance.agent, host.name)

    def framed(self, need: Need, session: Session, agent: str) -> set[Need]:
        """The same need on each origin in the page's frames that a rule speaks of.

        Refs, keys, the mouse and screenshots all reach into frames.
        """
        frames = session.tab.page.frames if session.tab else []
        origins = filter(is_site, (origin_of(frame.url) for frame in frames))
        needs, policy = {Need(need.effect, each) for each in origins}, self._config.settings.policy
        return {n for n in needs if decide(policy, n, agent, session.name).rule}


def _operator_steers(session: Session) -> bool:
    """The policy is about agents, and about whoever holds their links."""
    return bool(session.helm and not through_link(session.helm))


def _beside_a_page(session: Session, url: str) -> bool:
    """Whether a style, script or picture lies in the folder of a local page that is open."""
    tabs = session.browsing.tabs if session.browsing else []
    pages = (Path(path_of(tab.page.url)) for tab in tabs if origin_of(tab.page.url) == FILE)
    return any(Path(path_of(url)).resolve().is_relative_to(p.resolve().parent) for p in pages)
