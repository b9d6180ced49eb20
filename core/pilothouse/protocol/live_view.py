"""Defines the live view's messages: what a page looks like, and what a person does to it.

Positions are CSS pixels from the top left of the viewport. Offsets into text count code points.
"""

import base64
from typing import Annotated, Literal

from pydantic import Field

from pilothouse.protocol.state import Model

Pixels = Annotated[float, Field(ge=-1e6, le=1e6)]


class Box(Model):
    x: Pixels
    y: Pixels
    width: Pixels
    height: Pixels


class TextRun(Box):
    """Holds text of one style on one line."""

    text: str
    colour: int = Field(default=0, ge=0, le=0xFFFFFF)
    bold: bool = False
    italic: bool = False
    underline: bool = False
    struck: bool = False
    dim: bool = False  # disabled or faded
    caret: int | None = None
    selected: tuple[int, int] | None = None


class TextBlock(Model):
    """Groups lines that belong together: a paragraph, a label, a table cell or a form control."""

    # An "icon" or a "picture" has one run, with its name. A picture's lies along its lower edge.
    kind: Literal["text", "input", "textarea", "select", "toggle", "icon", "picture"] = "text"
    lines: list[Annotated[list[TextRun], Field(min_length=1)]] = Field(min_length=1)
    left: Pixels  # with `right`, the room that the page gives it
    right: Pixels
    align: Literal["left", "center", "right"] = "left"
    focused: bool = False


class Option(Model):
    label: str
    enabled: bool = True
    group: str = ""  # the label of its optgroup


class Menu(Box):
    """Describes the open list of a native select, which no frame shows. The box is the select's."""

    options: list[Option]
    highlighted: int


class TextLayer(Model):
    """Holds the page's visible text and where its pictures are, for drawing in a terminal."""

    passages: list[TextBlock] = []
    pictures: list[Box] = []  # images, drawings and videos
    menu: Menu | None = None
    # What matters most, of what is in view: the control in use, an open dialog or the main content.
    subject: Box | None = None
    # Fields that show a password in the clear. Whoever draws the picture covers them.
    revealed: list[Box] = []
    # Small things that can be clicked. They come, in place of passages, with `Watch.pixels`.
    targets: list[Box] = []


class Keyboard(Model):
    """Tells an on-screen keyboard about the field that it types into."""

    field: str = Field(max_length=40)  # tells it from other fields, wherever it moves
    private: bool
    mode: str = Field(max_length=20)  # as in HTML's inputmode


class Focus(Model):
    """Describes the element that has the focus."""

    box: Box | None = None
    keyboard: Keyboard | None = None
    menu: Menu | None = None


class PageView(Model):
    """Holds one frame of a tab, with its text layer."""

    picture: str  # a JPEG, PNG or WebP file in base64; empty while the page has not been painted
    width: int
    height: int
    layer: TextLayer = TextLayer()
    is_blurred: bool = False  # since the page could not be checked for passwords in the clear

    @property
    def image(self) -> bytes:
        """The picture's file."""
        return base64.b64decode(self.picture)

    @property
    def text(self) -> str:
        """All of the layer's text, line by line."""
        lines = (line for passage in self.layer.passages for line in passage.lines)
        return "\n".join("".join(run.text for run in line) for line in lines)


class KeyPress(Model):
    kind: Literal["key"] = "key"
    # One character, or Playwright's name for a key, such as "Control+a".
    key: str = Field(min_length=1, repr=False)


class Paste(Model):
    kind: Literal["paste"] = "paste"
    text: str = Field(repr=False)


class Mouse(Model):
    """Presses, releases or moves the mouse.

    A drag is a down, moves and an up. The second down and up of a double click have `clicks=2`.
    """

    kind: Literal["mouse"] = "mouse"
    action: Literal["down", "up", "move"]
    x: Pixels
    y: Pixels
    button: Literal["left", "middle", "right"] = "left"
    clicks: int = Field(default=1, ge=1, le=3)
    modifiers: list[Literal["Alt", "Control", "Shift"]] = []


class Wheel(Model):
    kind: Literal["wheel"] = "wheel"
    x: Pixels
    y: Pixels
    dx: Pixels = 0
    dy: Pixels = 0


class Pick(Model):
    """Chooses an option of the open `Menu`."""

    kind: Literal["pick"] = "pick"
    index: int = Field(ge=0)


Gesture = Annotated[KeyPress | Paste | Mouse | Wheel | Pick, Field(discriminator="kind")]
