"""Issues each session's secret URLs, and counts who is connected through them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal
from weakref import WeakValueDictionary

from pilothouse.base.concurrency import ChangeSignal
from pilothouse.browser.session_browser import SessionBrowser
from pilothouse.features.links.address import WebAddress
from pilothouse.redaction.link_keys import new_link_key
from pilothouse.sessions.session import Session

LinkKind = Literal["live", "view", "cdp"]
CONSOLE = "the console"


@dataclass(frozen=True)
class Link:
    """One secret URL, which works for as long as its browser is the session's."""

    token: str
    kind: LinkKind
    session: Session
    browser: SessionBrowser
    owner: str | None  # `CONSOLE` or a device, as the journal names it. None: an agent has it
    admitted: set[str] = field(default_factory=set)  # the holders who may take the helm

    @property
    def from_phone_page(self) -> bool:
        return self.owner not in (None, CONSOLE)


class _IssuedLinks(dict[tuple[LinkKind, str | None], Link]):
    """Holds a browser's links, by kind and owner, so that they end with the browser."""


class Links:
    """Issues links, and finds them by their tokens."""

    def __init__(self, address: WebAddress, changes: ChangeSignal) -> None:
        self.address = address
        self._changes = changes
        self._links = WeakValueDictionary[str, Link]()

    async def url(self, session: Session, kind: LinkKind, owner: str | None = None) -> str:
        """Returns the session's link of this kind, as BASE/KIND/TOKEN, and issues it if need be.

        A reply masks the token unless the URL is among its `Outcome.unmasked`.
        """
        if not (browser := session.browser):
            raise session.loss()
        self.address.bind()
        unmasked, key = browser.state_for(_IssuedLinks), (kind, owner if kind == "live" else None)
        if key not in unmasked:
            link = unmasked[key] = Link(new_link_key(), kind, session, browser, key[1])
            self._links[link.token] = link
        url = f"{self.address.base_url}/{kind}/{unmasked[key].token}"
        return url.replace("http", "ws", 1) if kind == "cdp" else url

    def resolve(self, token: str, kind: LinkKind) -> Link | None:
        """Returns the link with this token and kind, if it still works."""
        link = self._links.get(token)
        alive = link and link.kind == kind and link.session.browser is link.browser
        return link if link and alive and not link.session.closing else None

    def end_all_of(self, owner: str) -> None:
        """Ends the links that were issued to this owner."""
        for link in [each for each in self._links.values() if each.owner == owner]:
            del self._links[link.token], link.browser.state_for(_IssuedLinks)[link.kind, owner]
        self._changes.notify()

    @contextmanager
    def track_client(self, session: Session, kind: LinkKind) -> Iterator[None]:
        """Counts a client in `session.link_clients` for as long as it is connected."""
        session.link_clients[kind] += 1
        self._changes.notify()
        try:
            yield
        finally:
            session.link_clients[kind] -= 1
            self._changes.notify()
