"""The files that Pilothouse wrote, so that it can tell them from files that are somebody's work."""

import os
import sqlite3
from contextlib import suppress
from pathlib import Path

from pilothouse.storage.database import Database

REMEMBERED = 100_000
MIGRATIONS = ["CREATE TABLE outputs (path BLOB NOT NULL UNIQUE, stamp TEXT NOT NULL);"]


def stamp_of(path: Path) -> str | None:
    """Differs after any change, even one that keeps the size and puts the date back."""
    with suppress(OSError):
        status = os.stat(path)
        return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    return None


class Outputs:
    """A file that could not be noted or looked up counts as somebody else's."""

    def __init__(self, state_folder: str) -> None:
        self.database = Database(os.path.join(state_folder, "outputs.db"), MIGRATIONS)

    def note(self, path: Path) -> None:
        with suppress(sqlite3.Error, OSError):
            self.database.execute("REPLACE INTO outputs VALUES (?, ?)", _row(path))
            self.database.execute(
                "DELETE FROM outputs WHERE rowid <= (SELECT max(rowid) FROM outputs) - ?",
                (REMEMBERED,),
            )

    def is_own(self, path: Path) -> bool:
        """Whether Pilothouse wrote the file, and nobody has changed it since."""
        with suppress(sqlite3.Error, OSError):
            query = "SELECT 1 FROM outputs WHERE path = ? AND stamp = ?"
            return bool(self.database.execute(query, _row(path)))
        return False


def _row(path: Path) -> tuple[bytes, str | None]:
    return os.fsencode(os.path.realpath(path)), stamp_of(path)
