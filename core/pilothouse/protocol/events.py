"""Defines the events that the hub sends to a console.

A console that connects gets `Welcome` and then one event of each state topic. Each replaces what
came before, so a slow console skips states and never falls behind.
"""

from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from pilothouse.protocol.live_view import KeyPress, PageView, Paste
from pilothouse.protocol.phone import DeviceInfo, NotifierInfo, PairingInfo
from pilothouse.protocol.state import (
    GrantInfo,
    Healing,
    Inspection,
    Model,
    RecordingInfo,
    RemoteInfo,
    RequestInfo,
    RuleInfo,
    SessionInfo,
    TakeOverInfo,
    TaskInfo,
)
from pilothouse.protocol.timeline import AwaySummary, Entry, Moment, SessionRecord, StepPicture


class Welcome(Model):
    """Opens a connection. A console of another version gets only this, with no id."""

    event: Literal["welcome"] = "welcome"
    console: str  # this console's id, as in `SessionInfo.helm`
    version: str


class Sessions(Model):
    """Lists the sessions that are in use, and the watched ones."""

    event: Literal["sessions"] = "sessions"
    sessions: list[SessionInfo]  # oldest first


class Requests(Model):
    """Lists the requests that wait for a person."""

    event: Literal["requests"] = "requests"
    requests: list[RequestInfo]  # oldest first
    # The ids of those whose control has left its box. A request itself never changes.
    unmarked: list[str] = []


class RecordingList(Model):
    """Lists the recent and unfinished recordings."""

    event: Literal["recordings"] = "recordings"
    recordings: list[RecordingInfo]  # oldest first


class TaskList(Model):
    """Lists the recent and unfinished tasks."""

    event: Literal["tasks"] = "tasks"
    tasks: list[TaskInfo]  # oldest first
    model: str | None  # the one that a new task would use


class DeviceList(Model):
    """Lists the paired devices, and says how pairing stands."""

    event: Literal["devices"] = "devices"
    devices: list[DeviceInfo]  # oldest first
    pairing: PairingInfo | None
    local_only: bool  # the hub's address is on loopback, so no phone can open it
    refusal: str | None  # why `StartPairing` would be refused, and what to change


class NotifierList(Model):
    """Lists the services that are sent notices of requests."""

    event: Literal["notifiers"] = "notifiers"
    notifiers: list[NotifierInfo]
    has_command: bool  # whether `[notifications]` has a `command`


class Controls(Model):
    """Gives the hub's preset, pauses, rules, grants, remotes and problems."""

    event: Literal["controls"] = "controls"
    preset: str
    config_problem: str | None
    problems: list[str] = []  # with what the hub stores
    all_paused: bool
    paused_agents: list[str]
    grants: list[GrantInfo]
    rules: list[RuleInfo] = []
    paused_sessions: list[str] = []
    remotes: list[RemoteInfo] = []
    queued: int = 0  # sessions that wait for room on a remote


class Activity(Model):
    """Carries the timeline's new and changed rows, oldest first. The first has the latest 200."""

    event: Literal["activity"] = "activity"
    entries: list[Entry]


class Frame(Model):
    """Carries one frame of a tab. The next, of any tab, is sent only after a `NextFrame`."""

    event: Literal["frame"] = "frame"
    session: str
    tab: str
    view: PageView


class Copied(Model):
    """Carries text that the person at the helm has copied. Nobody else is sent it."""

    event: Literal["copied"] = "copied"
    text: str = Field(default="", repr=False)  # with no control characters but tabs and newlines
    by_page: bool = False  # the page chose the text, in answer to a click or a key
    refusal: str | None = None  # why there is no text


class Reply(Model):
    """Answers the order with this `number`. `error` says why the order failed."""

    event: Literal["reply"] = "reply"
    number: int
    error: str | None = None
    entries: list[Entry] = []  # for SearchJournal
    past_sessions: list[SessionRecord] = []  # for ListPastSessions
    picture: StepPicture | None = None  # for GetPicture
    moment: Moment | None = None  # for FindMoment
    away: AwaySummary | None = None  # for SummarizeAway
    count: int | None = None  # for DeletePictures, of pictures; for Export, of rows
    url: str | None = None  # for GetLink and StartPairing
    task: str | None = None  # for StartTask
    png: str | None = None  # base64, for TakeScreenshot
    keys: list[KeyPress | Paste] = []  # for CollectKeys and ReturnHelm
    take_over: TakeOverInfo | None = None  # for a ReturnHelm that is put off
    inspection: Inspection | None = None  # for Inspect
    healing: Healing | None = None  # for ReviewHealing


Event = (
    Welcome
    | Sessions
    | Requests
    | RecordingList
    | TaskList
    | DeviceList
    | NotifierList
    | Controls
    | Activity
    | Frame
    | Copied
    | Reply  # one to a line, so that a feature adds a line
)
EVENT: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="event")])
