"""Stores implicit sessions in the vault, so that their agents can come back to them."""

import itertools
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from weakref import WeakKeyDictionary

import anyio.to_thread
from pydantic import BaseModel

from pilothouse.base.failures import Failure
from pilothouse.browser.options import LaunchOptions
from pilothouse.browser.storage_state import StorageState
from pilothouse.sessions.merging import entries_of, state_of
from pilothouse.sessions.restore_keys import RestoreRules
from pilothouse.sessions.session import Session
from pilothouse.storage.vault import Vault

IDLE_COLLECTION = "idle"
KEPT_DAYS = 30
_MAX_RECORDS = 8  # of one session


class SavedSession(BaseModel):
    """Holds an implicit session, as it was closed or as it was last saved while it ran."""

    version: int = 2
    state: StorageState
    url: str
    reopens: bool = True  # whether opening `url` gives the page that the session was on
    options: LaunchOptions
    idle_seconds: float | None
    download_folder: Path | None
    target: str = ""
    rules: RestoreRules = RestoreRules()
    known_sites: list[str] | None = None  # None unless it holds a sign-in; see `KnownSites`


class IdleStore:
    """Reads and writes the `SavedSession` of each implicit session.

    A record that cannot be read may only lack its key, so it is never deleted or overwritten. The
    session is saved beside it, as `NAME~1`. Once both can be read they are merged, and the earlier
    one wins.
    """

    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._unreadable = WeakKeyDictionary[Session, set[str]]()
        # A cache of the last read, since a session's start asks for its record several times.
        self._last: tuple[Session, SavedSession] | None = None
        with suppress(OSError):
            for name in vault.older_than(IDLE_COLLECTION, KEPT_DAYS):
                vault.delete(IDLE_COLLECTION, name)

    def is_unreadable(self, session: Session) -> bool:
        return bool(self._unreadable.get(session))

    def get(self, session: Session) -> SavedSession | None:
        if self._last and self._last[0] is session:
            return self._last[1]
        records = list(self._read(session))
        if not records:
            return None
        saved, *later = records
        for other in later:
            entries = entries_of(other.state) | entries_of(saved.state)
            saved.state = state_of(entries, saved.state.not_kept)
        self._last = session, saved
        return saved

    async def put(self, session: Session, saved: SavedSession) -> None:
        def write() -> None:
            self._vault.put(IDLE_COLLECTION, name, saved.model_dump(mode="json", by_alias=True))

        name, *others = self._own_names(session)
        await anyio.to_thread.run_sync(write)
        self._delete(others)

    def delete(self, session: Session) -> None:
        self._delete(self._own_names(session))

    def _delete(self, names: list[str]) -> None:
        self._last = None
        for name in names:
            self._vault.delete(IDLE_COLLECTION, name)

    def _read(self, session: Session) -> Iterator[SavedSession]:
        """Yields the session's readable records, and tells the agent once of an unreadable one."""
        known = self._unreadable.setdefault(session, set())
        for name in itertools.islice(_names(session), _MAX_RECORDS):
            try:
                saved = self._vault.load(IDLE_COLLECTION, name, SavedSession)
            except Failure as failure:
                if not known:
                    session.notify(
                        "The session's earlier cookies and storage are lost to it while they "
                        f"cannot be read: {failure.message} Nothing was deleted."
                    )
                known.add(name)
            else:
                # A browser that started without this record must not overwrite it.
                if saved and not (session.browser and name in known):
                    known.discard(name)
                    yield saved

    def _own_names(self, session: Session) -> list[str]:
        """Returns the names of the records that the session may overwrite or delete."""
        unreadable = self._unreadable.get(session, ())
        names = (name for name in _names(session) if name not in unreadable)
        return list(itertools.islice(names, max(1, _MAX_RECORDS - len(unreadable))))


def _names(session: Session) -> Iterator[str]:
    yield session.name
    yield from (f"{session.name}~{number}" for number in itertools.count(1))
