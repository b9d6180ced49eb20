"""Keeps a session's recent actions, and works out which of them a request comes from."""

import math
import time
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from enum import Enum, auto

from playwright.async_api import Page

from pilothouse.browser.tab import Tab
from pilothouse.features.commits.causes import Cause
from pilothouse.features.commits.control import ControlFacts
from pilothouse.features.commits.payload import Payload
from pilothouse.features.commits.words import label_commits
from pilothouse.sessions.session import Session

_REACTION_SECONDS = 3  # after its input, for a page to begin work that no timer leads back to
_VOUCHED_SECONDS = 0.3  # the same after a take-over or approved code, which must cover little else
_LOADING_SECONDS = 5
_FOLLOW_UP_SECONDS = 5
_PROMISE_SECONDS = 35  # the longest wait for an undo
_MEMORY_SECONDS = 120  # for which a write with no known cause is put down to the last input
_SHORTEST_TEXT = 4  # a shorter one may be in a request by chance


class Kind(Enum):
    """Says what an action is, as far as its requests are concerned."""

    PRESS = auto()  # a click, a key that is not text, or a choice
    DRAG = auto()
    TEXT = auto()
    CODE = auto()
    LOOK = auto()  # such as a scroll
    NAVIGATION = auto()
    TRUSTED = auto()  # a take-over or a saved login


class Tie(Enum):
    """Says how surely a request comes from an action."""

    DIRECT = auto()
    LATE = auto()  # nothing else is known to have caused it
    LOAD = auto()  # it comes with a document or a view that the action has brought up
    BACKGROUND = auto()  # work that is older than the action sends it, as an outbox would


@dataclass(eq=False)
class Action:
    """Records one step of an agent, or one take-over."""

    kind: Kind
    agent: str = ""
    step: object = None
    entry: int = 0  # its step's row in the journal
    name: str = ""  # its verb's
    tab: Tab | None = None
    document: int = 0  # of the tab
    page_url: str = ""
    page_title: str = ""
    page_was_posted: bool = False  # it is the answer to a form
    began: float = field(default_factory=time.monotonic)
    ended: float = math.inf
    texts: list[str] = field(default_factory=list, repr=False)  # those that it has typed
    control: ControlFacts = field(default_factory=ControlFacts)
    # Reads the control, if that was put off until a request needs it.
    read_control: Callable[[], Awaitable[ControlFacts]] | None = None
    read_again: Callable[[], Awaitable[ControlFacts]] | None = None  # to see if it is still there
    # Where the control stood, and when, as its page last said while it could not be asked.
    reported: tuple[ControlFacts, float] = (ControlFacts(), 0)
    repeated_by: "Action | None" = None  # a later action, upon which the page sends this again
    key: str = ""
    question: str = ""  # of a dialog that it opened, and that the agent has accepted
    is_approved: bool = False  # by a person
    approver: str = ""  # that person
    shown: ControlFacts | None = None  # to the person, until the first request is compared with it
    sent_by: Tie | None = None  # how its first request that was a commit was tied to it

    @property
    def has_sent(self) -> bool:
        return self.sent_by is not None

    def may_cause(self, at: float) -> bool:
        """Says whether work that a page begins at this time may be its reaction to the action."""
        return at <= self.ended + (_REACTION_SECONDS if self.is_input else _VOUCHED_SECONDS)

    def note_request(self, tie: Tie) -> None:
        self.sent_by = self.sent_by or tie

    def note_answer(self, approved: bool) -> None:
        self.is_approved = approved
        self.ended = max(self.ended, time.monotonic())  # the page goes on only now

    @property
    def label(self) -> str:
        """What the agent has pressed or agreed to."""
        return self.question or (self.control.label if self.kind is Kind.PRESS else "")

    @property
    def is_input(self) -> bool:
        return self.kind in (Kind.PRESS, Kind.DRAG, Kind.TEXT) or (
            self.kind is Kind.CODE and not self.is_approved
        )

    @property
    def is_settled(self) -> bool:
        """Whether a person has vouched for it, and nothing more is expected of it."""
        return self.kind is Kind.TRUSTED or (self.is_approved and self.has_sent)

    @property
    def promises_change(self) -> bool:
        """Whether its control speaks of a change, for which no request has come yet."""
        is_due = not self.has_sent and time.monotonic() < self.ended + _PROMISE_SECONDS
        return is_due and (self.is_approved or label_commits(self.label))


@dataclass(frozen=True)
class Attribution:
    action: Action
    tie: Tie


class Actions:
    """Lists a session's actions and take-overs in the order of their start."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._all = deque[Action](maxlen=200)

    @property
    def last(self) -> Action | None:
        self._note_take_over()
        return self._all[-1] if self._all else None

    def note_pressed(self, page: Page, control: ControlFacts) -> None:
        if (action := self.last) and action.tab and action.tab.page is page:
            action.reported = control, time.monotonic()

    def is_sure(self, source: Attribution) -> bool:
        """Says whether a request is so surely its action's that an answer about that covers it.

        It is not if the action has sent its own request directly, or if another may have caused it.
        """
        action = source.action
        if source.tie is Tie.DIRECT or not action.is_input:
            return True
        if action.has_sent:
            is_follow_up = time.monotonic() < action.ended + _FOLLOW_UP_SECONDS
            return is_follow_up and (action.sent_by is not Tie.DIRECT or source.tie is Tie.LOAD)
        is_last = not any(each.is_input and each.began > action.began for each in self._all)
        return is_last or not action.is_approved

    def last_with_control_of(self, action: Action) -> Action | None:
        """Finds the latest other action whose control has the same kind and name."""
        others = (each for each in reversed(self._all) if each is not action)
        return next((each for each in others if str(each.control) == str(action.control)), None)

    def add(self, action: Action) -> None:
        self._note_take_over()
        self._all.append(action)

    def remove(self, action: Action) -> None:
        self._all.remove(action)

    def note_sign_in(self, action: Action) -> None:
        """Puts nothing more down to a sign-in's input, since what follows is the app starting."""
        for each in self._all:
            if each is action or (each.kind is Kind.TEXT and each.began < action.began):
                each.kind = Kind.LOOK

    def end(self, step: object) -> None:
        for action in self._all:
            if action.step is step:
                action.ended = min(action.ended, time.monotonic())

    def source_of(self, cause: Cause, payload: Payload) -> Attribution | None:
        """Finds the action that a request comes from. None means that the page acts by itself."""
        self._note_take_over()
        now, page_began = time.monotonic(), cause.document_began or 0
        then = next((each for each in reversed(self._all) if each.began <= cause.at), None)
        inputs = [
            each
            for each in self._all
            if each.is_input and each.ended > max(now - _MEMORY_SECONDS, page_began)
            if page_began or each is then or _is_on_its_page(each)
        ]
        before = [each for each in inputs if each.began <= cause.at]
        since = inputs[len(before) :]
        if typed := [each for each in since if _is_carried(each, payload)]:
            return Attribution(typed[-1], Tie.DIRECT)
        if then and (tie := _tie_to(then, cause, has_later_input=bool(since))):
            return Attribution(then, tie)
        last = self._all[-1] if self._all else None
        if not any(each.promises_change for each in inputs):
            if last and last.kind is Kind.TRUSTED:
                return Attribution(last, Tie.LATE)
            if then and then.kind is Kind.LOOK and not since and cause.at < then.ended + 1:
                return Attribution(then, Tie.LOAD)
        if before and not (since and then and then.is_settled):
            return Attribution(_likeliest(before), Tie.LATE)
        if since:
            return Attribution(_likeliest(since), Tie.BACKGROUND)
        is_prompt = then and cause.at <= then.ended + _REACTION_SECONDS
        is_recent = now - cause.at < _LOADING_SECONDS
        return Attribution(then, Tie.LOAD) if then and is_prompt and is_recent else None

    def _note_take_over(self) -> None:
        """Lists the session's latest take-over, if it is not there yet."""
        began, ended = self._session.helm_span
        last = self._all[-1] if self._all else None
        if last and last.kind is Kind.TRUSTED and last.began == began:
            last.ended = ended
        elif began > (last.began if last else 0):
            self._all.append(Action(Kind.TRUSTED, began=began, ended=ended))


def _tie_to(action: Action, cause: Cause, *, has_later_input: bool) -> Tie | None:
    """Says how a request is tied to the action during which, or after which, its cause began."""
    if has_later_input and action.is_settled:
        return None  # a timer from then may well be sending what the later input has changed
    is_vouched_for = action.kind in (Kind.TRUSTED, Kind.CODE) and not action.is_input
    if action.began < (cause.document_began or 0) and not is_vouched_for:
        is_starting = time.monotonic() - (cause.document_began or 0) < _LOADING_SECONDS
        return Tie.LOAD if is_starting and not has_later_input else None
    is_direct = (action.is_input or is_vouched_for) and action.may_cause(cause.at)
    return Tie.DIRECT if is_direct else None


def _is_on_its_page(action: Action) -> bool:
    return bool(action.tab and action.tab.document == action.document)


def _is_carried(action: Action, payload: Payload) -> bool:
    lines = (text.strip().partition("\n")[0] for text in action.texts)
    return any(len(line) >= _SHORTEST_TEXT and payload.carries(line) for line in lines)


def _likeliest(actions: list[Action]) -> Action:
    """Picks the last action that has yet to keep its promise of a change, or else the last one."""
    promising = [each for each in actions if each.promises_change]
    # A question's answer, or a second "Delete", has sent what the first one only led up to.
    while promising and any(
        each.has_sent and each.began > promising[-1].began and label_commits(each.label)
        for each in actions
    ):
        promising.pop()
    return (promising or actions)[-1]
