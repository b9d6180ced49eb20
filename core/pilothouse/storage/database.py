"""Opening a SQLite file, by default the one behind the journal and the saved grants."""

import logging
import os
import sqlite3
import time
from pathlib import Path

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
    """
]


class DatabaseTooNew(Exception):
    pass


def open_database(path: str, migrations: list[str] = MIGRATIONS) -> sqlite3.Connection:
    """Open for the hub. A damaged file is kept aside, never overwritten."""
    try:
        return _migrate(path, migrations)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise
        aside = f"{path}.damaged-{time.time_ns()}"
        for suffix in ("", "-wal", "-shm"):
            if os.path.exists(path + suffix):
                os.rename(path + suffix, aside + suffix)
        logging.getLogger(__name__).warning("The database was damaged; it is now %s", aside)
        return _migrate(path, migrations)


def read_database(path: str, migrations: list[str] = MIGRATIONS) -> sqlite3.Connection:
    return _checked(sqlite3.connect(f"{Path(path).as_uri()}?mode=ro", uri=True), path, migrations)


def _checked(
    connection: sqlite3.Connection, path: str, migrations: list[str]
) -> sqlite3.Connection:
    connection.row_factory = sqlite3.Row
    connection.create_function("casefold", 1, str.casefold, deterministic=True)
    if _version(connection) > len(migrations):
        raise DatabaseTooNew(f"{path} was written by a newer Pilothouse; upgrade this one")
    return connection


def _version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def _migrate(path: str, migrations: list[str]) -> sqlite3.Connection:
    Path(path).touch(0o600)
    connection = _checked(sqlite3.connect(path, isolation_level=None), path, migrations)
    connection.execute("PRAGMA journal_mode = WAL")
    # Every commit survives the death of the process; only a power cut can take the last few.
    connection.execute("PRAGMA synchronous = NORMAL")
    for version in range(_version(connection), len(migrations)):
        connection.executescript(
            f"BEGIN; {migrations[version]} PRAGMA user_version = {version + 1}; COMMIT;"
        )
    return connection
