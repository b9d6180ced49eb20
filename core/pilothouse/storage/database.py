"""Opens and migrates SQLite files, and replaces those that are damaged."""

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
_DAMAGED_SUFFIX = ".damaged-"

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
    """
    ALTER TABLE grants ADD COLUMN control TEXT NOT NULL DEFAULT '';
    ALTER TABLE grants ADD COLUMN decision TEXT NOT NULL DEFAULT 'allow';
    ALTER TABLE grants ADD COLUMN session TEXT;
    """,
    """
    ALTER TABLE grants ADD COLUMN by TEXT NOT NULL DEFAULT '';
    ALTER TABLE journal ADD COLUMN position INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE journal ADD COLUMN asked_in INTEGER;
    ALTER TABLE journal ADD COLUMN facts TEXT NOT NULL DEFAULT '{}';
    ALTER TABLE journal ADD COLUMN words TEXT NOT NULL DEFAULT '';
    ALTER TABLE journal ADD COLUMN change TEXT;
    UPDATE journal SET position = id;
    CREATE INDEX journal_by_position ON journal (position);
    CREATE INDEX journal_by_session ON journal (session, position);
    CREATE INDEX journal_by_asker ON journal (asked_in) WHERE asked_in IS NOT NULL;
    CREATE INDEX journal_by_parent ON journal (parent) WHERE parent IS NOT NULL;
    CREATE TABLE seen (id INTEGER PRIMARY KEY, revision INTEGER NOT NULL, at REAL NOT NULL);
    """,
    """
    CREATE TABLE devices (
        id TEXT PRIMARY KEY,
        name TEXT NOT NULL,
        credential_hash TEXT NOT NULL,
        address TEXT NOT NULL,
        paired_at REAL NOT NULL,
        last_seen_at REAL NOT NULL
    );
    """,
]


class DatabaseTooNew(Exception):
    """Raised for a stored file whose format is newer than this release knows."""

    def __init__(self, path: str | Path) -> None:
        super().__init__(f"{path} was written by a newer Pilothouse; upgrade this one")


def damaged_copy_name(path: str) -> str:
    """Return a new name under which to keep a damaged file."""
    return f"{path}{_DAMAGED_SUFFIX}{time.time_ns()}"


def damaged_copies(path: str) -> list[str]:
    """List the damaged copies that have been kept of a file."""
    return sorted(glob.glob(f"{glob.escape(path)}{_DAMAGED_SUFFIX}*[0-9]"))


def is_missing(path: str) -> bool:
    """Whether the file is missing, or so short that SQLite would take it for a new one."""
    return not os.path.exists(path) or os.path.getsize(path) < _HEADER_BYTES


class Database:
    """Wraps a SQLite file of the hub, by default the one with the journal and saved grants.

    It connects and migrates on first use. Whenever the file proves damaged, it is kept aside and a
    new one takes its place.
    """

    def __init__(
        self, path: str, migrations: list[str] = MIGRATIONS, *, expected: bool = False
    ) -> None:
        """Pass `expected` if the file existed before, so that its absence counts as damage."""
        self.path = path
        self.expected = expected
        self.found_version = 0  # of the file's format before it was migrated; 0 for a new file
        self._bad_rows: dict[str, None] = {}
        self._opened = False
        self._migrations = migrations
        self._connection: sqlite3.Connection | None = None
        self._listeners: list[Callable[[str], None]] = []

    def execute(self, statement: str, values: Any = ()) -> list[sqlite3.Row]:
        """Run a statement and fetch all its rows, since damage may show at any of them."""
        if not self._opened:
            self._opened = True
            if self.expected and is_missing(self.path):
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
        """Run a query, and build a `shape` from each row.

        A row that `shape` refuses is skipped, and listed in `problems` under `kind` and its id.
        """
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
        """Start a new file if this one has gone, since SQLite would write on into the lost one."""
        if self._connection and is_missing(self.path):
            self._set_aside()

    def on_damage(self, listener: Callable[[str], None]) -> None:
        """Call `listener` with the damaged file's new path whenever the file is replaced.

        The listener can then write again what it still has in memory.
        """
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
        damaged_copy = damaged_copy_name(self.path)
        for suffix in ("-wal", "-shm", ""):
            with suppress(FileNotFoundError):
                os.rename(self.path + suffix, damaged_copy + suffix)
        Path(damaged_copy).touch(
            0o600
        )  # even if nothing was left, since the damage is reported from it
        self._bad_rows.clear()
        self.close()  # only now: SQLite merges its log into a file that has not moved
        logging.getLogger(__name__).warning("A database was damaged; it is now %s", damaged_copy)
        for listener in self._listeners:
            listener(damaged_copy)


class ReadOnlyDatabase(Database):
    """Reads a database while a hub may be running. Damage is raised, and left to the hub."""

    _mode = "ro"

    def execute(self, statement: str, values: Any = ()) -> list[sqlite3.Row]:
        if self._connection is None:
            uri = f"{Path(self.path).as_uri()}?mode={self._mode}"
            connection = sqlite3.connect(uri, uri=True, isolation_level=None)
            self.found_version = _prepare(connection, self.path, self._migrations)
            self._connection = connection
        return self._connection.execute(statement, values).fetchall()


class MigratedCopy(ReadOnlyDatabase):
    """Reads a database in today's format. A file in an older one is migrated in memory."""

    _copy: sqlite3.Connection | None = None
    _copied_version = -1  # SQLite's count of the file's changes

    def execute(self, statement: str, values: Any = ()) -> list[sqlite3.Row]:
        if super().execute("PRAGMA user_version")[0][0] >= len(self._migrations):
            return super().execute(statement, values)
        version = super().execute("PRAGMA data_version")[0][0]
        if not self._copy or version != self._copied_version:
            assert self._connection
            self._copy = self._copy or sqlite3.connect(IN_MEMORY, isolation_level=None)
            self._connection.backup(self._copy)
            _migrate(self._copy, self.path, self._migrations)
            self._copied_version = version
        return self._copy.execute(statement, values).fetchall()

    def close(self) -> None:
        if self._copy:
            self._copy.close()
        super().close()


class ExistingDatabase(ReadOnlyDatabase):
    """Writes to a database while no hub runs, and never creates, migrates or replaces it."""

    _mode = "rw"


def is_damage(error: Exception) -> bool:
    """Whether an error means that the file is corrupt.

    Text that is not UTF-8 is detected by Python, so that error has no SQLite code.
    """
    if not hasattr(error, "sqlite_errorcode"):
        return isinstance(error, sqlite3.OperationalError | UnicodeDecodeError)
    return error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def _casefold(text: bytes) -> str:
    """Fold case for SQL. It takes bytes, so that a row which is not UTF-8 fails no search."""
    return text.decode(errors="replace").casefold()


def _prepare(connection: sqlite3.Connection, path: str, migrations: list[str]) -> int:
    """Set up a connection, and return the version of the file's format."""
    connection.row_factory = sqlite3.Row
    connection.create_function("casefold", 1, _casefold, deterministic=True)
    version = int(connection.execute("PRAGMA user_version").fetchone()[0])
    if version > len(migrations):
        raise DatabaseTooNew(path)
    return version


def _migrate(connection: sqlite3.Connection, path: str, migrations: list[str]) -> int:
    """Bring the file to the current format, and return the version that it had."""
    found = _prepare(connection, path, migrations)
    connection.execute("PRAGMA journal_mode = WAL")
    # Every commit survives the death of the process; only a power cut can take the last few.
    connection.execute("PRAGMA synchronous = NORMAL")
    for version in range(found, len(migrations)):
        connection.executescript(
            f"BEGIN; {migrations[version]} PRAGMA user_version = {version + 1}; COMMIT;"
        )
    return found
