"""Records calls, decisions and take-overs.

Callers pass text that is already redacted. The exception is a link that a reply gives out whole, so
link keys are masked here as well.
"""

import sqlite3
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import anyio.lowlevel

from pilothouse.base.failures import Category, Failure
from pilothouse.base.text import shorten
from pilothouse.config.settings import JournalSettings
from pilothouse.protocol.state import Entry
from pilothouse.redaction.link_keys import mask_link_keys
from pilothouse.storage.clock import Clock
from pilothouse.storage.database import Database

SUMMARY_LIMIT = 300
DETAIL_LIMIT = 4000
UNFINISHED = ("running", "waiting", "pending")
_COLUMNS = ", ".join(Entry.model_fields)
_STORE = (
    f"REPLACE INTO journal (revision, {_COLUMNS})"
    f" VALUES (:revision, {', '.join(f':{name}' for name in Entry.model_fields)})"
)
_MAX_UNWRITTEN = 10_000
_TEXT = (
    "kind || ' ' || agent || ' ' || session || ' ' || summary || ' ' || outcome"
    " || ' ' || detail || ' ' || coalesce(by, '')"
)
_MAX_INTEGER = 2**63 - 1
_SEARCH_BATCH = 1000  # rows that a search reads before it lets the hub do something else

_Row = dict[str, Any]


class Unwritable(Failure):
    """Raised when a row that must be written cannot be, so that its action does not run."""

    def __init__(self, problem: str) -> None:
        super().__init__(
            Category.UPSTREAM_ERROR,
            f"Nothing was done, because the journal cannot be written ({problem}). Free some "
            "space on the disk of Pilothouse's state folder, and repeat this. Recorded frames are "
            "kept, and sessions and recordings can still be ended.",
        )


@dataclass(frozen=True)
class JournalQuery:
    """Filters journal rows. Every field that is set must match, in any letter case."""

    session: str | None = None
    agent: str | None = None
    outcome: str | None = None  # "failure" stands for every failure category
    words: str = ""

    def where(self) -> tuple[str, list[object]]:
        """Return the SQL condition and its values."""
        terms = ["1"]
        values: list[object] = []
        exact = {"session": self.session, "agent": self.agent, "outcome": self.outcome}
        if self.outcome == "failure":
            terms.append("kind IN ('call', 'task') AND outcome NOT IN ('ok', 'running', 'waiting')")
            terms.append("outcome != 'waited'")
            del exact["outcome"]
        for column, value in exact.items():
            if value is not None:
                terms.append(f"casefold(CAST({column} AS BLOB)) = ?")
                values.append(value.casefold())
        for word in self.words.casefold().split()[:20]:
            terms.append(f"instr(casefold(CAST({_TEXT} AS BLOB)), ?)")
            values.append(word)
        return " AND ".join(terms), values


class Journal:
    """Writes and queries the journal's rows.

    A row that cannot be written now is kept in memory, and written as soon as it can be. Pass
    `must_succeed=True` for a row that authorises an action: if that write fails, it raises
    `Unwritable` and the action must not run.
    """

    def __init__(self, database: Database, on_change: Callable[[], None] = lambda: None) -> None:
        self.problem: str | None = None  # why the last write failed
        # Takes the agent, a text and its limit, and masks what the agent may know but no row may.
        self.mask: Callable[[str, str, int], str] = lambda agent, text, limit: text
        self._database = database
        self._on_change = on_change
        self._unfinished: dict[int, _Row] = {}
        self._unwritten: dict[int, _Row] = {}
        # Counted here, so that they go on rising if the file is replaced.
        self._last_id = self._last_revision = 0
        database.on_damage(self._on_file_replaced)

    @property
    def problems(self) -> list[str]:
        problem = f"The journal cannot be written ({self.problem}). Free some space on the disk."
        return [problem] if self.problem else []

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
        must_succeed: bool = False,
    ) -> int:
        """Add a row and return its id. With an `UNFINISHED` outcome it stays open for `update`."""
        row = self._new_row(kind, agent, session, summary, outcome, detail)
        self._write(row | {"by": by, "parent": parent}, must_succeed)
        return int(row["id"])

    def update(
        self,
        entry: int,
        outcome: str,
        *,
        summary: str | None = None,
        detail: str | None = None,
        by: str | None = None,
        must_succeed: bool = False,
    ) -> None:
        """Change an open row's outcome. A row that has ended stays as it is."""
        if row := self._unfinished.get(entry):
            changes = {
                "outcome": outcome,
                "ended_at": None if outcome in UNFINISHED else time.time(),
                "by": by,
            }
            if summary is not None:
                changes["summary"] = self._mask_and_shorten(row["agent"], summary, SUMMARY_LIMIT)
            if detail is not None:
                changes["detail"] = self._mask_and_shorten(row["agent"], detail, DETAIL_LIMIT)
            self._write(row | changes, must_succeed)

    def catch_up(self) -> None:
        """Try again to write the rows that could not be written."""
        with suppress(Unwritable):
            self._flush()

    def recover(self) -> None:
        """Continue the last hub's numbering, and end the rows that it left open."""
        self._last_revision = self.revision()
        for (last,) in self._database.execute("SELECT seq FROM sqlite_sequence"):
            self._last_id = last
        self._unfinished = {e.id: e.model_dump() for e in self._entries("ended_at IS NULL", [])}
        self.end_open_rows()

    def end_open_rows(self) -> None:
        """End every open row: a request as expired, never approved, and the rest as aborted."""
        for row in list(self._unfinished.values()):
            detail = f"The hub stopped before this ended.\n{row['detail']}".strip()
            outcome = "expired" if row["kind"] == "request" else "aborted"
            self.update(row["id"], outcome, detail=detail)
        self.catch_up()

    def _new_row(
        self, kind: str, agent: str, session: str, summary: str, outcome: str, detail: str
    ) -> _Row:
        self._last_id += 1
        now = time.time()
        return {
            "id": self._last_id,
            "at": now,
            "kind": kind,
            "agent": agent,
            "session": session,
            "summary": self._mask_and_shorten(agent, summary, SUMMARY_LIMIT),
            "outcome": outcome,
            "detail": self._mask_and_shorten(agent, detail, DETAIL_LIMIT),
            "by": None,
            "ended_at": None if outcome in UNFINISHED else now,
            "parent": None,
        }

    def _mask_and_shorten(self, agent: str, text: str, limit: int) -> str:
        return shorten(mask_link_keys(self.mask(agent, text[: limit * 20], limit)), limit)

    def _write(self, row: _Row, must_succeed: bool) -> None:
        try:
            self._flush()
            self._store(row)
            self._unwritten.pop(row["id"], None)  # its earlier state, if the file was just replaced
        except Unwritable:
            if must_succeed:
                raise
            if len(self._unwritten) < _MAX_UNWRITTEN or row["id"] in self._unfinished:
                self._unwritten[row["id"]] = row
        if row["ended_at"] is None:
            self._unfinished[row["id"]] = row
        else:
            self._unfinished.pop(row["id"], None)

    def _flush(self) -> None:
        while self._unwritten:
            row = next(iter(self._unwritten.values()))
            self._store(row)
            del self._unwritten[row["id"]]

    def _store(self, row: _Row) -> None:
        self._last_revision += 1
        try:
            self._database.execute(_STORE, row | {"revision": self._last_revision})
        except (sqlite3.Error, OSError) as error:
            self.problem = str(error)
            raise Unwritable(self.problem) from None
        self.problem = None
        self._on_change()

    def _on_file_replaced(self, damaged_copy: str) -> None:
        """Queue the open rows and a notice of the damage for the file that replaces the old."""
        summary = "The journal was damaged, so a new one begins here"
        notice = self._new_row(
            "control", "", "", summary, "failed", f"The old one is {damaged_copy}"
        )
        self._unwritten |= self._unfinished | {notice["id"]: notice}

    def prune(self, limits: JournalSettings, clock: Clock) -> None:
        """Delete the ended rows that are over the limits of number or age.

        This reads every row from the disk and not from the cache, so it finds damage too.
        """
        self._database.execute("PRAGMA shrink_memory")
        self._database.execute(
            "DELETE FROM journal WHERE ended_at IS NOT NULL"
            " AND (id <= (SELECT max(id) FROM journal) - ? OR at < ?)",
            (limits.max_entries, clock.cutoff(limits.max_days * 86400)),
        )

    def latest(
        self, query: JournalQuery, limit: int, before: int | None = None, since: int = 0
    ) -> list[Entry]:
        """Return up to `limit` matching rows with `since <= id < before`, newest first."""
        where, values = query.where()
        return self._entries(
            f"id < ? AND id >= ? AND {where} ORDER BY id DESC LIMIT ?",
            [before or _MAX_INTEGER, since, *values, limit],
        )

    def last_written_at(self) -> float | None:
        return next((entry.at for entry in self.latest(JournalQuery(), 10)), None)

    async def search(
        self, query: JournalQuery, limit: int, before: int | None = None
    ) -> list[Entry]:
        """Return what `latest` does, but in batches, so that a long search blocks no other task."""
        oldest, newest = self._database.execute(
            "SELECT (SELECT min(id) FROM journal), (SELECT max(id) FROM journal)"
        )[0]
        found: list[Entry] = []
        top = min(before or _MAX_INTEGER, (newest or 0) + 1)
        while oldest and top > oldest and len(found) < limit:
            found += self.latest(query, limit - len(found), top, top - _SEARCH_BATCH)
            top -= _SEARCH_BATCH
            await anyio.lowlevel.checkpoint()
        return found

    def revision(self) -> int:
        """Return the revision of the last write. Each write of a row takes the next one."""
        # The bound leaves out text, which SQLite sorts after every number.
        highest = "SELECT coalesce(max(revision), 0) FROM journal WHERE revision < ?"
        return int(self._database.execute(highest, (_MAX_INTEGER,))[0][0])

    def changes(self, query: JournalQuery, after: int, until: int, limit: int = -1) -> list[Entry]:
        """Return the rows written between two revisions, oldest first.

        If there are more than `limit`, only the newest are returned.
        """
        where, values = query.where()
        entries = self._entries(
            f"revision > ? AND revision <= ? AND {where} ORDER BY revision DESC LIMIT ?",
            [after, until, *values, limit],
        )
        return sorted(entries, key=lambda entry: entry.id)

    def _entries(self, condition: str, values: list[object]) -> list[Entry]:
        statement = f"SELECT {_COLUMNS} FROM journal WHERE {condition}"
        return self._database.records("journal row", Entry, statement, values)
