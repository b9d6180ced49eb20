"""Describes a picture that is to fill some cells, and renders it."""

import base64
import io
from dataclasses import dataclass, field

from PIL import Image, ImageDraw
from textual.geometry import Region, Size

Fractions = tuple[float, float, float, float]  # left, top, right and bottom, from 0 to 1
Pixels = tuple[int, int, int, int]

_PNG_START = "iVBORw0KGgo"  # the signature, in base64
_COVER = (128, 128, 128)
_MARK, _MARK_EDGE = (230, 0, 150), (255, 255, 255)
_MARK_WIDTH = 3


@dataclass(frozen=True)
class PlacedPicture:
    """A part of an image file, stretched over a region of a widget."""

    file: str = field(repr=False)  # base64
    region: Region
    shown: Fractions = (0, 0, 1, 1)
    covered: tuple[Fractions, ...] = ()
    marked: Fractions | None = None

    @property
    def is_plain_png(self) -> bool:
        """Whether the file can go to the terminal as it is."""
        return self.file.startswith(_PNG_START) and not (self.covered or self.marked)

    def shown_pixels(self) -> Pixels:
        """Return the part of the file that is shown. Only its header is decoded."""
        return _pixels(self.shown, self._open().size)

    def render(self, cell: Size) -> Image.Image:
        """Return the shown part, with its covers and mark, for cells of this size in pixels."""
        whole = self._open().convert("RGB")
        for box in self.covered:
            left, top, right, bottom = _pixels(box, whole.size)
            whole.paste(_COVER, (left - 1, top - 1, right + 1, bottom + 1))
        size = self.region.width * cell.width, self.region.height * cell.height
        image = whole.resize(size, Image.Resampling.BICUBIC, _pixels(self.shown, whole.size))
        if self.marked:
            _draw_mark(image, _pixels(_within(self.marked, self.shown), size))
        return image

    def _open(self) -> Image.Image:
        return Image.open(io.BytesIO(base64.b64decode(self.file)))


def _pixels(box: Fractions, size: tuple[int, int]) -> Pixels:
    left, top, right, bottom = (
        round(edge * side) for edge, side in zip(box, size * 2, strict=True)
    )
    left, top = min(left, size[0] - 1), min(top, size[1] - 1)
    return left, top, max(right, left + 1), max(bottom, top + 1)


def _within(box: Fractions, outer: Fractions) -> Fractions:
    width, height = outer[2] - outer[0], outer[3] - outer[1]
    left, right = ((x - outer[0]) / width for x in box[0::2])
    top, bottom = ((y - outer[1]) / height for y in box[1::2])
    return left, top, right, bottom


def _draw_mark(image: Image.Image, box: Pixels) -> None:
    """Frame a box from outside, in two colours, so that it shows on any background."""
    draw, (left, top, right, bottom) = ImageDraw.Draw(image), box
    if left >= image.width - 1 or top >= image.height - 1:
        return
    for colour, out, width in (
        (_MARK_EDGE, _MARK_WIDTH + 2, _MARK_WIDTH + 2),
        (_MARK, _MARK_WIDTH + 1, _MARK_WIDTH),
    ):
        draw.rectangle((left - out, top - out, right + out, bottom + out), None, colour, width)
