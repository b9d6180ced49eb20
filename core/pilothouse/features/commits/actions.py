"""Keeps a session's recent actions, and works out which of them a request comes from."""

import math
import time
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from enum import Enum, auto

from pilothouse.browser.tab import Tab
from pilothouse.features.commits.causes import Cause
from pilothouse.features.commits.control import Control
from pilothouse.features.commits.payload import Payload
from pilothouse.features.commits.words import label_commits

_REACTION_SECONDS = 3  # after its input, for a page to begin work that no timer leads back to
_CODE_SECONDS = 0.3
_LOADING_SECONDS = 5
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


@dataclass(eq=False)
class Action:
    """Records one step of an agent, or one take-over."""

    kind: Kind
    agent: str
    step: object
    name: str  # its verb's
    tab: Tab | None
    document: int  # of the tab
    page_url: str
    page_title: str
    began: float = field(default_factory=time.monotonic)
    ended: float = math.inf
    texts: list[str] = field(default_factory=list, repr=False)  # those that it has typed
    control: Control = field(default_factory=Control)
    # Reads the control, if that was put off until a request needs it.
    read_control: Callable[[], Awaitable[Control]] | None = None
    key: str = ""
    question: str = ""  # of a dialog that it opened, and that the agent has accepted
    is_approved: bool = False  # by a person
    has_sent: bool = False  # a request that was asked about, or would have been

    @property
    def label(self) -> str:
        """What the agent has pressed or agreed to. A field's name says nothing of an effect."""
        is_pressed = self.kind is Kind.PRESS and self.control.role not in ("field", "textbox")
        return self.question or (self.control.name if is_pressed else "")

    @property
    def is_input(self) -> bool:
        return self.kind in (Kind.PRESS, Kind.DRAG, Kind.TEXT) or (
            self.kind is Kind.CODE and not self.is_approved
        )

    @property
    def promises_change(self) -> bool:
        """Whether its control speaks of a change, for which no request has come yet."""
        return not self.has_sent and (self.is_approved or label_commits(self.label))


class Link(Enum):
    """Says how surely a request comes from an action."""

    DIRECT = auto()
    LATE = auto()  # nothing else is known to have caused it
    LOAD = auto()  # a document that the action brought up sends it as it starts
    BACKGROUND = auto()  # work that is older than the action sends it, as an outbox would


class Actions:
    """Lists a session's actions in the order of their start."""

    def __init__(self) -> None:
        self.all = deque[Action](maxlen=200)

    @property
    def last(self) -> Action | None:
        return self.all[-1] if self.all else None

    def source_of(self, cause: Cause, payload: Payload) -> tuple[Action, Link] | None:
        """Finds the action that a request comes from. None means that the page acts by itself."""
        now, page_began = time.monotonic(), cause.document_began or 0
        earlier = [each for each in self.all if each.began <= cause.at]
        then = earlier[-1] if earlier else None
        recent = [
            each
            for each in self.all
            if each.is_input and each.ended > max(now - _MEMORY_SECONDS, page_began)
        ]
        if cause.document_began is None:
            recent = [each for each in recent if _is_on_its_page(each) or each is then]
        since = [each for each in recent if each.began > cause.at]
        if typed := [each for each in since if _is_carried(each, payload)]:
            return typed[-1], Link.DIRECT
        if then and then.kind is Kind.TRUSTED and cause.at <= then.ended + _CODE_SECONDS:
            return then, Link.DIRECT
        if then and then.began < page_began and then.kind is not Kind.CODE:
            if now - page_began < _LOADING_SECONDS and not since:
                return then, Link.LOAD
        elif then and (then.is_input or then.kind is Kind.CODE):
            reach = (
                _CODE_SECONDS if then.is_approved and then.kind is Kind.CODE else _REACTION_SECONDS
            )
            if cause.at <= then.ended + reach:
                return then, Link.DIRECT
        if before := [each for each in recent if each.began <= cause.at]:
            return _likeliest(before), Link.LATE
        if since:
            return _likeliest(since), Link.BACKGROUND
        if (
            then
            and cause.at <= then.ended + _REACTION_SECONDS
            and now - cause.at < _LOADING_SECONDS
        ):
            return then, Link.LOAD
        return None


def _is_on_its_page(action: Action) -> bool:
    return bool(action.tab and action.tab.document == action.document)


def _is_carried(action: Action, payload: Payload) -> bool:
    lines = (text.strip().partition("\n")[0] for text in action.texts)
    return any(len(line) >= _SHORTEST_TEXT and payload.carries(line) for line in lines)


def _likeliest(actions: list[Action]) -> Action:
    """Picks the last action that has yet to keep its promise of a change, or else the last one."""
    unsent: list[Action] = []
    for action in actions:
        unsent = [] if action.has_sent else [*unsent, action]
    return next((each for each in reversed(unsent) if each.promises_change), actions[-1])
