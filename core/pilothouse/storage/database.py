"""A SQLite file, by default the one behind the journal, the saved grants and the pauses."""

import logging
import os
import sqlite3
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

IN_MEMORY = ":memory:"
_LOCK_SECONDS = 0.2  # the whole hub waits while another program has the file locked

# One script per version of the format; `user_version` counts those that have run.
MIGRATIONS = [
    """
    CREATE TABLE journal (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        revision INTEGER NOT NULL,
        at REAL NOT NULL,
        kind TEXT NOT NULL,
        agent TEXT NOT NULL,
        session TEXT NOT NULL,
        summary TEXT NOT NULL,
        outcome TEXT NOT NULL,
        detail TEXT NOT NULL,
        by TEXT,
        ended_at REAL,
        parent INTEGER
    );
    CREATE INDEX journal_by_revision ON journal (revision);
    CREATE TABLE grants (
        id TEXT PRIMARY KEY,
        effect TEXT NOT NULL,
        origin TEXT NOT NULL,
        agent TEXT NOT NULL,
        created_at REAL NOT NULL
    );
    """,
    "CREATE TABLE pauses (everyone INTEGER NOT NULL, agents TEXT NOT NULL);",
]


class DatabaseTooNew(Exception):
    pass


class Database:
    """The hub's own. Whenever it proves damaged, it is kept aside and a new one takes its place."""

    def __init__(self, path: str, migrations: list[str] = MIGRATIONS) -> None:
        self.path = path
        self._migrations = migrations
        self._connection: sqlite3.Connection | None = None
        self._listeners: list[Callable[[str], None]] = []

    def execute(self, statement: str, values: Any = ()) -> list[sqlite3.Row]:
        """All its rows at once, since damage may show at any of them."""
        try:
            return self._connected().execute(statement, values).fetchall()
        except Exception as error:
            if not _is_damage(error):
                raise
            self._set_aside()
        return self._connected().execute(statement, values).fetchall()

    def on_damage(self, listener: Callable[[str], None]) -> None:
        """It is told where the file went, so that it can write again what it still knows."""
        self._listeners.append(listener)

    def close(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            connection.close()

    def _connected(self) -> sqlite3.Connection:
        if self._connection is None:
            if self.path != IN_MEMORY:
                Path(self.path).touch(0o600)
            self._connection = sqlite3.connect(self.path, _LOCK_SECONDS, isolation_level=None)
            try:
                _migrate(self._connection, self.path, self._migrations)
            except Exception as error:
                if not _is_damage(error):
                    self.close()  # so that the next statement tries again
                raise
        return self._connection

    def _set_aside(self) -> None:
        aside = f"{self.path}.damaged-{time.time_ns()}"
        for suffix in ("-wal", "-shm", ""):
            with suppress(FileNotFoundError):
                os.rename(self.path + suffix, aside + suffix)
        self.close()  # only now: SQLite merges its log into a file that has not moved
        logging.getLogger(__name__).warning("A database was damaged; it is now %s", aside)
        for listener in self._listeners:
            listener(aside)


class ReadOnlyDatabase(Database):
    """For looking while a hub may run. Damage is reported, and left to the hub."""

    def execute(self, statement: str, values: Any = ()) -> list[sqlite3.Row]:
        if self._connection is None:
            connection = sqlite3.connect(f"{Path(self.path).as_uri()}?mode=ro", uri=True)
            _prepare(connection, self.path, self._migrations)
            self._connection = connection
        return self._connection.execute(statement, values).fetchall()


def _is_damage(error: Exception) -> bool:
    """Text that is not UTF-8 is Python's finding, so that error has no code of SQLite's."""
    if not hasattr(error, "sqlite_errorcode"):
        return isinstance(error, sqlite3.OperationalError | UnicodeDecodeError)
    return error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def _prepare(connection: sqlite3.Connection, path: str, migrations: list[str]) -> int:
    """Gives the version of the file's format."""
    connection.row_factory = sqlite3.Row
    connection.create_function("casefold", 1, str.casefold, deterministic=True)
    version = int(connection.execute("PRAGMA user_version").fetchone()[0])
    if version > len(migrations):
        raise DatabaseTooNew(f"{path} was written by a newer Pilothouse; upgrade this one")
    return version


def _migrate(connection: sqlite3.Connection, path: str, migrations: list[str]) -> None:
    found = _prepare(connection, path, migrations)
    connection.execute("PRAGMA journal_mode = WAL")
    # Every commit survives the death of the process; only a power cut can take the last few.
    connection.execute("PRAGMA synchronous = NORMAL")
    for version in range(found, len(migrations)):
        connection.executescript(
            f"BEGIN; {migrations[version]} PRAGMA user_version = {version + 1}; COMMIT;"
        )
