"""Draws the pointer, a press and a caption, and lays them over a frame."""

from bisect import bisect_right
from functools import cache, lru_cache

import av
from PIL import Image, ImageDraw

from pilothouse.base.text import encodable, printable
from pilothouse.features.recording.fonts import font_for
from pilothouse.features.recording.marks import WAITING_STATES, StepState

_ARROW = ((0, 0), (0, 19), (4.5, 15), (7.5, 22), (10.5, 20.7), (7.6, 14), (13.5, 14))
_PRESS_RADIUS = 16
_PRESS_COLOUR = (255, 64, 160)
_OVERSAMPLING = 4  # Pillow draws shapes with jagged edges
_PLAIN, _WAITING, _STOPPED = (16, 18, 24), (120, 72, 0), (150, 20, 20)
_LUMA = [round(16 + level * 219 / 255) for level in range(256)]  # video has a narrower range
_CHROMA = [round(16 + level * 224 / 255) for level in range(256)]


class Sprite:
    """Holds an image with transparency as the three planes of a frame, each with its mask."""

    def __init__(self, image: Image.Image) -> None:
        self.width, self.height = image.size
        luma, *chroma = image.convert("RGB").convert("YCbCr").split()
        mask = image.getchannel("A")
        self.planes = [(luma.point(_LUMA), mask)]
        self.planes += [(each.point(_CHROMA).reduce(2), mask.reduce(2)) for each in chroma]


Placed = tuple[Sprite, int, int]  # with its left and top


def overlaid(frame: av.VideoFrame, sprites: list[Placed]) -> av.VideoFrame:
    """Returns a copy of a yuv420p frame with sprites on it. Going by RGB would double the work."""
    copy = av.VideoFrame(frame.width, frame.height, "yuv420p")
    copy.color_range, copy.colorspace = frame.color_range, frame.colorspace
    for index, (source, target) in enumerate(zip(frame.planes, copy.planes, strict=True)):
        plane = Image.frombuffer("L", (source.line_size, source.height), bytes(source))
        canvas = plane.crop((0, 0, target.line_size, target.height))
        step = 2 if index else 1
        for sprite, left, top in sprites:
            image, mask = sprite.planes[index]
            canvas.paste(image, (left // step, top // step), mask)
        target.update(canvas.tobytes())
    return copy


@cache
def pointer_sprite(scale: float, is_arrow: bool) -> Sprite:
    """Draws the arrow, or the ring of a press. Either points at the middle of its square."""
    half = round(24 * scale)
    unit, middle = scale * _OVERSAMPLING, half * _OVERSAMPLING
    image = Image.new("RGBA", (2 * middle, 2 * middle))
    pen = ImageDraw.Draw(image)
    if is_arrow:
        corners = [(middle + x * unit, middle + y * unit) for x, y in _ARROW]
        pen.polygon(corners, "black")
        pen.line([*corners, *corners[:2]], "white", round(1.5 * unit), joint="curve")
    else:
        radius = _PRESS_RADIUS * unit
        pen.circle((middle, middle), radius, (*_PRESS_COLOUR, 70), _PRESS_COLOUR, round(4 * unit))
    return Sprite(image.reduce(_OVERSAMPLING))


def caption_height(font_size: int) -> int:
    return 2 * round(font_size * 0.8)


@lru_cache(32)
def caption_sprite(
    text: str, state: StepState, is_latest: bool, font_size: int, room: int
) -> Sprite:
    """Draws a caption on one line, and cuts it short if it is wider than `room`."""
    text = encodable(printable(" ".join(text.split())))
    font, height = font_for(text, font_size), caption_height(font_size)
    room -= height
    if font.getlength(text) > room:
        lengths = range(1, len(text))
        cut = bisect_right(lengths, room, key=lambda n: round(font.getlength(f"{text[:n]}…")))
        text = f"{text[:cut]}…"
    colour = _PLAIN if state in ("running", "done") else _STOPPED
    colour = _WAITING if state in WAITING_STATES else colour
    image = Image.new("RGBA", (round(font.getlength(text)) + height, height), (*colour, 0))
    pen = ImageDraw.Draw(image)
    pen.rounded_rectangle((0, 0, image.width - 1, height - 1), height // 5, (*colour, 235))
    ink = "white" if is_latest else (190, 194, 202)
    pen.text((image.width / 2, height / 2), text, ink, font, anchor="mm")
    return Sprite(image)
