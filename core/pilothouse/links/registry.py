"""Each session's secret URLs, and who is connected through them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal
from weakref import WeakValueDictionary

from pilothouse.browser.browsing import Browsing
from pilothouse.concurrency import Beacon
from pilothouse.links.address import Address
from pilothouse.redaction.link_keys import new_link_key
from pilothouse.sessions.session import Session

Kind = Literal["live", "view", "cdp"]


@dataclass(frozen=True)
class _Link:
    token: str
    kind: Kind
    session: Session
    browsing: Browsing


class _Issued(dict[Kind, _Link]):
    """Kept by the browser's context, so that its links end with it."""


class Links:
    def __init__(self, address: Address, beacon: Beacon) -> None:
        self.address = address
        self._beacon = beacon
        self._links = WeakValueDictionary[str, _Link]()
        self._present: list[tuple[Session, Kind]] = []

    async def url(self, session: Session, kind: Kind) -> str:
        """BASE/KIND/TOKEN. A reply shows it whole only if it is among its `Outcome.issued`."""
        if not (browsing := session.browsing):
            raise session.loss()
        self.address.bind()
        issued = browsing.fitting(_Issued)
        if kind not in issued:
            link = issued[kind] = _Link(new_link_key(), kind, session, browsing)
            self._links[link.token] = link
        url = f"{self.address.base_url}/{kind}/{issued[kind].token}"
        return url.replace("http", "ws", 1) if kind == "cdp" else url

    def resolve(self, token: str, kind: Kind) -> Session | None:
        link = self._links.get(token)
        alive = link and link.kind == kind and link.session.browsing is link.browsing
        return link.session if link and alive and not link.session.closing else None

    @contextmanager
    def attending(self, session: Session, kind: Kind = "cdp") -> Iterator[None]:
        self._present.append((session, kind))
        self._beacon.flash()
        try:
            yield
        finally:
            self._present.remove((session, kind))
            self._beacon.flash()

    def attended(self, session: Session) -> bool:
        return any(each is session for each, _ in self._present)

    def connected(self, session: Session, kind: Kind) -> int:
        return self._present.count((session, kind))
