"""The record of calls, decisions and take-overs. Callers pass text that is already redacted.

The exception is a link that a reply hands out whole, so links are masked here as well.
"""

import sqlite3
import time
from collections.abc import Callable
from dataclasses import dataclass

import anyio.lowlevel

from pilothouse.config.settings import JournalSettings
from pilothouse.failures import Category, Failure
from pilothouse.redaction.link_keys import mask_link_keys
from pilothouse.text import shorten
from pilothouse.wire.state import Entry

SUMMARY_LIMIT = 300
DETAIL_LIMIT = 4000
UNFINISHED = ("running", "waiting", "pending")
_COLUMNS = ", ".join(Entry.model_fields)
_NEXT_REVISION = "(SELECT coalesce(max(revision), 0) + 1 FROM journal)"
_TEXT = (
    "kind || ' ' || agent || ' ' || session || ' ' || summary || ' ' || outcome"
    " || ' ' || detail || ' ' || coalesce(by, '')"
)
_NO_END = 2**63 - 1
_STRIDE = 1000  # rows that a search reads before it lets the hub do something else


class Unwritable(Failure):
    def __init__(self, error: sqlite3.Error) -> None:
        super().__init__(
            Category.UPSTREAM_ERROR,
            f"Nothing was done, because the journal cannot be written ({error}). Free some space "
            "on the disk of Pilothouse's state folder. Recorded frames are kept, and sessions and "
            "recordings can still be ended.",
        )


@dataclass(frozen=True)
class Query:
    session: str | None = None
    agent: str | None = None
    outcome: str | None = None  # "failure" stands for every failure category
    words: str = ""

    def where(self) -> tuple[str, list[object]]:
        terms = ["1"]
        values: list[object] = []
        exact = {"session": self.session, "agent": self.agent, "outcome": self.outcome}
        if self.outcome == "failure":
            terms.append("kind IN ('call', 'task') AND outcome NOT IN ('ok', 'running', 'waiting')")
            del exact["outcome"]
        for column, value in exact.items():
            if value is not None:
                terms.append(f"casefold({column}) = ?")
                values.append(value.casefold())
        for word in self.words.casefold().split()[:20]:
            terms.append(f"instr(casefold({_TEXT}), ?)")
            values.append(word)
        return " AND ".join(terms), values


def _kept(text: str, limit: int) -> str:
    return shorten(mask_link_keys(text), limit)


class Journal:
    def __init__(
        self, database: sqlite3.Connection, on_change: Callable[[], None] = lambda: None
    ) -> None:
        self._database = database
        self._on_change = on_change

    def add(
        self,
        kind: str,
        agent: str,
        session: str,
        summary: str,
        outcome: str,
        *,
        detail: str = "",
        by: str | None = None,
        parent: int | None = None,
    ) -> int:
        now = time.time()
        cursor = self._write(
            "INSERT INTO journal (revision, at, kind, agent, session, summary, outcome, detail,"
            f" by, ended_at, parent) VALUES ({_NEXT_REVISION}, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                now,
                kind,
                agent,
                session,
                _kept(summary, SUMMARY_LIMIT),
                outcome,
                _kept(detail, DETAIL_LIMIT),
                by,
                None if outcome in UNFINISHED else now,
                parent,
            ),
        )
        assert cursor.lastrowid is not None
        return cursor.lastrowid

    def update(
        self,
        entry: int,
        outcome: str,
        *,
        summary: str | None = None,
        detail: str | None = None,
        by: str | None = None,
    ) -> None:
        self._write(
            f"UPDATE journal SET revision = {_NEXT_REVISION}, outcome = ?, ended_at = ?, by = ?,"
            " summary = coalesce(?, summary), detail = coalesce(?, detail) WHERE id = ?",
            (
                outcome,
                None if outcome in UNFINISHED else time.time(),
                by,
                summary and _kept(summary, SUMMARY_LIMIT),
                detail and _kept(detail, DETAIL_LIMIT),
                entry,
            ),
        )

    def _write(self, statement: str, values: tuple[object, ...]) -> sqlite3.Cursor:
        try:
            cursor = self._database.execute(statement, values)
        except sqlite3.OperationalError as error:
            raise Unwritable(error) from None
        self._on_change()
        return cursor

    def settle_leftovers(self) -> None:
        """Close what the last hub left open. A request that nobody answered was never approved."""
        rows = self._database.execute(
            "SELECT id, kind, detail FROM journal WHERE ended_at IS NULL"
        ).fetchall()
        for row in rows:
            detail = f"The hub stopped before this ended.\n{row['detail']}".strip()
            outcome = "expired" if row["kind"] == "request" else "aborted"
            self.update(row["id"], outcome, detail=detail)

    def prune(self, limits: JournalSettings) -> None:
        self._database.execute(
            "DELETE FROM journal WHERE ended_at IS NOT NULL"
            " AND (id <= (SELECT max(id) FROM journal) - ? OR at < ?)",
            (limits.max_entries, time.time() - limits.max_days * 86400),
        )

    def latest(
        self, query: Query, limit: int, before: int | None = None, since: int = 0
    ) -> list[Entry]:
        """Newest first."""
        where, values = query.where()
        rows = self._database.execute(
            f"SELECT {_COLUMNS} FROM journal WHERE id < ? AND id >= ? AND {where}"
            " ORDER BY id DESC LIMIT ?",
            [before or _NO_END, since, *values, limit],
        )
        return [Entry(**row) for row in rows]

    async def search(self, query: Query, limit: int, before: int | None = None) -> list[Entry]:
        """As `latest`, but a search for something rare holds up no agent and no key."""
        oldest, newest = self._database.execute(
            "SELECT (SELECT min(id) FROM journal), (SELECT max(id) FROM journal)"
        ).fetchone()
        found: list[Entry] = []
        top = min(before or _NO_END, (newest or 0) + 1)
        while oldest and top > oldest and len(found) < limit:
            found += self.latest(query, limit - len(found), top, top - _STRIDE)
            top -= _STRIDE
            await anyio.lowlevel.checkpoint()
        return found

    def revision(self) -> int:
        return int(self._database.execute(f"SELECT {_NEXT_REVISION} - 1").fetchone()[0])

    def changes(self, query: Query, after: int, until: int, limit: int = -1) -> list[Entry]:
        """Rows written between two revisions, oldest first; past `limit`, the newest only."""
        where, values = query.where()
        rows = self._database.execute(
            f"SELECT {_COLUMNS} FROM journal WHERE revision > ? AND revision <= ? AND {where}"
            " ORDER BY revision DESC LIMIT ?",
            [after, until, *values, limit],
        )
        return sorted((Entry(**row) for row in rows), key=lambda entry: entry.id)
