"""Writes to a step's row in the timeline what the step has sent, and who allowed that."""

from dataclasses import dataclass, field
from urllib.parse import urldefrag

from playwright.async_api import Request, Response

from pilothouse.features.commits import prompt
from pilothouse.features.commits.actions import Action
from pilothouse.features.commits.latest import LatestValues
from pilothouse.features.commits.payload import Payload
from pilothouse.pipeline.core import Core
from pilothouse.protocol.timeline import Change, ChangeStatus
from pilothouse.sessions.session import Session

_MOST_CHANGES = 10  # of one step
_MOST_PAYLOADS = 20  # the latest, of a step that saves at each key


@dataclass(eq=False)
class _Sending:
    """Holds one change of a row, and how its requests have fared."""

    entry: int
    change: Change
    payloads: list[Payload] = field(repr=False)
    sent: int = 0
    problems: list[str] = field(default_factory=list)

    @property
    def outcome(self) -> Change:
        if not (self.problems and self.change.status == "sent"):
            return self.change
        status = "failed" if len(self.problems) >= self.sent else "sent"
        return self.change.model_copy(update={"status": status, "problem": self.problems[-1]})


class ChangeLog:
    """Keeps the changes of one session's latest steps, since a page may send more at any time."""

    def __init__(self, core: Core, session: Session) -> None:
        self._core = core
        self._session = session
        # By the step's row, and then by what has held or allowed the requests.
        self._rows = LatestValues[dict[object, _Sending]](100)
        self._unanswered = LatestValues[list[_Sending]](100)  # by method and address

    def listen(self) -> None:
        """Starts to follow the answers to the requests."""
        assert self._session.browser
        self._session.browser.context.on("response", self._on_response)
        self._session.browser.context.on("requestfailed", self._on_failure)

    def note_allowed(self, action: Action, payload: Payload, allowed_by: str) -> None:
        """Adds a request that leaves without being held."""
        earlier = self._rows.get(action.entry, {}).get(allowed_by)
        payloads = [*(earlier.payloads if earlier else []), payload][-_MOST_PAYLOADS:]
        self._note(allowed_by, action, payloads, "sent", allowed_by, [payload])

    def note(
        self, key: object, action: Action, payloads: list[Payload], status: ChangeStatus
    ) -> None:
        """Adds held requests to the action's row, in the place of earlier ones with this `key`."""
        is_sent = status == "sent"
        approver = action.approver if is_sent else ""
        self._note(key, action, payloads, status, approver, payloads if is_sent else [])

    def _note(
        self,
        key: object,
        action: Action,
        payloads: list[Payload],
        status: ChangeStatus,
        allowed_by: str,
        leaving: list[Payload],
    ) -> None:
        row = self._rows.get(action.entry, {})
        if not payloads or (key not in row and len(row) >= _MOST_CHANGES):
            return
        self._rows.put(action.entry, row)
        change = prompt.describe_change(self._core, self._session, action, payloads)
        change = change.model_copy(update={"status": status, "allowed_by": allowed_by})
        sending = row.setdefault(key, _Sending(action.entry, change, payloads))
        sending.change, sending.payloads = change, payloads
        sending.sent += len(leaving)
        for payload in leaving:
            address = _address(payload.method, payload.url)
            waiting = self._unanswered.get(address, [])
            self._unanswered.put(address, [*waiting, sending][-_MOST_PAYLOADS:])
        self._write(action.entry)

    def _write(self, entry: int) -> None:
        if row := self._rows.get(entry):
            self._core.journal.amend(entry, changes=[each.outcome for each in row.values()])

    def _on_response(self, response: Response) -> None:
        self._note_answer(response.request, f"HTTP {response.status}" * (response.status >= 400))

    def _on_failure(self, request: Request) -> None:
        failure = request.failure or ""
        if not failure.startswith("net::ERR_BLOCKED_BY_CLIENT"):  # a repeat that was dropped
            # A page that does not wait for the answer aborts a request that has left.
            self._note_answer(request, "" if failure == "net::ERR_ABORTED" else failure)

    def _note_answer(self, request: Request, problem: str) -> None:
        if waiting := self._unanswered.get(_address(request.method, request.url)):
            sending = waiting.pop(0)
            if problem:
                sending.problems.append(problem)
                self._write(sending.entry)


def _address(method: str, url: str) -> int:
    return hash((method, urldefrag(url).url))
