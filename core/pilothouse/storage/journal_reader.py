"""Finds the journal's rows, and puts each request into the row in which it was asked."""

import json
from dataclasses import dataclass, replace
from typing import Any, Literal

import anyio.lowlevel

from pilothouse.protocol.timeline import Entry, Facts, RequestRecord, SessionRecord
from pilothouse.storage.database import Database

# The other fields of a row are stored together, as JSON.
COLUMNS = tuple(
    name for name in Entry.model_fields if name not in (*Facts.model_fields, "requests")
)
_MAX_INTEGER = 2**63 - 1
_SEARCH_BATCH = 1000  # rows that a search reads before it lets the hub do something else
_ITS_REQUEST = "EXISTS (SELECT 1 FROM journal AS asked WHERE asked.asked_in = journal.id AND {})"
_FAILED = (
    "kind IN ('call', 'task') AND outcome NOT IN ('ok', 'running', 'waiting', 'unused', 'waited')"
)
_BY_OPERATOR = (
    "outcome = 'operator-in-control' OR (outcome = 'aborted' AND detail LIKE 'The operator%')"
)
_DECIDED = (  # by a request of its own, or of one of its steps
    "EXISTS (SELECT 1 FROM journal AS asked WHERE asked.outcome != 'approved' AND asked.asked_in IN"
    " (SELECT journal.id UNION SELECT id FROM journal AS step WHERE step.parent = journal.id))"
)
_LAST_ANSWER = (
    "CASE kind WHEN 'request' THEN outcome ELSE (SELECT outcome FROM journal AS asked"
    " WHERE asked.asked_in = journal.id ORDER BY id DESC LIMIT 1) END"
)
_TEXT = (
    "kind || ' ' || agent || ' ' || session || ' ' || summary || ' ' || outcome"
    " || ' ' || detail || ' ' || coalesce(by, '') || ' ' || words || CASE kind || outcome"
    " WHEN 'requestexpired' THEN ' missed' WHEN 'requestfailed' THEN ' denied' ELSE '' END"
)
_SELECTIONS = {
    "changes": "change IS NOT NULL",
    "sent": "change = 'sent'",
    "missed": f"{_LAST_ANSWER} IN ('expired', 'withdrawn')",
    "denied": f"{_LAST_ANSWER} IN ('denied', 'failed')",
    "failures": f"(change IS 'failed' OR ({_FAILED} AND NOT ({_BY_OPERATOR})"
    f" AND NOT (outcome IN ('policy-blocked', 'aborted') AND {_DECIDED})))",
}


@dataclass(frozen=True)
class JournalQuery:
    """Filters journal rows. Every field that is set must match."""

    # These four match in any letter case.
    session: str | None = None
    agent: str | None = None
    outcome: str | None = None  # "failure" stands for every failure category
    words: str = ""
    exact_session: str | None = None
    since: float | None = None
    # `changes` were sent or not. `failures` leaves out what a person has stopped.
    only: Literal["changes", "sent", "missed", "denied", "failures"] | None = None
    revisions: tuple[int, int] | None = None  # it was written after the first, up to the second
    # With this, a request that was asked in another row is listed by itself as well.
    request_rows: bool = False

    def where(self) -> tuple[str, list[object]]:
        """Return the SQL condition and its values."""
        terms = ["1" if self.request_rows else "asked_in IS NULL"]
        values: list[object] = []

        def add(condition: str, *given: object, or_its_request: bool = False) -> None:
            if or_its_request and not self.request_rows:
                condition, given = f"({condition} OR {_ITS_REQUEST.format(condition)})", given * 2
            terms.append(condition)
            values.extend(given)

        for column, value in (("session", self.session), ("agent", self.agent)):
            if value is not None:
                add(f"casefold(CAST({column} AS BLOB)) = ?", value.casefold())
        if self.outcome == "failure":
            add(_FAILED)
        elif self.outcome:
            add("outcome = ?", self.outcome.casefold(), or_its_request=True)
        if self.exact_session is not None:
            add("session = ?", self.exact_session)
        if self.since is not None:
            add("at >= ?", self.since)
        if self.only:
            add(_SELECTIONS[self.only])
        if self.revisions:
            row = "id" if self.request_rows else "coalesce(asked_in, id)"
            written = f"SELECT {row} FROM journal WHERE revision > ? AND revision <= ?"
            add(f"id IN ({written})", *self.revisions)
        for word in self.words.casefold().split()[:20]:
            add(f"instr(casefold(CAST({_TEXT} AS BLOB)), ?)", word, or_its_request=True)
        return " AND ".join(terms), values


class JournalReader:
    """Queries the journal. Rows are in the order of their `position`."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def latest(self, query: JournalQuery, limit: int) -> list[Entry]:
        """Return up to `limit` matching rows, or with -1 all, newest first."""
        where, values = query.where()
        return self._entries(f"{where} ORDER BY position DESC LIMIT ?", [*values, limit])

    def count(self, query: JournalQuery) -> int:
        where, values = query.where()
        return int(
            self._database.execute(f"SELECT count(*) FROM journal WHERE {where}", values)[0][0]
        )

    def last_written_at(self) -> float | None:
        return next((entry.at for entry in self.latest(JournalQuery(request_rows=True), 10)), None)

    def last_position(self) -> int:
        return self._highest("position")

    def revision(self) -> int:
        """Return the revision of the last write. Each write of a row takes the next one."""
        return self._highest("revision")

    async def search(
        self, query: JournalQuery, limit: int, before: int | None = None, after: int | None = None
    ) -> list[Entry]:
        """Return matching rows between two positions: newest first, or with `after` oldest first.

        It reads in batches, so that a long search blocks no other task.
        """
        where, values = query.where()
        oldest = self._database.execute("SELECT min(position) FROM journal")[0][0] or 1
        low = max(oldest, (after or 0) + 1)
        high = min(before or _MAX_INTEGER, self.last_position() + 1)
        starts, order = range(low, high, _SEARCH_BATCH), "DESC" if after is None else "ASC"
        found: list[Entry] = []
        for start in reversed(starts) if after is None else starts:
            found += self._entries(
                f"position >= ? AND position < ? AND {where} ORDER BY position {order} LIMIT ?",
                [start, min(start + _SEARCH_BATCH, high), *values, limit - len(found)],
            )
            if len(found) == limit:
                break
            await anyio.lowlevel.checkpoint()
        return found

    def changes(self, query: JournalQuery, after: int, until: int, limit: int = -1) -> list[Entry]:
        """Return the rows written between two revisions, oldest first.

        If there are more than `limit`, only the newest are returned.
        """
        # From the start, every row matches, and listing them all first would take long.
        revisions = (after, until) if after > 0 else None
        return self.latest(replace(query, revisions=revisions), limit)[::-1]

    def sessions(self, limit: int) -> list[SessionRecord]:
        """Sum up the rows of the latest sessions, the latest first."""
        totals = self._database.execute(
            "SELECT session AS name, min(at) AS first_at, max(at) AS last_at, count(*) AS rows,"
            " count(CASE change WHEN 'sent' THEN 1 END) AS changes FROM journal"
            " WHERE session != '' AND asked_in IS NULL"
            " GROUP BY session ORDER BY max(position) DESC LIMIT ?",
            [limit],
        )
        records = []
        for total in totals:
            name = [total["name"]]
            latest = "session = ? AND kind = 'call' AND {} ORDER BY position DESC LIMIT 1"
            with_goal = self._rows(latest.format("""instr(facts, '"goal":')"""), name)
            call = next(iter(with_goal or self._rows(latest.format(1), name)), None)
            who = {name: getattr(call, name, "") for name in ("agent", "folder", "goal")}
            records.append(SessionRecord.model_validate(dict(total) | who))
        return records

    def _highest(self, column: str) -> int:
        # The bound leaves out text, which SQLite sorts after every number.
        highest = f"SELECT coalesce(max({column}), 0) FROM journal WHERE {column} < ?"
        return int(self._database.execute(highest, (_MAX_INTEGER,))[0][0])

    def _entries(self, condition: str, values: list[object]) -> list[Entry]:
        """Return the rows that meet a condition, with their requests."""
        entries = self._rows(condition, values)
        asked: dict[int | None, list[RequestRecord]] = {}
        ids = json.dumps([entry.id for entry in entries])
        for row in self._rows("asked_in IN (SELECT value FROM json_each(?)) ORDER BY id", [ids]):
            record = RequestRecord(**row.model_dump(include=set(RequestRecord.model_fields)))
            asked.setdefault(row.asked_in, []).append(record)
        return [
            entry.model_copy(update={"requests": asked[entry.id]}) if entry.id in asked else entry
            for entry in entries
        ]

    def _rows(self, condition: str, values: list[object]) -> list[Entry]:
        statement = f"SELECT facts, {', '.join(COLUMNS)} FROM journal WHERE {condition}"
        return self._database.records("journal row", _entry, statement, values)


def _entry(facts: str, **columns: Any) -> Entry:
    if not isinstance(known := json.loads(facts), dict):
        raise ValueError("its facts are damaged")
    return Entry.model_validate(known | columns)
