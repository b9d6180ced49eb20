"""A SQLite file, by default the one behind the journal and the saved grants."""

import glob
import logging
import os
import sqlite3
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

IN_MEMORY = ":memory:"
_LOCK_SECONDS = 0.2  # the whole hub waits while another program has the file locked
_HEADER_BYTES = 100
_ASIDE = ".damaged-"

Record = TypeVar("Record")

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
    "ALTER TABLE pauses RENAME TO former_pauses;",  # `Pauses` moves them to their own file
]


class DatabaseTooNew(Exception):
    def __init__(self, path: str | Path) -> None:
        super().__init__(f"{path} was written by a newer Pilothouse; upgrade this one")


def aside_name(path: str) -> str:
    """A name under which to keep a damaged file."""
    return f"{path}{_ASIDE}{time.time_ns()}"


def kept_aside(path: str) -> list[str]:
    return sorted(glob.glob(f"{glob.escape(path)}{_ASIDE}*[0-9]"))


def is_gone(path: str) -> bool:
    """Whether the file is missing, or so short that SQLite would take it for a new one."""
    return not os.path.exists(path) or os.path.getsize(path) < _HEADER_BYTES


class Database:
    """The hub's own. Whenever it proves damaged, it is kept aside and a new one takes its place."""

    def __init__(
        self, path: str, migrations: list[str] = MIGRATIONS, *, expected: bool = False
    ) -> None:
        """`expected` says that there was a file before, so that to find none is damage."""
        self.path = path
        self.expected = expected
        self.found_version = 0  # of the file's format before it was migrated; 0 for a new file
        self._bad_rows: dict[str, None] = {}
        self._opened = False
        self._migrations = migrations
        self._connection: sqlite3.Connection | None = None
        self._listeners: list[Callable[[str], None]] = []

    def execute(self, statement: str, values: Any = ()) -> list[sqlite3.Row]:
        """All its rows at once, since damage may show at any of them."""
        if not self._opened:
            self._opened = True
            if self.expected and is_gone(self.path):
                self._set_aside()
        try:
            return self._connected().execute(statement, values).fetchall()
        except Exception as error:
            if not is_damage(error):
                raise
            self._set_aside()
        return self._connected().execute(statement, values).fetchall()

    def records(
        self, kind: str, shape: Callable[..., Record], statement: str, values: Any = ()
    ) -> list[Record]:
        """The rows as `shape` takes them. One that it refuses is skipped, and among `problems`."""
        found = []
        for row in self.execute(statement, values):
            try:
                found.append(shape(**row))
            except ValueError:
                self._bad_rows[f"{kind} {row['id']}"] = None
        return found

    @property
    def problems(self) -> list[str]:
        rows = ", ".join(list(self._bad_rows)[:10])
        problem = f"Rows of {self.path} cannot be read, and are skipped: {rows}."
        return [problem] if rows else []

    def check_file(self) -> None:
        """Begin anew if the file has gone, since SQLite would go on writing to no avail."""
        if self._connection and is_gone(self.path):
            self._set_aside()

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
                self.found_version = _migrate(self._connection, self.path, self._migrations)
            except Exception as error:
                if not is_damage(error):
                    self.close()  # so that the next statement tries again
                raise
        return self._connection

    def _set_aside(self) -> None:
        aside = aside_name(self.path)
        for suffix in ("-wal", "-shm", ""):
            with suppress(FileNotFoundError):
                os.rename(self.path + suffix, aside + suffix)
        Path(aside).touch(0o600)  # even if nothing was left, since it is what tells of the damage
        self._bad_rows.clear()
        self.close()  # only now: SQLite merges its log into a file that has not moved
        logging.getLogger(__name__).warning("A database was damaged; it is now %s", aside)
        for listener in self._listeners:
            listener(aside)


class ReadOnlyDatabase(Database):
    """For looking while a hub may run. Damage is reported, and left to the hub."""

    _mode = "ro"

    def execute(self, statement: str, values: Any = ()) -> list[sqlite3.Row]:
        if self._connection is None:
            uri = f"{Path(self.path).as_uri()}?mode={self._mode}"
            connection = sqlite3.connect(uri, uri=True, isolation_level=None)
            self.found_version = _prepare(connection, self.path, self._migrations)
            self._connection = connection
        return self._connection.execute(statement, values).fetchall()


class ExistingDatabase(ReadOnlyDatabase):
    """For writing while no hub runs. It is neither created, migrated nor replaced."""

    _mode = "rw"


def is_damage(error: Exception) -> bool:
    """Text that is not UTF-8 is Python's finding, so that error has no code of SQLite's."""
    if not hasattr(error, "sqlite_errorcode"):
        return isinstance(error, sqlite3.OperationalError | UnicodeDecodeError)
    return error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def _casefold(text: bytes) -> str:
    """It takes bytes, so that one row which is not UTF-8 fails no search."""
    return text.decode(errors="replace").casefold()


def _prepare(connection: sqlite3.Connection, path: str, migrations: list[str]) -> int:
    """Gives the version of the file's format."""
    connection.row_factory = sqlite3.Row
    connection.create_function("casefold", 1, _casefold, deterministic=True)
    version = int(connection.execute("PRAGMA user_version").fetchone()[0])
    if version > len(migrations):
        raise DatabaseTooNew(path)
    return version


def _migrate(connection: sqlite3.Connection, path: str, migrations: list[str]) -> int:
    """Gives the version that the file had."""
    found = _prepare(connection, path, migrations)
    connection.execute("PRAGMA journal_mode = WAL")
    # Every commit survives the death of the process; only a power cut can take the last few.
    connection.execute("PRAGMA synchronous = NORMAL")
    for version in range(found, len(migrations)):
        connection.executescript(
            f"BEGIN; {migrations[version]} PRAGMA user_version = {version + 1}; COMMIT;"
        )
    return found
