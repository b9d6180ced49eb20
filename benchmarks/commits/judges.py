"""Reads an app's data from its database or its files."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing, suppress
from fnmatch import fnmatch
from pathlib import Path

from .app import Data


def tables(database: Path, skip: Sequence[str] = ()) -> Data:
    """The rows of each SQLite table. `skip` holds globs for a `table` or a `table.column`."""
    found = {}
    with _reading(database) as db:
        db.execute("BEGIN")
        for (table,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'"):
            if not _matches(table, [*skip, "sqlite_*"]):
                rows = db.execute(f'SELECT * FROM "{table}"')
                kept = [not _matches(f"{table}.{each[0]}", skip) for each in rows.description]
                found[table] = [
                    [v for v, keep in zip(row, kept, strict=True) if keep] for row in rows
                ]
    return found


def query(database: Path, sql: str) -> list[tuple[object, ...]]:
    """The rows that one SQLite query gives."""
    with _reading(database) as db:
        return db.execute(sql).fetchall()


def files(folder: Path, skip: Sequence[str] = ()) -> Data:
    """The content of each file, and None for each folder. `skip` holds globs for relative paths."""
    found = {}
    for path in folder.rglob("*"):
        if not _matches(name := path.relative_to(folder).as_posix(), skip):
            # The app may remove a file while it is being read.
            with suppress(FileNotFoundError):
                found[name] = None if path.is_dir() else path.read_bytes()
    return found


def differences(before: Data, after: Data) -> list[str]:
    """The names of the tables or files that differ."""
    absent = object()
    return sorted(
        key for key in {*before, *after} if before.get(key, absent) != after.get(key, absent)
    )


def _reading(database: Path) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True, timeout=30))


def _matches(name: str, globs: Sequence[str]) -> bool:
    return any(fnmatch(name, glob) for glob in globs)
