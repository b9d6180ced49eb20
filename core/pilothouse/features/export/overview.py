"""Sorts an export's rows into what a reader asks about first."""

from collections import defaultdict
from dataclasses import dataclass

from pilothouse.features.export.selection import ExportSelection, ListName
from pilothouse.protocol.timeline import Entry
from pilothouse.protocol.timeline_words import changes_of


def sent_change(row: Entry) -> bool:
    return bool(changes_of(row, "sent"))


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
    """Lists the rows as the console's summary does, and then by session, each oldest first."""

    def __init__(self, selection: ExportSelection) -> None:
        rows = selection.rows

        def listed(name: ListName) -> list[Entry]:
            return [row for row in rows if row.id in selection.listed[name]]

        self.changes, self.failures = listed("sent"), listed("failures")
        self.missed, self.denied = listed("missed"), listed("denied")
        by_session = defaultdict(list)
        for row in rows:
            by_session[row.session].append(row)
        self.sessions = [SessionRows(*each) for each in by_session.items()]
        self.sessions.sort(key=lambda session: not session.name)
        # Every call that has run since release 0.1.0 has its folder.
        self.has_old_rows = any(
            row.kind == "call" and row.outcome == "ok" and not row.folder for row in rows
        )
