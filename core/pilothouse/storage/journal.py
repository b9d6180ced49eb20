"""Records calls, decisions and take-overs. `journal_reader.py` finds them again.

Callers pass text that is already redacted. The exception is a link that a reply gives out whole, so
link keys are masked here as well.
"""

import sqlite3
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, get_args

from pilothouse.base.failures import Category, Failure
from pilothouse.base.text import shorten
from pilothouse.config.settings import JournalSettings
from pilothouse.protocol.timeline import ChangeStatus, Entry, EntryKind, Facts
from pilothouse.redaction.link_keys import mask_link_keys
from pilothouse.storage.clock import Clock
from pilothouse.storage.database import Database
from pilothouse.storage.journal_reader import COLUMNS, JournalReader

SUMMARY_LIMIT = 300
DETAIL_LIMIT = 4000
CLAIM_LIMIT = 500  # of an agent's goal or reason
UNFINISHED = ("running", "waiting", "unused", "pending")
# The fields that hold text of a page or an agent.
_LIMITS = {
    **dict.fromkeys(("summary", "title", "control", "page_title"), SUMMARY_LIMIT),
    **dict.fromkeys(("goal", "reason", "folder", "page_url", "page_said"), CLAIM_LIMIT),
    **dict.fromkeys(("detail", "said"), DETAIL_LIMIT),
}
_STORED = ("revision", "facts", "words", "change", *COLUMNS)
_STORE = f"REPLACE INTO journal ({', '.join(_STORED)}) VALUES (:{', :'.join(_STORED)})"
_MAX_UNWRITTEN = 10_000


class Unwritable(Failure):
    """Raised when a row that must be written cannot be, so that its action does not run."""

    def __init__(self, problem: str) -> None:
        super().__init__(
            Category.UPSTREAM_ERROR,
            f"Nothing was done, because the journal cannot be written ({problem}). Free some "
            "space on the disk of Pilothouse's state folder, and repeat this. Recorded frames are "
            "kept, and sessions and recordings can still be ended.",
        )


class Journal(JournalReader):
    """Writes the journal's rows.

    A row that cannot be written now is kept in memory, and written as soon as it can be. Pass
    `must_succeed=True` for a row that authorises an action: if that write fails, it raises
    `Unwritable` and the action must not run.
    """

    def __init__(self, database: Database, on_change: Callable[[], None] = lambda: None) -> None:
        super().__init__(database)
        self.problem: str | None = None  # why the last write failed
        # Takes the agent, a text and its limit, and masks what the agent may know but no row may.
        self.mask: Callable[[str, str, int], str] = lambda agent, text, limit: text
        self.listeners: list[Callable[[Entry], None]] = []  # each gets every new state of a row
        self.make_room: Callable[[], bool] = lambda: False  # on a full disk; says whether it did
        self._on_change = on_change
        self._unfinished: dict[int, Entry] = {}
        self._unwritten: dict[int, Entry] = {}
        # Counted here, so that they go on rising if the file is replaced. Ids and positions share
        # one count, so a new row comes after one that has moved.
        self._last_id = self._last_revision = 0
        database.on_damage(self._on_file_replaced)

    @property
    def problems(self) -> list[str]:
        problem = f"The journal cannot be written ({self.problem}). Free some space on the disk."
        return [problem] if self.problem else []

    @property
    def open_rows(self) -> list[Entry]:
        return list(self._unfinished.values())

    def add(
        self,
        kind: EntryKind,
        agent: str,
        session: str,
        summary: str,
        outcome: str,
        *,
        must_succeed: bool = False,
        **fields: Any,
    ) -> int:
        """Add a row and return its id. With an `UNFINISHED` outcome it stays open for `update`.

        `fields` are the other fields of `Entry`, here and in the next two methods.
        """
        row = self._new_row(kind, agent, session, summary, outcome, **fields)
        self._write(row, must_succeed)
        return row.id

    def update(
        self, entry: int, outcome: str, *, must_succeed: bool = False, **fields: Any
    ) -> None:
        """Change an open row's outcome. A row that has ended stays as it is."""
        if row := self._unfinished.get(entry):
            ended_at = None if outcome in UNFINISHED else time.time()
            fields |= {"outcome": outcome, "ended_at": ended_at}
            self._write(self._changed(row, fields), must_succeed)

    def amend(self, entry: int, **fields: Any) -> None:
        """Add facts to a row, even one that has ended."""
        if (row := self.get(entry)) and (changed := self._changed(row, fields)) != row:
            self._write(changed, must_succeed=False)

    def get(self, entry: int) -> Entry | None:
        """Return a row as it now stands, without its requests."""
        if row := self._unfinished.get(entry) or self._unwritten.get(entry):
            return row
        with suppress(sqlite3.Error, OSError):
            return next(iter(self._rows("id = ?", [entry])), None)
        return None

    def move_to_end(self, entry: int) -> None:
        """Put an open row after all others, since what it records happens only now."""
        if row := self._unfinished.get(entry):
            self._last_id += 1
            moved = row.model_copy(update={"position": self._last_id, "at": time.time()})
            self._write(moved, must_succeed=False)

    def catch_up(self) -> None:
        """Try again to write the rows that could not be written."""
        with suppress(Unwritable):
            self._flush()

    def recover(self) -> None:
        """Continue the last hub's numbering, and end the rows that it left open."""
        self._last_revision = self.revision()
        self._last_id = self.last_position()
        for (last,) in self._database.execute("SELECT seq FROM sqlite_sequence"):
            self._last_id = max(self._last_id, last)
        self._unfinished = {row.id: row for row in self._rows("ended_at IS NULL", [])}
        self.end_open_rows()

    def end_open_rows(self) -> None:
        """End the open rows: a request as expired, never approved, and the rest as aborted.

        A note stays open, for the next hub to deliver.
        """
        for row in self.open_rows:
            if row.kind != "note":
                detail = f"The hub stopped before this ended.\n{row.detail}".strip()
                outcome = "expired" if row.kind == "request" else "aborted"
                changes = [
                    each.model_copy(update={"status": "stopped"}) if each.status == "held" else each
                    for each in row.changes
                ]
                self.update(row.id, outcome, detail=detail, changes=changes)
        self.catch_up()

    def _new_row(
        self, kind: EntryKind, agent: str, session: str, summary: str, outcome: str, **fields: Any
    ) -> Entry:
        self._last_id += 1
        now = time.time()
        row = Entry.model_construct(
            id=self._last_id,
            position=self._last_id,
            at=now,
            kind=kind,
            agent=agent,
            session=session,
            summary="",
            outcome=outcome,
            ended_at=None if outcome in UNFINISHED else now,
        )
        return self._changed(row, fields | {"summary": summary})

    def _changed(self, row: Entry, fields: dict[str, Any]) -> Entry:
        masked = {
            name: self._mask_and_shorten(row.agent, text, _LIMITS[name])
            for name, text in fields.items()
            if name in _LIMITS and text
        }
        return row.model_copy(update=fields | masked)

    def _mask_and_shorten(self, agent: str, text: str, limit: int) -> str:
        return shorten(mask_link_keys(self.mask(agent, text[: limit * 20], limit)), limit)

    def _write(self, row: Entry, must_succeed: bool) -> None:
        try:
            self._flush()
            self._store(row)
            self._unwritten.pop(row.id, None)  # its earlier state, if the file was just replaced
        except Unwritable:
            if must_succeed:
                raise
            if len(self._unwritten) < _MAX_UNWRITTEN or row.id in self._unfinished:
                self._unwritten[row.id] = row
        if row.ended_at is None:
            self._unfinished[row.id] = row
        else:
            self._unfinished.pop(row.id, None)
        for listener in self.listeners:
            listener(row)

    def _flush(self) -> None:
        while self._unwritten:
            row = next(iter(self._unwritten.values()))
            self._store(row)
            del self._unwritten[row.id]

    def _store(self, row: Entry) -> None:
        self._last_revision += 1
        statuses = {change.status for change in row.changes}
        values = {name: getattr(row, name) for name in COLUMNS} | {
            "revision": self._last_revision,
            "facts": row.model_dump_json(include=set(Facts.model_fields), exclude_defaults=True),
            "words": " ".join(filter(None, row.fact_texts())),
            "change": next((each for each in get_args(ChangeStatus) if each in statuses), None),
        }
        while True:
            try:
                self._database.execute(_STORE, values)
                break
            except (sqlite3.Error, OSError) as error:
                if not (_is_full(error) and self.make_room()):
                    self.problem = str(error)
                    raise Unwritable(self.problem) from None
        self.problem = None
        self._on_change()

    def _on_file_replaced(self, damaged_copy: str) -> None:
        """Queue the open rows and a notice of the damage for the file that replaces the old."""
        summary = "The journal was damaged, so a new one begins here"
        notice = self._new_row(
            "control", "", "", summary, "failed", detail=f"The old one is {damaged_copy}"
        )
        self._unwritten |= self._unfinished | {notice.id: notice}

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


def _is_full(error: Exception) -> bool:
    code = getattr(error, "sqlite_errorcode", None)
    return code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_SHMSIZE)
