"""What the live link's page and the hub say to each other, as JSON.

A page can give the orders named here and no others. It cannot go to an address of its choice,
and nothing here names a request.
"""

import json
import sys
from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from pilothouse.protocol import orders
from pilothouse.protocol.live_view import Focus
from pilothouse.protocol.state import Model, TabInfo, TakeOverInfo

LONGEST_MESSAGE = 1024 * 1024


class SetVisible(Model):
    """Pictures are taken only while the page is on someone's screen."""

    order: Literal["look"]
    session: str
    looking: bool


class FrameAck(Model):
    """The last picture has been drawn, so the next may come."""

    order: Literal["shown"]
    session: str


class Decline(Model):
    """Fail the session's hand-off. This needs no helm, but nobody else may have it."""

    order: Literal["decline"]
    session: str
    reason: str = Field(max_length=2000)


ViewerOrder = (
    orders.TakeHelm
    | orders.ReturnHelm
    | orders.Steer
    | orders.Travel
    | orders.SwitchTab
    | orders.AnswerDialog
    | orders.ReleaseField
    | orders.AnswerCodeWarning
    | Decline
)
_ORDER = TypeAdapter[ViewerOrder | SetVisible | FrameAck](
    Annotated[ViewerOrder | SetVisible | FrameAck, Field(discriminator="order")]
)


def read_order(text: str, session: str) -> ViewerOrder | SetVisible | FrameAck:
    """Raises ValueError. The link, and not the page, says which session an order is for."""
    try:
        if len(text) <= LONGEST_MESSAGE:
            return _ORDER.validate_python({**json.loads(text), "session": session})
    except (ValueError, TypeError, RecursionError):
        pass  # the error would quote what was typed
    raise ValueError("The hub did not understand that, or it was too long.")


class ViewerState(Model):
    event: Literal["state"] = "state"
    session: str
    agent: str
    view_only: bool
    helm: Literal["agent", "you", "other"]
    admission_code: str | None  # while the operator is being asked to admit this viewer
    withheld: bool  # the page shows something typed in private, or a site that a rule denies
    handoffs: list[str]
    tabs: list[TabInfo]
    focus: Focus | None
    take_over: TakeOverInfo | None  # this viewer's own
    command_key: str = "Meta" if sys.platform == "darwin" else "Control"


class ViewerFrame(Model):
    event: Literal["frame"] = "frame"
    jpeg: str  # base64
    width: float  # in the CSS pixels that gestures use
    height: float


class Done(Model):
    """One for each order but `look` and `shown`."""

    event: Literal["done"] = "done"
    problem: str | None = None


class ViewerNotice(Model):
    event: Literal["notice"] = "notice"
    text: str
