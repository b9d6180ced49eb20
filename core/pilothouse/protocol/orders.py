"""Defines the orders that a console sends to the hub. Each order gets one `Reply`."""

from typing import Annotated, ClassVar, Literal

from pydantic import Base64Bytes, Field, PositiveInt

from pilothouse.protocol.live_view import Gesture
from pilothouse.protocol.state import Model

MAX_FILES = 50  # in one choice
MAX_FILE_MEGABYTES = 20  # of them all
NOTE_LIMIT = 2000
NoteText = Annotated[str, Field(max_length=NOTE_LIMIT)]  # for the agent; blank: no note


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
    """Gives the helm back, and ends any hand-off: as done, or as failed if there is a reason.

    With `leave_handoff_open` and no reason, the hand-off goes on waiting for a person. With
    `collects_keys`, the helm is not given back if keys have been kept for a prompt: the reply then
    has those `keys`, and the `take_over` that describes the prompt.
    """

    order: Literal["return-helm"] = "return-helm"
    session: str
    failure_reason: str | None = None
    leave_handoff_open: bool = False
    collects_keys: bool = False
    note: NoteText = ""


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
    # Asks for the tab as PNG pictures, without text, shrunk to fit this width and height.
    pixels: tuple[PositiveInt, PositiveInt] | None = None


class NextFrame(BaseOrder):
    """Says that the console is ready for another frame."""

    for_observers = True
    order: Literal["next-frame"] = "next-frame"


class Steer(BaseOrder):
    """Sends input to the active tab. This and all orders up to `OfferHelm` need the helm."""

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


class OfferedFile(Model):
    """Describes a file on the person's own device. It has a name and no path."""

    name: str
    type: str = Field(max_length=255)
    size: int = Field(ge=0)


class OfferFiles(BaseOrder):
    """Begins to answer the page's file chooser. The files' bytes follow, one after the other."""

    order: Literal["offer-files"] = "offer-files"
    session: str
    chooser: str
    files: list[OfferedFile]


class FilePart(BaseOrder):
    """Carries the next bytes of the offered files."""

    order: Literal["file-part"] = "file-part"
    session: str
    data: Base64Bytes = Field(repr=False)


class CancelChooser(BaseOrder):
    """Closes the page's file chooser with no files."""

    order: Literal["cancel-chooser"] = "cancel-chooser"
    session: str
    chooser: str


class AnswerPicker(BaseOrder):
    """Gives the field of the open picker a value, or with None leaves it as it is."""

    order: Literal["answer-picker"] = "answer-picker"
    session: str
    picker: str
    value: str | None = Field(repr=False)


class AnswerSignIn(BaseOrder):
    """Answers a request for HTTP authentication with a name and a password, or cancels it."""

    order: Literal["answer-sign-in"] = "answer-sign-in"
    session: str
    sign_in: str
    credentials: tuple[str, str] | None = Field(repr=False)


class CollectKeys(BaseOrder):
    """Asks for the keys that were kept from the page because a prompt had opened."""

    order: Literal["collect-keys"] = "collect-keys"
    session: str


class OfferHelm(BaseOrder):
    """Lets a viewer of the operator's own live link take the helm from this console, or not."""

    order: Literal["offer-helm"] = "offer-helm"
    session: str
    offered: bool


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


class StartPairing(BaseOrder):
    """Asks for the URL with which one device can ask to be paired. It ends any earlier pairing."""

    order: Literal["start-pairing"] = "start-pairing"


class ConfirmPairing(BaseOrder):
    """Pairs the device that has claimed this console's pairing, and that shows this `check`."""

    order: Literal["confirm-pairing"] = "confirm-pairing"
    check: str


class CancelPairing(BaseOrder):
    """Ends this console's pairing, if it has one under way, and refuses its device."""

    order: Literal["cancel-pairing"] = "cancel-pairing"


class RevokeDevice(BaseOrder):
    """Deletes a device's credential, and closes its page and its live links."""

    order: Literal["revoke-device"] = "revoke-device"
    device: str


class SendTestNotice(BaseOrder):
    """Has a notice sent to every service. `NotifierList` then shows how each has fared."""

    order: Literal["send-test-notice"] = "send-test-notice"


class StartRecording(BaseOrder):
    """Starts the operator's own recording, which no agent sees. It replaces no file."""

    slow = True
    order: Literal["start-recording"] = "start-recording"
    session: str
    path: str  # absolute
    skip_idle: bool = False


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
    note: NoteText = ""  # goes to each session that this pauses or resumes


class PauseSession(BaseOrder):
    """Pauses or resumes every call in a session, whoever makes it."""

    order: Literal["pause-session"] = "pause-session"
    session: str
    paused: bool
    note: NoteText = ""


class CancelCall(BaseOrder):
    """Cancels the oldest running call of a session."""

    order: Literal["cancel-call"] = "cancel-call"
    session: str
    note: NoteText = ""


class CloseSession(BaseOrder):
    """Aborts a session's calls, and closes it."""

    slow = True
    order: Literal["close-session"] = "close-session"
    session: str
    note: NoteText = ""


class SendNote(BaseOrder):
    """Sends a session's agent a note, at the top of its next reply."""

    order: Literal["send-note"] = "send-note"
    session: str
    note: NoteText


class RevokeGrant(BaseOrder):
    """Ends a grant."""

    order: Literal["revoke-grant"] = "revoke-grant"
    grant: str


class SearchJournal(BaseOrder):
    """Asks for rows of the timeline: the newest first, or with `after` the oldest first."""

    for_observers = True
    slow = True
    order: Literal["search-journal"] = "search-journal"
    words: str = ""  # each must occur in `Entry.text`, in any letter case
    session: str | None = None
    changes_only: bool = False
    before: int | None = None  # an entry's `position`, for the next page
    after: int | None = None  # the same in the other direction; 0 for the first rows
    limit: int = Field(default=200, ge=1, le=1000)


class ListPastSessions(BaseOrder):
    """Asks for the sessions that the timeline has rows of, the latest first."""

    for_observers = True
    slow = True
    order: Literal["list-past-sessions"] = "list-past-sessions"


class GetPicture(BaseOrder):
    """Asks for a row's picture. The reply has none if it has been deleted."""

    for_observers = True
    slow = True
    order: Literal["get-picture"] = "get-picture"
    picture: str  # `Entry.picture`


class DeletePictures(BaseOrder):
    """Deletes all of a session's pictures. Its rows stay."""

    slow = True
    order: Literal["delete-pictures"] = "delete-pictures"
    session: str


class FindMoment(BaseOrder):
    """Asks where a row is in a recording. The reply has no moment if it is in none."""

    for_observers = True
    order: Literal["find-moment"] = "find-moment"
    entry: int


class Export(BaseOrder):
    """Writes the timeline to an .html or .json file, as `pilothouse export` does."""

    slow = True
    order: Literal["export"] = "export"
    path: str  # absolute
    session: str | None = None
    since: float | None = None


class SummarizeAway(BaseOrder):
    """Asks what has happened since the last `MarkSeen` of any console."""

    for_observers = True
    slow = True
    order: Literal["summarize-away"] = "summarize-away"


class MarkSeen(BaseOrder):
    """Notes that the operator has seen all up to a summary's `revision`, or else up to now."""

    order: Literal["mark-seen"] = "mark-seen"
    revision: int | None = Field(default=None, ge=0, lt=2**63)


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
    | OfferFiles
    | FilePart
    | CancelChooser
    | AnswerPicker
    | AnswerSignIn
    | CollectKeys
    | OfferHelm
    | TakeScreenshot
    | GetLink
    | StartPairing
    | ConfirmPairing
    | CancelPairing
    | RevokeDevice
    | SendTestNotice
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
    | SendNote
    | SearchJournal
    | ListPastSessions
    | GetPicture
    | DeletePictures
    | FindMoment
    | Export
    | SummarizeAway
    | MarkSeen
)


class Numbered(Model):
    """Wraps an order with the number that its `Reply` will carry."""

    number: int
    order: Order = Field(discriminator="order")
