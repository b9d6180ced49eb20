"""The live view: what a page looks like, and what a person does to it. Positions are CSS pixels."""

from typing import Annotated, Literal

from pydantic import Field

from pilothouse.wire.state import Model


class TextRun(Model):
    text: str
    x: float
    y: float
    width: float
    height: float


class PageView(Model):
    jpeg: str  # base64
    width: int
    height: int
    runs: list[TextRun]


class KeyPress(Model):
    kind: Literal["key"] = "key"
    key: str  # one character, or Playwright's name for it, such as "Control+a"


class Paste(Model):
    kind: Literal["paste"] = "paste"
    text: str


Gesture = Annotated[KeyPress | Paste, Field(discriminator="kind")]
