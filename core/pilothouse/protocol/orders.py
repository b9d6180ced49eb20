"""Defines the orders that a console sends to the hub. Each order gets one `Reply`."""

from typing import ClassVar, Literal

from pydantic import Field

from pilothouse.protocol.live_view import Gesture
from pilothouse.protocol.state import Model


class BaseOrder(Model):
    """Declares, in class variables, how the hub treats an order."""

    # Whether a read-only console may give it. Only for an order that changes nothing.
    for_observers: ClassVar[bool] = False
    # Whether it may take seconds. It then runs beside later orders, so that no key press waits.
    slow: ClassVar[bool] = False


class Approve(BaseOrder):
    """Approves a request once, or also grants its permissions for the session or for always.

    With the scope `site`, the agent may always make any commit on the request's `sites`.
    """

    order: Literal["approve"] = "approve"
    request: str
    scope: Literal["once", "session", "always", "site"] = "once"


class Deny(BaseOrder):
    """Denies an approval, fails a hand-off or declines a question.

    With the scope `always`, no agent is allowed what the request's `grant` names again. With
    `read-only`, the request's session may make no commit from now on.
    """

    order: Literal["deny"] = "deny"
    request: str
    reason: str = ""
    scope: Literal["once", "always", "read-only"] = "once"


class Answer(BaseOrder):
    """Answers a question."""

    order: Literal["answer"] = "answer"
    request: str
    text: str


class TakeHelm(BaseOrder):
    """Takes a session's helm. The reply comes once the agent's step has ended or been cancelled."""

    order: Literal["take-helm"] = "take-helm"
    session: str


class ReturnHelm(BaseOrder):
    """Gives the helm back, and ends any hand-off: as done, or as failed if there is a reason."""

    order: Literal["return-helm"] = "return-helm"
    session: str
    failure_reason: str | None = None


class KeepReadOnly(BaseOrder):
    """Keeps a session from making any commit, until that grant is revoked."""

    order: Literal["keep-read-only"] = "keep-read-only"
    session: str


class Watch(BaseOrder):
    """Asks for frames of a session's tab (by default, whichever is active), or for none.

    It replaces the last `Watch`. The sessions in `tiles` are streamed at a lower rate.
    """

    for_observers = True
    order: Literal["watch"] = "watch"
    session: str | None
    tab: str | None = None
    tiles: list[str] = []


class NextFrame(BaseOrder):
    """Says that the console is ready for another frame."""

    for_observers = True
    order: Literal["next-frame"] = "next-frame"


class Steer(BaseOrder):
    """Sends input to the active tab. This and the next six orders need the helm."""

    order: Literal["steer"] = "steer"
    session: str
    gesture: Gesture


class GoTo(BaseOrder):
    """Opens a URL in the active tab."""

    order: Literal["go-to"] = "go-to"
    session: str
    url: str


class Travel(BaseOrder):
    """Goes back, goes forward or reloads in the active tab."""

    order: Literal["travel"] = "travel"
    session: str
    direction: Literal["back", "forward", "reload"]


class SwitchTab(BaseOrder):
    """Makes another tab the active one."""

    order: Literal["switch-tab"] = "switch-tab"
    session: str
    tab: str


class AnswerDialog(BaseOrder):
    """Accepts or dismisses the active tab's dialog."""

    order: Literal["answer-dialog"] = "answer-dialog"
    session: str
    accept: bool
    text: str | None = None


class ReleaseField(BaseOrder):
    """Lets the agent read what was typed into a field, or hides it again."""

    order: Literal["release-field"] = "release-field"
    session: str
    field: str
    released: bool


class AnswerCodeWarning(BaseOrder):
    """Reloads the page without the agent's code, or goes on with the code there."""

    order: Literal["answer-code-warning"] = "answer-code-warning"
    session: str
    reload: bool


class TakeScreenshot(BaseOrder):
    """Asks for a PNG of a tab, by default the active one."""

    for_observers = True
    slow = True
    order: Literal["take-screenshot"] = "take-screenshot"
    session: str
    tab: str | None = None


class GetLink(BaseOrder):
    """Asks for the session's live link, or its view-only form."""

    order: Literal["get-link"] = "get-link"
    session: str
    kind: Literal["live", "view"] = "live"


class StartRecording(BaseOrder):
    """Starts the operator's own recording, which no agent sees. It replaces no file."""

    slow = True
    order: Literal["start-recording"] = "start-recording"
    session: str
    path: str  # absolute


class ControlRecording(BaseOrder):
    """Pauses, resumes or stops a recording. `retry` encodes a failed one again."""

    order: Literal["control-recording"] = "control-recording"
    recording: str
    action: Literal["pause", "resume", "stop", "retry"]


class CheckVideo(BaseOrder):
    """Checks that the file at a finished recording's path is still that recording."""

    for_observers = True
    order: Literal["check-video"] = "check-video"
    recording: str


class StartTask(BaseOrder):
    """Starts the operator's own task, which no agent can get or control."""

    order: Literal["start-task"] = "start-task"
    session: str | None  # None: a new one
    instructions: str


class ControlTask(BaseOrder):
    """Pauses, resumes or cancels a task."""

    order: Literal["control-task"] = "control-task"
    task: str
    action: Literal["pause", "resume", "cancel"]


class Inspect(BaseOrder):
    """Asks for a session's `Inspection`."""

    for_observers = True
    order: Literal["inspect"] = "inspect"
    session: str


class ReviewHealing(BaseOrder):
    """Asks for the healing metrics, and for a session's resolution steps."""

    for_observers = True
    order: Literal["review-healing"] = "review-healing"
    session: str | None


class Pause(BaseOrder):
    """Pauses or resumes an agent."""

    order: Literal["pause"] = "pause"
    agent: str | None  # None: every agent
    paused: bool


class PauseSession(BaseOrder):
    """Pauses or resumes every call in a session, whoever makes it."""

    order: Literal["pause-session"] = "pause-session"
    session: str
    paused: bool


class CancelCall(BaseOrder):
    """Cancels the oldest running call of a session."""

    order: Literal["cancel-call"] = "cancel-call"
    session: str


class CloseSession(BaseOrder):
    """Aborts a session's calls, and closes it."""

    slow = True
    order: Literal["close-session"] = "close-session"
    session: str


class RevokeGrant(BaseOrder):
    """Ends a grant."""

    order: Literal["revoke-grant"] = "revoke-grant"
    grant: str


class SearchJournal(BaseOrder):
    """Searches the journal, newest first. Every word must occur, in any column and any case."""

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
    | KeepReadOnly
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
    """Wraps an order with the number that its `Reply` will carry."""

    number: int
    order: Order = Field(discriminator="order")
