"""Defines what each graphics protocol must do, and what those that draw into cells share."""

import base64
import io
from abc import ABC, abstractmethod
from dataclasses import dataclass, field

from PIL import Image
from textual.geometry import Offset, Region, Size

from pilothouse_tui.graphics.picture import Pixels

UNLIMITED = Size(10_000, 10_000)
MOST_PIECES = 9  # on screen at once; tmux keeps no more, and xterm only 16


@dataclass(frozen=True)
class Piece:
    """An encoded image, and the cells of the screen that its `source` fills."""

    region: Region
    data: str = field(repr=False)
    source: Pixels


class Output(ABC):
    """Turns images into one protocol's control codes, and remembers what is on screen."""

    is_live = False  # whether it is quick enough for every frame, and takes any PNG as it is

    def largest_piece(self, cell: Size) -> Size:
        """Return the most cells that one piece may fill."""
        return UNLIMITED

    @abstractmethod
    def encode(self, image: Image.Image) -> str:
        """Return the data of a piece. It may be slow, and any thread may call it."""

    @abstractmethod
    def draw(self, pieces: list[Piece], visible: list[Region], *, replace: bool) -> str:
        """Return the codes that draw pieces, in place of the earlier ones or on top of them."""

    @abstractmethod
    def restore(self) -> str:
        """Return the codes that bring the pieces back after text was written to their cells."""

    @abstractmethod
    def clip(self, visible: list[Region]) -> str:
        """Return the codes that keep the pieces out of all other cells, until the next `draw`."""

    @abstractmethod
    def remove(self) -> str:
        """Return the codes that remove all that writing text to the cells does not."""


class InCellOutput(Output):
    """A protocol whose pictures are the content of cells, so that text replaces them."""

    def __init__(self) -> None:
        self._drawn = ""

    @abstractmethod
    def codes_of(self, piece: Piece) -> str:
        """Return the codes that draw a piece at the cursor."""

    def draw(self, pieces: list[Piece], visible: list[Region], *, replace: bool) -> str:
        codes = "".join(move_to(piece.region.offset) + self.codes_of(piece) for piece in pieces)
        self._drawn = codes if replace else self._drawn + codes
        return codes

    def restore(self) -> str:
        return self._drawn

    def clip(self, visible: list[Region]) -> str:
        self._drawn = ""
        return ""

    def remove(self) -> str:
        return self.clip([])


def move_to(cell: Offset) -> str:
    return f"\x1b[{cell.y + 1};{cell.x + 1}H"


def png_of(image: Image.Image) -> str:
    """Return an image as a PNG file in base64."""
    file = io.BytesIO()
    image.save(file, "PNG", compress_level=3)
    return base64.b64encode(file.getvalue()).decode()
