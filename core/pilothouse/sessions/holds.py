"""Keeps the commits whose requests wait in a browser, until their agents know how they ended."""

from collections import deque
from dataclasses import dataclass

from pilothouse.base.concurrency import ChangeSignal
from pilothouse.base.failures import Failure
from pilothouse.sessions.requests import OperatorRequest
from pilothouse.sessions.session import Session

_KEPT = 200  # of those that have ended, for a late `confirm`


@dataclass(eq=False)
class Hold:
    """Tracks the requests of one action that wait for one answer."""

    session: Session
    agent: str
    step: object  # the one that caused it
    blocks_page: bool = False  # the page answers nothing meanwhile, as while a form is being sent
    request: OperatorRequest | None = None  # None until all of its requests have come
    verdict: str | Failure | None = None  # what the agent is told: that it was sent, or why not
    is_told: bool = False

    @property
    def pending(self) -> bool:
        return self.verdict is None

    @property
    def awaits_person(self) -> bool:
        return bool(self.request and self.request.pending)


class Holds:
    """Lists the holds of all sessions."""

    def __init__(self, changes: ChangeSignal) -> None:
        self._changes = changes
        self._pending: list[Hold] = []
        self._ended = deque[Hold](maxlen=_KEPT)

    def add(self, hold: Hold) -> None:
        self._pending.append(hold)
        self._changes.notify()

    def end(self, hold: Hold, verdict: str | Failure) -> None:
        hold.verdict = verdict
        self._pending.remove(hold)
        self._ended.append(hold)
        self._changes.notify()

    def pending(self, session: Session) -> list[Hold]:
        return [hold for hold in self._pending if hold.session is session]

    def untold(self, session: Session) -> list[Hold]:
        """Lists the session's holds that are pending, or whose end its agent has yet to learn."""
        ended = (hold for hold in self._ended if hold.session is session and not hold.is_told)
        return [*ended, *self.pending(session)]

    def find(self, request_id: str) -> Hold | None:
        holds = (*self._pending, *self._ended)
        return next((h for h in holds if h.request and h.request.info.id == request_id), None)
