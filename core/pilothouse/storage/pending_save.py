"""Saves what the hub holds in memory, and remembers to try again if that fails."""

import sqlite3
from collections.abc import Callable

from pilothouse.base.failures import upstream_error
from pilothouse.storage.database import Database


class PendingSave:
    """Calls `write` when there is something to save, which a damaged file also causes."""

    def __init__(self, database: Database, write: Callable[[], None]) -> None:
        self._write = write
        self._is_due = False
        database.on_damage(lambda _: self.note_change())

    def note_change(self) -> None:
        self._is_due = True

    def run(self) -> None:
        """Writes any unsaved change. If that raises, the change stays in force and stays due."""
        if not self._is_due:
            return
        self._is_due = False
        try:
            self._write()
        except (sqlite3.Error, OSError) as error:
            self._is_due = True
            raise upstream_error(
                f"That is in force, but cannot be saved ({error}). Free some space on the disk "
                "before the hub stops, or it will be undone."
            ) from None
