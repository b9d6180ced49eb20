"""Prepares the page's picture as the background for its text."""

import io
import math
from collections.abc import Sequence
from typing import Any

from PIL import Image, ImageChops, ImageDraw

from pilothouse.protocol.live_view import Box, PageView, TextBlock, TextRun
from pilothouse_tui.liveview.columns import Span
from pilothouse_tui.theme.colours import WHITE, Rgb, mix

Area = tuple[int, int, int, int]
_Place = tuple[float, float, float, float]  # x, y, width and height on the page

_PIXELS_PER_COLUMN = 3  # that the picture must have
_MEAN_OF = 6  # lines
_TALL = 20  # pixels; behind a heading, one flat colour would show as a patch
_LARGEST_GRADIENT_STEP = 64  # a greater step in any channel is an edge, not a gradient

# Fewer shades make longer stretches of one style, and keep JPEG noise from repainting rows.
_SHADES = [min(round(value / 4) * 4, 255) if value < 252 else 255 for value in range(256)] * 3


class Backdrop:
    """The page's picture with the text painted out, sampled at two pixels to a cell."""

    def __init__(self, view: PageView, columns: int) -> None:
        """Prepare for a layout with so many columns."""
        if image := view.image:
            self._image: Image.Image = Image.open(io.BytesIO(image))
            # A JPEG decodes much faster at half its size.
            width = max(columns * _PIXELS_PER_COLUMN, view.width // 2, 1)
            self._image.draft("RGB", (width, max(width * view.height // view.width, 1)))
            self._image = self._image.convert("RGB")
        else:
            self._image = Image.new("RGB", (view.width, view.height), WHITE)
        self._colours: Any = self._image.load()
        self._scale = self._image.width / view.width
        # With no text to draw, as while a navigation is held, averaging keeps a trace of it.
        self._pictures = Image.new("L", self._image.size, 0 if view.layer.passages else 255)
        for picture in view.layer.pictures:
            self._pictures.paste(255, self._pixels(_box_of(picture), 0))
        self._backgrounds: dict[_Place, Rgb] = {}
        self._inks: dict[_Place, Rgb] = {}
        self._sampled: tuple[tuple[Sequence[Span], Sequence[Span]], list[bytes]] | None = None
        self._draw = ImageDraw.Draw(self._image)
        for block in view.layer.passages:
            for run in (run for line in block.lines for run in line):
                self._paint_out(block.kind, _covered_by(block, run))

    def background(self, block: TextBlock, run: TextRun) -> Rgb:
        """Return the colour behind a run. That of a field does not depend on its value."""
        return self._backgrounds[_covered_by(block, run)]

    def ink(self, run: TextRun) -> Rgb:
        """Return the colour in which the page draws the icon that a run names."""
        return self._inks[_box_of(run)]

    def sample(self, columns: Sequence[Span], rows: Sequence[Span]) -> list[bytes]:
        """Return one row of RGB bytes for each span in `rows`, with a pixel for each column.

        Pictures are averaged. The rest takes a median, which keeps the edges of boxes sharp.
        """
        if self._sampled and self._sampled[0] == (columns, rows):
            return self._sampled[1]
        xs = [(left * self._scale, right * self._scale) for left, right in columns]
        ys = [(top * self._scale, bottom * self._scale) for top, bottom in rows]
        sampled = _median(_median(self._image, ys), xs)
        if self._pictures.getbbox():
            smooth = _mean(_mean(self._image, ys), xs)
            sampled.paste(smooth, mask=_mean(_mean(self._pictures, ys), xs))
        data = sampled.point(_SHADES).tobytes()
        stride = 3 * len(xs)
        lines = [data[start : start + stride] for start in range(0, len(data), stride)]
        self._sampled = (columns, rows), lines
        return lines

    def _paint_out(self, kind: str, box: _Place) -> None:
        area = self._pixels(box, 2 if kind == "toggle" else 1)
        self._backgrounds[box] = background = self._around(area)
        if kind == "icon":
            across = self._edge(area, (area[1] + area[3]) // 2, 12)
            self._inks[box] = max(across, key=lambda colour: math.dist(colour, background))
        if kind == "text" and (shades := self._gradient(area)):
            for y, shade in enumerate(shades, area[1]):
                self._draw.line((area[0], y, area[2], y), shade)
        elif kind != "picture":
            self._draw.rectangle(area, background)

    def _pixels(self, box: _Place, margin: int) -> Area:
        x, y, across, down = (each * self._scale for each in box)
        last_x, last_y = self._image.width - 1, self._image.height - 1
        left = min(max(round(x - margin), 0), last_x)
        top = min(max(round(y - margin + 1), 0), last_y)
        right = min(max(round(x + across + margin - 1), left), last_x)
        return left, top, right, min(max(round(y + down + margin - 1), top), last_y)

    def _around(self, area: Area) -> Rgb:
        """Return the median colour of an area's top and bottom edges, which text seldom reaches."""
        return _median_colour(self._edge(area, area[1], 7) + self._edge(area, area[3], 6))

    def _gradient(self, area: Area) -> list[Rgb] | None:
        """Return a colour for each row of a tall area, if it has a gentle vertical gradient."""
        rows = area[3] - area[1]
        if rows < _TALL * self._scale:
            return None
        top, bottom = (_median_colour(self._edge(area, y, 7)) for y in (area[1], area[3]))
        if 4 < max(abs(a - b) for a, b in zip(top, bottom, strict=True)) <= _LARGEST_GRADIENT_STEP:
            return [mix(top, bottom, row / rows) for row in range(rows + 1)]
        return None

    def _edge(self, area: Area, y: int, samples: int) -> list[Rgb]:
        step = (area[2] + 1 - area[0]) / samples
        return [self._colours[area[0] + int((n + 0.5) * step), y] for n in range(samples)]


def _box_of(box: Box) -> _Place:
    return box.x, box.y, box.width, box.height


def _covered_by(block: TextBlock, run: TextRun) -> _Place:
    if block.kind in ("text", "icon"):
        return _box_of(run)
    return block.left, run.y, block.right - block.left, run.height


def _median_colour(pixels: list[Rgb]) -> Rgb:
    middle = len(pixels) // 2
    red, green, blue = (_SHADES[sorted(part)[middle]] for part in zip(*pixels, strict=True))
    return red, green, blue


def _lines(image: Image.Image, spans: Sequence[Span], shares: Sequence[float]) -> Image.Image:
    """Pick a line of the image at each of these shares of the way through each span of y."""
    data, last = memoryview(image.tobytes()), image.height - 1
    stride = len(data) // image.height
    ys = [min(int(top + (end - top) * share), last) for top, end in spans for share in shares]
    picked = b"".join([data[y * stride : (y + 1) * stride] for y in ys])
    return Image.frombytes(image.mode, (image.width, len(ys)), picked)


# Both shrink an image to one line for each span of y, and turn it, so a second call does x.


def _median(image: Image.Image, spans: Sequence[Span]) -> Image.Image:
    lines, width, count = _lines(image, spans, (0.15, 0.5, 0.85)), image.width, len(spans)
    # The three lines of a span, end to end.
    joined = Image.frombytes(image.mode, (3 * width, count), lines.tobytes())
    one, two, three = (joined.crop((n * width, 0, (n + 1) * width, count)) for n in range(3))
    low, high = ImageChops.darker(one, two), ImageChops.lighter(one, two)
    median = ImageChops.lighter(low, ImageChops.darker(high, three))
    return median.transpose(Image.Transpose.TRANSPOSE)


def _mean(image: Image.Image, spans: Sequence[Span]) -> Image.Image:
    lines = _lines(image, spans, [(n + 0.5) / _MEAN_OF for n in range(_MEAN_OF)])
    return lines.reduce((1, _MEAN_OF)).transpose(Image.Transpose.TRANSPOSE)
