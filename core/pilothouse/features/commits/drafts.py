"""Remembers the answers about drafts, so that a page which saves as one types asks only once."""

from collections import deque
from dataclasses import dataclass

from pilothouse.features.commits import evidence, names, words
from pilothouse.features.commits.actions import Action, Kind
from pilothouse.features.commits.evidence import Evidence
from pilothouse.features.commits.payload import Payload
from pilothouse.sessions.session import Session

_KEPT = 50


def is_draft(action: Action, payloads: list[Payload]) -> bool:
    """Says whether an answer about these requests also holds for later saves of their draft."""
    return action.kind is Kind.TEXT or _is_named(action, payloads)


def is_same_field(first: Action, later: Action) -> bool:
    """Says whether two actions type into the same field of the same page."""

    def where(action: Action) -> tuple[object, ...]:
        field = action.control
        return action.kind, action.tab, action.document, action.page_url, field.name, field.place

    return first.kind is Kind.TEXT and bool(first.control.place) and where(first) == where(later)


def _is_named(action: Action, payloads: list[Payload]) -> bool:
    """Says whether the requests call themselves drafts, and no control speaks of more than that."""
    return not words.label_commits(action.label) and all(
        names.mentions(each, words.DRAFT) and evidence.of_request(each) is not Evidence.GRAVE
        for each in payloads
    )


@dataclass(frozen=True)
class _DraftAnswer:
    action: Action
    is_named: bool
    is_approved: bool


class Drafts:
    """Keeps each answer for its field. One about a named draft holds for the page's others too."""

    def __init__(self) -> None:
        self._answers = deque[_DraftAnswer](maxlen=_KEPT)
        self._reminded: Action | None = None

    def note_answer(self, action: Action, payloads: list[Payload], approved: bool) -> None:
        if is_draft(action, payloads):
            self._answers.append(_DraftAnswer(action, _is_named(action, payloads), approved))

    def answer_for(self, action: Action, payload: Payload) -> bool | None:
        """Returns the answer about the draft that a request saves again, or None if it has none."""
        if evidence.of_request(payload) is Evidence.GRAVE:
            return None
        for answer in reversed(self._answers):
            first = answer.action
            is_same_page = (first.tab, first.document) == (action.tab, action.document)
            is_named = is_same_page and answer.is_named and _is_named(action, [payload])
            if is_named or is_same_field(first, action):
                return answer.is_approved
        return None

    def remind(self, session: Session, action: Action) -> None:
        """Tells the agent, once for each action, that its draft has not been saved."""
        if action is not self._reminded:
            self._reminded = action
            session.notify(
                "The draft was not saved, whatever the page says: the operator denied it."
            )
