"""Remembers how far the operator has looked, and sums up what has happened since."""

import sqlite3
import time
from contextlib import suppress
from dataclasses import replace
from typing import Literal

from pilothouse.protocol.timeline import AwaySummary
from pilothouse.storage.database import Database
from pilothouse.storage.journal import Journal
from pilothouse.storage.journal_reader import JournalQuery, JournalReader

_LISTED = 100
_LISTS: dict[str, Literal["sent", "missed", "denied", "failures"]] = {
    "changes": "sent",
    "missed": "missed",
    "denied": "denied",
    "failures": "failures",
}


class Away:
    """Keeps one mark for all consoles, since any operator's look counts."""

    def __init__(self, database: Database, journal: Journal) -> None:
        self._database = database
        self._journal = journal
        self._revision, self._at = 0, None
        for revision, at in database.execute("SELECT revision, at FROM seen"):
            self._revision, self._at = revision, at

    def mark_seen(self, revision: int | None) -> None:
        latest = self._journal.revision()
        self._revision = max(self._revision, latest if revision is None else min(revision, latest))
        self._at = time.time()
        with suppress(sqlite3.Error, OSError):  # the next hub then shows some rows again
            self._database.execute("REPLACE INTO seen VALUES (1, ?, ?)", (self._revision, self._at))

    def summarize(self, journal: JournalReader) -> AwaySummary:
        latest = journal.revision()
        since = JournalQuery(revisions=(self._revision, latest))
        queries = {name: replace(since, only=only) for name, only in _LISTS.items()}
        return AwaySummary(
            since=self._at,
            revision=latest,
            counts={name: journal.count(q) for name, q in (queries | {"rows": since}).items()},
            **{name: journal.latest(query, _LISTED)[::-1] for name, query in queries.items()},
        )
