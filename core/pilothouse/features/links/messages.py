"""Defines the JSON messages between the live link's page and the hub.

The page can give the orders named here and no others. It cannot go to an address of its choice, and
no order names a request, or a file on the hub's machine.
"""

import json
import sys
from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from pilothouse.protocol import orders
from pilothouse.protocol.live_view import Focus
from pilothouse.protocol.state import Model, TabInfo, TakeOverInfo

MAX_MESSAGE_LENGTH = 1024 * 1024


class SetVisible(Model):
    """Says whether the page is on someone's screen. Frames are captured only while it is."""

    order: Literal["look"]
    session: str
    looking: bool


class FrameAck(Model):
    """Says that the last frame has been drawn, so the next may be sent."""

    order: Literal["shown"]
    session: str


class Decline(Model):
    """Fails the session's hand-off. The viewer needs no helm, but nobody else may have it."""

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
    | orders.OfferFiles
    | orders.FilePart
    | orders.CancelChooser
    | orders.AnswerPicker
    | orders.AnswerSignIn
)
_ORDER = TypeAdapter[ViewerOrder | SetVisible | FrameAck](
    Annotated[ViewerOrder | SetVisible | FrameAck, Field(discriminator="order")]
)


def read_order(text: str, session: str) -> ViewerOrder | SetVisible | FrameAck:
    """Parses a message from the page, or raises `ValueError`.

    The order is for the link's `session`, whichever session the page names.
    """
    try:
        if len(text) <= MAX_MESSAGE_LENGTH:
            return _ORDER.validate_python({**json.loads(text), "session": session})
    except (ValueError, TypeError, RecursionError):
        pass  # the error would quote what was typed
    raise ValueError("The hub did not understand that, or it was too long.")


class ViewerState(Model):
    """Tells the page all that it shows, apart from the frames."""

    event: Literal["state"] = "state"
    session: str
    agent: str
    view_only: bool
    helm: Literal["agent", "you", "other"]
    helm_offered: bool  # by the console that has it, to this viewer
    helm_lapsed: bool  # this viewer had it last, and stayed away for longer than the grace time
    from_phone_page: bool  # the link is a paired device's
    admission_code: str | None  # while the operator is being asked to admit this viewer
    withheld: bool  # the page shows something typed in private, or a site that a rule denies
    handoffs: list[str]
    tabs: list[TabInfo]
    focus: Focus | None
    take_over: TakeOverInfo | None  # this viewer's own
    command_key: str = "Meta" if sys.platform == "darwin" else "Control"
    max_file_megabytes: int = orders.MAX_FILE_MEGABYTES


class ViewerTimeLimit(Model):
    """Says when a managed session ends, in a way that does not depend on the viewer's clock."""

    event: Literal["limit"] = "limit"
    seconds_left: float


class ViewerFrame(Model):
    """Carries one picture of the active tab."""

    event: Literal["frame"] = "frame"
    jpeg: str  # base64
    width: float  # in the CSS pixels that gestures use
    height: float


class Done(Model):
    """Answers one order. `SetVisible` and `FrameAck` get no answer."""

    event: Literal["done"] = "done"
    order: str | None = None  # its name, unless it could not be read
    problem: str | None = None


class ViewerNotice(Model):
    """Tells the viewer of a problem that answers no order, such as a blocked navigation."""

    event: Literal["notice"] = "notice"
    text: str
