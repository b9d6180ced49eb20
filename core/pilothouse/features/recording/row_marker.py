"""Follows a session's rows in the journal, and marks them in a recording's spool."""

import re
import time

from pilothouse.base.origins import origin_of
from pilothouse.features.recording.marks import WAITING_STATES, StepMark, StepState
from pilothouse.features.recording.model import Recording
from pilothouse.features.recording.privacy_check import MayShow
from pilothouse.features.recording.spool_writer import SpoolWriter
from pilothouse.protocol.timeline import Entry
from pilothouse.sessions.requests import OperatorRequests
from pilothouse.storage.journal import Journal

_URL = re.compile(r"\b(?:https?|file)://[^\s'\"]+", re.IGNORECASE)
_REFUSALS: dict[str, StepState] = {
    "denied": "denied",
    "failed": "denied",
    "expired": "missed",
    "withdrawn": "withdrawn",
}
_ENDINGS: dict[str, StepState] = {"running": "running", "ok": "done"}


class RowMarker:
    """Marks each new state of a row, and tells the video's clock whether a step is running."""

    def __init__(
        self,
        recording: Recording,
        spool: SpoolWriter,
        may_show: MayShow,
        journal: Journal,
        requests: OperatorRequests,
    ) -> None:
        self._recording = recording
        self._spool = spool
        self._may_show = may_show
        self._journal = journal
        self._requests = requests
        self._since: float | None = None  # None while the recording is paused
        self._marks: dict[int, StepMark] = {}  # the latest of each row
        self._running: set[int] = set()
        self._parents: set[int | None] = set()
        self._answers: dict[int, str] = {}  # the outcome of each row's latest request

    def follow(self, following: bool) -> None:
        """Starts or stops following. What happens while it is stopped is never marked."""
        if following and self._since is None:
            self._since = time.time()
            self._journal.listeners.append(self._note)
            for row in self._journal.open_rows:
                self._note(row)
        elif not following and self._since is not None:
            self._since = None
            self._journal.listeners.remove(self._note)
            for mark in self._marks.values():
                if mark.state in ("running", *WAITING_STATES):
                    self._spool.mark(StepMark(mark.entry, mark.began, "silent"))
            self._marks.clear()
            self._running.clear()
            self._answers.clear()  # they may change meanwhile
            self._spool.note_step(is_busy=False)

    def _note(self, row: Entry) -> None:
        if row.session != self._recording.session:
            return
        if row.asked_in is None:
            self._parents.add(row.parent)
            changed = [row, self._journal.get(row.parent) if row.parent else None]
        else:
            self._answers[row.asked_in] = row.outcome
            changed = [self._journal.get(row.asked_in)]
        for each in changed:
            if each and self._is_in_video(each):
                self._mark(each)

    def _is_in_video(self, row: Entry) -> bool:
        """Says whether a row belongs here, and is not one that ended earlier and is amended now."""
        is_new = self._since is not None and row.at >= self._since
        is_current = is_new or row.ended_at is None or row.id in self._marks
        return is_current and row.session == self._recording.session

    def _mark(self, row: Entry) -> None:
        mark = StepMark(row.id, row.at, state := self._state_of(row))
        if state != "silent":
            band = row.box and (row.box[1], row.box[1] + row.box[3])
            mark = mark._replace(text=self._text_of(row), band=band)
        earlier = self._marks.get(row.id)
        if mark == earlier:
            return
        self._marks[row.id] = mark
        self._recording.moments[row.id] = None
        if state != (earlier.state if earlier else "silent"):
            (self._running.add if state == "running" else self._running.discard)(row.id)
            self._spool.note_step(is_busy=bool(self._running))
        self._spool.mark(mark)

    def _state_of(self, row: Entry) -> StepState:
        if row.kind not in ("call", "step") or row.summary.startswith("record "):
            return "silent"
        state = self._own_state(row)
        if row.id in self._parents:  # its steps speak for it, unless it is stopped between two
            has_step = any(each.parent == row.id for each in self._journal.open_rows)
            return "silent" if has_step or state in ("running", "done", "failed") else state
        return state

    def _own_state(self, row: Entry) -> StepState:
        answer = self._answers.get(row.id, "")
        if row.outcome == "waiting" or answer == "pending":
            if answer in _REFUSALS:  # its agent has not come back for that
                return _REFUSALS[answer]
            kinds = {each.info.kind for each in self._requests.of_session(row.session)}
            if kinds and "approval" not in kinds:
                return "needs-person"
            return "needs-approval" if kinds or answer == "pending" else "waiting"
        # A withdrawn request may only have been needless, so the call's own outcome comes first.
        if answer == "withdrawn" and row.outcome in _ENDINGS:
            return _ENDINGS[row.outcome]
        return _REFUSALS.get(answer) or _ENDINGS.get(row.outcome, "failed")

    def _text_of(self, row: Entry) -> str:
        """Returns a row's words, unless they tell of something that the video may not show."""
        if self._recording.agent not in (None, row.agent):
            return "A step by another agent"
        urls = filter(None, [row.page_url, *_URL.findall(f"{row.summary} {row.title}")])
        return row.what if all(self._may_show(origin_of(url), False) for url in urls) else ""
