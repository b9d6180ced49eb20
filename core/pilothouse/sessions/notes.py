"""Keeps the operator's notes to agents, until each has gone out with a reply."""

import time
from dataclasses import dataclass

from pilothouse.base.concurrency import ChangeSignal
from pilothouse.base.text import printable
from pilothouse.protocol.state import NoteInfo
from pilothouse.sessions.ownership import CallerId
from pilothouse.sessions.session import Session
from pilothouse.storage.journal import SUMMARY_LIMIT, Journal

_KEPT_SECONDS = 24 * 3600


@dataclass(eq=False)
class Note:
    """Holds one note, and says whom it is for."""

    entry: int  # its row in the journal
    session: str
    agent: str
    caller: CallerId | None  # the session's owner; not known after a restart
    text: str
    sent_at: float

    def is_for(self, caller: CallerId, session: Session | None) -> bool:
        """Whether the reply to this caller's call in this session carries the note.

        Shells of one name in one folder differ only in the sessions that they name.
        """
        if session and session.name == self.session:
            return caller.agent == self.agent
        is_others = session and session.kind == "named" and not caller.connection
        return caller == self.caller and not is_others


class Notes:
    """Sends notes and hands each over once. Those that wait outlast the hub, in the journal."""

    def __init__(self, journal: Journal, changes: ChangeSignal) -> None:
        self._journal = journal
        self._changes = changes
        self._waiting = [
            Note(row.id, row.session, row.agent, None, row.detail, row.at)
            for row in journal.open_rows
            if row.kind == "note"
        ]
        self._arrived: dict[str, NoteInfo] = {}  # the latest, by session

    def send(self, session: Session, text: str, by: str) -> None:
        """Queues a note for the session's agent, as one line. A blank text is no note."""
        if not (text := printable(" ".join(text.split()))):
            return
        masked = session.redactor.text(text)
        summary = f"Note to {session.agent}: {masked[: 2 * SUMMARY_LIMIT]}"
        entry = self._journal.add(
            "note", session.agent, session.name, summary, "pending", detail=masked, by=by
        )
        owner = session.ownership.caller
        self._waiting.append(Note(entry, session.name, session.agent, owner, text, time.time()))
        self._changes.notify()

    def waiting_for(self, caller: CallerId, session: Session | None) -> list[Note]:
        return [note for note in self._waiting if note.is_for(caller, session)]

    def take(self, caller: CallerId, session: Session | None) -> list[Note]:
        """Returns the notes for a reply that is about to go out, and records their arrival."""
        notes = self.waiting_for(caller, session)
        for note in notes:
            self._arrived[note.session] = self._info(note, time.time())
            self._end(note, "arrived")
        return notes

    def latest(self, session: Session) -> NoteInfo | None:
        """Describes the session's oldest note that has yet to arrive, or else its latest."""
        if note := next((each for each in self._waiting if each.session == session.name), None):
            return self._info(note, None)
        arrived = self._arrived.get(session.name)
        return arrived if arrived and arrived.sent_at > session.closed_at else None

    def expire(self) -> None:
        """Gives up the notes whose agents have not called for a day."""
        cutoff = time.time() - _KEPT_SECONDS
        for note in [each for each in self._waiting if each.sent_at < cutoff]:
            self._end(note, "expired")
        self._arrived = {name: n for name, n in self._arrived.items() if n.sent_at > cutoff}

    def _info(self, note: Note, arrived_at: float | None) -> NoteInfo:
        row = self._journal.get(note.entry)  # for its masked text, since observers see it too
        return NoteInfo(text=row.detail if row else "", sent_at=note.sent_at, arrived_at=arrived_at)

    def _end(self, note: Note, outcome: str) -> None:
        self._waiting.remove(note)
        self._journal.update(note.entry, outcome)
        self._changes.notify()
