"""Opens the journal's file for reading, whether or not a hub is running."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from pilothouse.base.failures import upstream_error
from pilothouse.base.home import Home
from pilothouse.storage.database import DatabaseTooNew, MigratedCopy
from pilothouse.storage.journal_reader import JournalReader


@contextmanager
def read_journal(home: Home) -> Iterator[JournalReader]:
    """Yields a reader with its own read-only connection. A bad file raises a `Failure`."""
    try:
        with closing(MigratedCopy(home.database)) as database:
            yield JournalReader(database)
    except DatabaseTooNew as error:
        raise upstream_error(str(error)) from None
    except sqlite3.Error as error:
        raise upstream_error(
            f"The journal {home.database} cannot be read: {error}. If it is damaged, a hub keeps "
            "it aside and begins a new one, as it starts or within a minute."
        ) from None
