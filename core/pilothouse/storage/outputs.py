"""Remembers the files that Pilothouse wrote, to tell them from files that are somebody's work."""

import os
import sqlite3
from contextlib import suppress
from pathlib import Path

from pilothouse.storage.database import Database

MAX_ROWS = 100_000
MIGRATIONS = ["CREATE TABLE outputs (path BLOB NOT NULL UNIQUE, stamp TEXT NOT NULL);"]


def stamp_of(path: Path) -> str | None:
    """Return a stamp of a file's state, or None if it cannot be examined.

    The stamp differs after any change, even one that keeps the size and puts the date back.
    """
    with suppress(OSError):
        status = os.stat(path)
        return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    return None


class Outputs:
    """Records each file that Pilothouse writes, with its stamp.

    A file that could not be recorded or looked up counts as somebody else's.
    """

    def __init__(self, state_folder: str) -> None:
        self.database = Database(os.path.join(state_folder, "outputs.db"), MIGRATIONS)

    def note(self, path: Path) -> None:
        """Record that Pilothouse has just written this file."""
        with suppress(sqlite3.Error, OSError):
            self.database.execute("REPLACE INTO outputs VALUES (?, ?)", _row(path))
            self.database.execute(
                "DELETE FROM outputs WHERE rowid <= (SELECT max(rowid) FROM outputs) - ?",
                (MAX_ROWS,),
            )

    def is_own(self, path: Path) -> bool:
        """Whether Pilothouse wrote the file, and nobody has changed it since."""
        with suppress(sqlite3.Error, OSError):
            query = "SELECT 1 FROM outputs WHERE path = ? AND stamp = ?"
            return bool(self.database.execute(query, _row(path)))
        return False


def _row(path: Path) -> tuple[bytes, str | None]:
    return os.fsencode(os.path.realpath(path)), stamp_of(path)
