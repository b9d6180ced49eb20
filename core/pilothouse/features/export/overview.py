"""Sorts an export's rows into what a reader asks about first."""

from collections import defaultdict
from dataclasses import dataclass

from pilothouse.base.failures import Category
from pilothouse.protocol.timeline import Entry

_FAILURES = {category.value for category in Category}
_NOT_GRANTED = ("missed", "denied", "needs you", "withdrawn")


def sent_change(row: Entry) -> bool:
    return any(change.status == "sent" for change in row.changes)


def _was_held_back(row: Entry) -> bool:
    statuses = [row.status, *(request.status for request in row.requests)]
    is_asked = row.kind == "request" or row.requests
    return bool(is_asked and set(statuses).intersection(_NOT_GRANTED)) or any(
        change.status != "sent" for change in row.changes
    )


@dataclass(frozen=True)
class SessionRows:
    """Holds one session's rows. Those that belong to no session have the name ""."""

    name: str
    rows: list[Entry]

    @property
    def changes(self) -> int:
        return sum(map(sent_change, self.rows))

    def all_of(self, field: str) -> list[str]:
        """Lists the values that its rows have in a field. Several agents may use one name."""
        return list(filter(None, dict.fromkeys(getattr(row, field) for row in self.rows)))


class Overview:
    """Lists the changes, what was held back, the failures and the sessions, each oldest first."""

    def __init__(self, rows: list[Entry]) -> None:
        self.changes = list(filter(sent_change, rows))
        self.held_back = list(filter(_was_held_back, rows))
        failed = [row for row in rows if row.status in _FAILURES and not _was_held_back(row)]
        # A batch fails with its step, which tells more.
        told = {row.parent for row in (*failed, *self.held_back) if row.kind == "step"}
        self.failures = [row for row in failed if row.id not in told]
        by_session = defaultdict(list)
        for row in rows:
            by_session[row.session].append(row)
        self.sessions = [SessionRows(*each) for each in by_session.items()]
        self.sessions.sort(key=lambda session: not session.name)
        # Every call that has run since release 0.1.0 has its folder.
        self.has_old_rows = any(
            row.kind == "call" and row.outcome == "ok" and not row.folder for row in rows
        )
