"""Writes to a step's row in the timeline what the step has sent, and who allowed that."""

from pilothouse.features.commits import prompt
from pilothouse.features.commits.actions import Action
from pilothouse.features.commits.latest import LatestValues
from pilothouse.features.commits.payload import Payload
from pilothouse.pipeline.core import Core
from pilothouse.protocol.timeline import Change, ChangeStatus
from pilothouse.sessions.session import Session

_MOST_CHANGES = 10  # of one step
_MOST_PAYLOADS = 20  # the latest, of a step that saves at each key


class ChangeLog:
    """Keeps the changes of one session's latest steps, since a page may send more at any time."""

    def __init__(self, core: Core, session: Session) -> None:
        self._core = core
        self._session = session
        # Both are by the step's row, and then by what has held or allowed the requests.
        self._changes = LatestValues[dict[object, Change]]()
        self._allowed = LatestValues[dict[str, list[Payload]]]()

    def note_allowed(self, action: Action, payload: Payload, allowed_by: str) -> None:
        """Adds a request that leaves without being held."""
        allowed = self._allowed.get(action.entry, {})
        self._allowed.put(action.entry, allowed)
        allowed[allowed_by] = [*allowed.get(allowed_by, []), payload][-_MOST_PAYLOADS:]
        self.note(allowed_by, action, allowed[allowed_by], "sent", allowed_by)

    def note(
        self,
        key: object,
        action: Action,
        payloads: list[Payload],
        status: ChangeStatus,
        allowed_by: str = "",
    ) -> None:
        """Adds a change to the action's row, in the place of an earlier one with the same `key`."""
        changes = self._changes.get(action.entry, {})
        self._changes.put(action.entry, changes)
        if payloads and (key in changes or len(changes) < _MOST_CHANGES):
            commit = prompt.describe_sent(self._core, self._session, action, payloads)
            changes[key] = Change.of(commit, status, allowed_by)
            self._core.journal.amend(action.entry, changes=list(changes.values()))
