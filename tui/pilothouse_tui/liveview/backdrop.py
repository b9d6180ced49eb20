"""Prepares the page's picture as the background for its text."""

import io
from collections.abc import Sequence
from typing import Any

from PIL import Image, ImageChops, ImageDraw

from pilothouse.protocol.live_view import Box, PageView, TextRun
from pilothouse_tui.theme.colours import WHITE, Rgb, mix

Span = tuple[float, float]
Area = tuple[int, int, int, int]

_TALL = 20  # pixels; behind a heading, one flat colour would show as a patch
_LARGEST_GRADIENT_STEP = 64  # a greater step in any channel is an edge, not a gradient

# Fewer shades make longer stretches of one style, and keep JPEG noise from repainting rows.
_SHADES = [min(round(value / 4) * 4, 255) if value < 252 else 255 for value in range(256)] * 3


class Backdrop:
    """The page's picture with the text painted out, sampled at two pixels to a cell."""

    def __init__(self, view: PageView) -> None:
        if image := view.image:
            self._image = Image.open(io.BytesIO(image)).convert("RGB")
        else:
            self._image = Image.new("RGB", (view.width, view.height), WHITE)
        self._colours: Any = self._image.load()
        self._scale = self._image.width / view.width
        # With no text to draw, as while a navigation is held, averaging keeps a trace of it.
        self._pictures = Image.new("L", self._image.size, 0 if view.layer.passages else 255)
        for picture in view.layer.pictures:
            self._pictures.paste(255, self._pixels(picture, 0))
        self._backgrounds: dict[int, Rgb] = {}
        draw = ImageDraw.Draw(self._image)
        for block in view.layer.passages:
            for run in (run for line in block.lines for run in line):
                box: Box = run
                if block.kind != "text":
                    width = block.right - block.left
                    box = run.model_copy(update={"x": block.left, "width": width})
                area = self._pixels(box, 3 if block.kind == "toggle" else 1)
                self._backgrounds[id(run)] = background = self._around(area)
                if block.kind == "text" and (shades := self._gradient(area)):
                    for y, shade in enumerate(shades, area[1]):
                        draw.line((area[0], y, area[2], y), shade)
                else:
                    draw.rectangle(area, background)

    def background(self, run: TextRun) -> Rgb:
        """Return the colour behind a run. The run must be an object of this very view."""
        return self._backgrounds[id(run)]

    def sample(self, columns: Sequence[Span], rows: Sequence[Span]) -> list[bytes]:
        """Return one row of RGB bytes for each span in `rows`, with a pixel for each column.

        Pictures are averaged. The rest takes a median, which keeps the edges of boxes sharp.
        """
        xs = [(left * self._scale, right * self._scale) for left, right in columns]
        ys = [(top * self._scale, bottom * self._scale) for top, bottom in rows]
        sampled = _median(_median(self._image, ys), xs)
        if self._pictures.getbbox():
            smooth = _mean(_mean(self._image, ys), xs)
            sampled.paste(smooth, mask=_mean(_mean(self._pictures, ys), xs))
        data = sampled.point(_SHADES).tobytes()
        stride = 3 * len(xs)
        return [data[start : start + stride] for start in range(0, len(data), stride)]

    def _pixels(self, box: Box, margin: int) -> Area:
        def clamp(value: float, limit: int) -> int:
            return min(max(round(value), 0), limit - 1)

        width, height = self._image.size
        left = clamp(box.x * self._scale - margin, width)
        top = clamp(box.y * self._scale - margin + 1, height)
        right = clamp((box.x + box.width) * self._scale + margin - 1, width)
        bottom = clamp((box.y + box.height) * self._scale + margin - 1, height)
        return left, top, max(left, right), max(top, bottom)

    def _around(self, area: Area) -> Rgb:
        """Return the median colour of an area's top and bottom edges, which text seldom reaches."""
        return _median_colour(self._edge(area, area[1], 7) + self._edge(area, area[3], 6))

    def _gradient(self, area: Area) -> list[Rgb] | None:
        """Return a colour for each row of a tall area, if it has a gentle vertical gradient."""
        rows = area[3] - area[1]
        if rows < _TALL:
            return None
        top, bottom = (_median_colour(self._edge(area, y, 7)) for y in (area[1], area[3]))
        if 4 < max(abs(a - b) for a, b in zip(top, bottom, strict=True)) <= _LARGEST_GRADIENT_STEP:
            return [mix(top, bottom, row / rows) for row in range(rows + 1)]
        return None

    def _edge(self, area: Area, y: int, samples: int) -> list[Rgb]:
        step = (area[2] + 1 - area[0]) / samples
        return [self._colours[area[0] + int((n + 0.5) * step), y] for n in range(samples)]


def _median_colour(pixels: list[Rgb]) -> Rgb:
    middle = len(pixels) // 2
    red, green, blue = (_SHADES[sorted(part)[middle]] for part in zip(*pixels, strict=True))
    return red, green, blue


# Both shrink an image to one line for each span of y, and turn it, so a second call does x.


def _median(image: Image.Image, spans: Sequence[Span]) -> Image.Image:
    data, last = memoryview(image.tobytes()), image.height - 1
    stride = len(data) // image.height

    def lines(share: float) -> Image.Image:
        ys = [min(int(top + (bottom - top) * share), last) for top, bottom in spans]
        picked = b"".join([data[y * stride : (y + 1) * stride] for y in ys])
        return Image.frombytes(image.mode, (image.width, len(spans)), picked)

    one, two, three = lines(0.15), lines(0.5), lines(0.85)
    low, high = ImageChops.darker(one, two), ImageChops.lighter(one, two)
    median = ImageChops.lighter(low, ImageChops.darker(high, three))
    return median.transpose(Image.Transpose.TRANSPOSE)


def _mean(image: Image.Image, spans: Sequence[Span]) -> Image.Image:
    shrunk = Image.new(image.mode, (image.width, len(spans)))
    for index, (top, bottom) in enumerate(spans):
        first = min(int(top), image.height - 1)
        last = min(max(round(bottom), first + 1), image.height)
        band = image.crop((0, first, image.width, last))
        shrunk.paste(band.reduce((1, last - first)), (0, index))
    return shrunk.transpose(Image.Transpose.TRANSPOSE)
