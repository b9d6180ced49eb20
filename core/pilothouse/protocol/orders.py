"""From a console to the hub. Each order gets one `Reply`."""

from typing import ClassVar, Literal

from pydantic import Field

from pilothouse.protocol.live_view import Gesture
from pilothouse.protocol.state import Model


class BaseOrder(Model):
    """What every order has. Its class variables tell the hub how to treat it."""

    # Whether a read-only console may give it. Only for an order that changes nothing.
    for_observers: ClassVar[bool] = False
    # Whether it may take seconds. It then runs beside later orders, so that no key press waits.
    slow: ClassVar[bool] = False


class Approve(BaseOrder):
    order: Literal["approve"] = "approve"
    request: str
    scope: Literal["once", "session", "always"] = "once"


class Deny(BaseOrder):
    """Deny an approval, fail a hand-off or decline a question."""

    order: Literal["deny"] = "deny"
    request: str
    reason: str = ""


class Answer(BaseOrder):
    order: Literal["answer"] = "answer"
    request: str
    text: str


class TakeHelm(BaseOrder):
    """Replied to once the agent's running step has ended or been cancelled."""

    order: Literal["take-helm"] = "take-helm"
    session: str


class ReturnHelm(BaseOrder):
    """Also completes the session's hand-off: as done, or as failed if there is a reason."""

    order: Literal["return-helm"] = "return-helm"
    session: str
    failure_reason: str | None = None


class Watch(BaseOrder):
    """Ask for frames of a session's tab (by default, whichever is active), or for none.

    It replaces the last one. The sessions in `tiles` are filmed at a slower pace.
    """

    for_observers = True
    order: Literal["watch"] = "watch"
    session: str | None
    tab: str | None = None
    tiles: list[str] = []


class NextFrame(BaseOrder):
    for_observers = True
    order: Literal["next-frame"] = "next-frame"


class Steer(BaseOrder):
    """Input for the active tab. This and the next six orders need the helm."""

    order: Literal["steer"] = "steer"
    session: str
    gesture: Gesture


class GoTo(BaseOrder):
    order: Literal["go-to"] = "go-to"
    session: str
    url: str


class Travel(BaseOrder):
    order: Literal["travel"] = "travel"
    session: str
    direction: Literal["back", "forward", "reload"]


class SwitchTab(BaseOrder):
    order: Literal["switch-tab"] = "switch-tab"
    session: str
    tab: str


class AnswerDialog(BaseOrder):
    order: Literal["answer-dialog"] = "answer-dialog"
    session: str
    accept: bool
    text: str | None = None


class ReleaseField(BaseOrder):
    """Let the agent read what was typed into a field, or hide it again."""

    order: Literal["release-field"] = "release-field"
    session: str
    field: str
    released: bool


class AnswerCodeWarning(BaseOrder):
    """Reload the page without the agent's code, or go on with it there."""

    order: Literal["answer-code-warning"] = "answer-code-warning"
    session: str
    reload: bool


class TakeScreenshot(BaseOrder):
    for_observers = True
    slow = True
    order: Literal["take-screenshot"] = "take-screenshot"
    session: str
    tab: str | None = None


class GetLink(BaseOrder):
    """The session's live link, or its view-only form."""

    order: Literal["get-link"] = "get-link"
    session: str
    kind: Literal["live", "view"] = "live"


class StartRecording(BaseOrder):
    """The operator's own recording, which no agent sees. It replaces no file."""

    slow = True
    order: Literal["start-recording"] = "start-recording"
    session: str
    path: str  # absolute


class ControlRecording(BaseOrder):
    """`retry` encodes a failed recording again."""

    order: Literal["control-recording"] = "control-recording"
    recording: str
    action: Literal["pause", "resume", "stop", "retry"]


class CheckVideo(BaseOrder):
    """Refused unless the file at a finished recording's path is still that recording."""

    for_observers = True
    order: Literal["check-video"] = "check-video"
    recording: str


class StartTask(BaseOrder):
    """The operator's own task, which no agent can get or control."""

    order: Literal["start-task"] = "start-task"
    session: str | None  # None: a new one
    instructions: str


class ControlTask(BaseOrder):
    order: Literal["control-task"] = "control-task"
    task: str
    action: Literal["pause", "resume", "cancel"]


class Inspect(BaseOrder):
    for_observers = True
    order: Literal["inspect"] = "inspect"
    session: str


class ReviewHealing(BaseOrder):
    for_observers = True
    order: Literal["review-healing"] = "review-healing"
    session: str | None


class Pause(BaseOrder):
    order: Literal["pause"] = "pause"
    agent: str | None  # None: every agent
    paused: bool


class PauseSession(BaseOrder):
    """Hold every call in this session, whoever makes it."""

    order: Literal["pause-session"] = "pause-session"
    session: str
    paused: bool


class CancelCall(BaseOrder):
    order: Literal["cancel-call"] = "cancel-call"
    session: str


class CloseSession(BaseOrder):
    slow = True
    order: Literal["close-session"] = "close-session"
    session: str


class RevokeGrant(BaseOrder):
    order: Literal["revoke-grant"] = "revoke-grant"
    grant: str


class SearchJournal(BaseOrder):
    """Newest first. Every word must occur, in any column and any letter case."""

    for_observers = True
    slow = True
    order: Literal["search-journal"] = "search-journal"
    words: str = ""
    before: int | None = None  # an entry's id, for the next page
    limit: int = Field(default=200, ge=1, le=1000)


Order = (
    Approve
    | Deny
    | Answer
    | TakeHelm
    | ReturnHelm
    | Watch
    | NextFrame
    | Steer
    | GoTo
    | Travel
    | SwitchTab
    | AnswerDialog
    | ReleaseField
    | AnswerCodeWarning
    | TakeScreenshot
    | GetLink
    | StartRecording
    | ControlRecording
    | CheckVideo
    | StartTask
    | ControlTask
    | Inspect
    | ReviewHealing
    | Pause
    | PauseSession
    | CancelCall
    | CloseSession
    | RevokeGrant
    | SearchJournal
)


class Numbered(Model):
    number: int
    order: Order = Field(discriminator="order")
