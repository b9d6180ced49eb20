"""Defines the JSON messages between the phone page and the hub.

The page can give the orders named here and no others. None has a scope, so none makes a grant.
"""

from typing import Annotated, Literal

from pydantic import Field, TypeAdapter, ValidationError

from pilothouse.protocol.request_words import Part, RequestFact
from pilothouse.protocol.state import Model

MAX_WORDS_LENGTH = 4000  # of a reason or an answer
_MAX_MESSAGE_LENGTH = 10 * MAX_WORDS_LENGTH


class ShowRequest(Model):
    """Asks to be shown a request and told of its end, or with None to be shown none."""

    order: Literal["show"]
    request: str | None


class TimedOrder(Model):
    """An order that counts only if it arrives soon, since the page gives up on it otherwise."""

    beat: float  # of the last `Heartbeat` that the page had had


class ApproveOnce(TimedOrder):
    """Approves the request that is shown."""

    order: Literal["approve"]
    request: str


class DenyOnce(TimedOrder):
    """Denies the request that is shown, of whatever kind."""

    order: Literal["deny"]
    request: str
    text: str = Field(max_length=MAX_WORDS_LENGTH)


class AnswerQuestion(TimedOrder):
    """Answers the question that is shown."""

    order: Literal["answer"]
    request: str
    text: str = Field(min_length=1, max_length=MAX_WORDS_LENGTH)


class TakeHandoff(TimedOrder):
    """Asks for this device's live link to the session of the hand-off that is shown."""

    order: Literal["take-handoff"]
    request: str


class PauseAgent(TimedOrder):
    """Pauses or resumes an agent, or with None every agent."""

    order: Literal["pause"]
    agent: str | None
    paused: bool


DeviceOrder = ShowRequest | ApproveOnce | DenyOnce | AnswerQuestion | TakeHandoff | PauseAgent
_ORDER = TypeAdapter[DeviceOrder](Annotated[DeviceOrder, Field(discriminator="order")])


def read_order(text: str) -> DeviceOrder:
    """Parses a message from the page, or raises `ValueError`."""
    try:
        if len(text) <= _MAX_MESSAGE_LENGTH:
            return _ORDER.validate_json(text)
    except ValidationError:
        pass  # the error would quote what was typed
    raise ValueError("The hub did not understand that, or it was too long.")


class Heartbeat(Model):
    """Shows the page that its connection works."""

    event: Literal["beat"] = "beat"
    at: float  # by the hub's monotonic clock


class RequestSummary(Model):
    """Describes a request in the list."""

    id: str
    kind: str  # in words
    title: list[Part]
    preview: list[Part]  # the control, or the start of the body
    agent: list[Part]
    site: str
    expires_at: float


class AgentSummary(Model):
    """Describes an agent that has a session or a request, or is paused."""

    id: str
    name: list[Part]
    paused: bool


class QueueState(Model):
    """Lists what waits, and the agents."""

    event: Literal["queue"] = "queue"
    device: str
    requests: list[RequestSummary]  # oldest first
    agents: list[AgentSummary]
    all_paused: bool


class RequestView(Model):
    """Holds all that the page shows of one request, with invisible characters marked."""

    event: Literal["request"] = "request"
    summary: RequestSummary
    kind: Literal["approval", "handoff", "question"]
    agent: str  # `AgentSummary.id`
    place: list[Part]  # the session and the agent's folder
    claims: list[RequestFact]  # the agent's goal and reason
    has_page: bool  # a `RequestPicture` follows
    facts: list[RequestFact]
    lines: list[list[Part]]  # of the body
    is_code: bool
    choices: list[tuple[str, list[Part]]]  # each as it is sent, and as it is shown
    footnote: str


class RequestPicture(Model):
    """Carries the page as it was when the agent asked. It has no `source` if there is none."""

    event: Literal["picture"] = "picture"
    request: str
    source: str = ""  # a data: URL
    width: float = 0  # in the CSS pixels that `box` uses
    height: float = 0
    box: tuple[float, float, float, float] | None = None
    is_late: bool = False  # no device was paired as the agent asked


class RequestEnded(Model):
    """Says how the request that the page has asked for has ended."""

    event: Literal["ended"] = "ended"
    request: str
    text: str


class OrderResult(Model):
    """Answers one order, other than `ShowRequest`."""

    event: Literal["done"] = "done"
    problem: str | None = None
    path: str | None = None  # for `TakeHandoff`: the live link, from the hub's base URL


class PairingStep(Model):
    """Tells a device the digits to compare, and then its credential or why it gets none."""

    event: Literal["pairing"] = "pairing"
    check: str = ""
    credential: str = ""
    problem: str = ""
