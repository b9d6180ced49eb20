"""Lays a spool's pictures out on the video's grid of frames."""

import io
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from PIL import Image

from pilothouse.features.recording.spool import SpoolEntry, SpoolEntryKind

FULL_RATE_SECONDS = 5  # a picture that stays longer is then repeated only once a second
_FLEETING_SECONDS = 0.3
_USUAL_SIZE = (1280, 720)

Size = tuple[int, int]


@dataclass(frozen=True)
class FrameGrid:
    shots: dict[int, range]  # the frames that each shown entry fills, by its place in the spool
    size: Size
    seconds: float
    frames: int
    veiled_frames: int
    shown_pictures: int
    picture_times: list[float]  # of all the spool's pictures, shown or not
    ended_at: float


def lay_out(entries: Iterable[SpoolEntry], fps: int) -> FrameGrid:
    seconds, ended_at = 0.0, 0.0
    candidates: list[tuple[int, float]] = []
    sizes: dict[int, Size] = {}
    picture_times = []
    for place, entry in enumerate(entries):
        seconds, ended_at = max(seconds, entry.at), max(ended_at, entry.wall)
        if entry.kind is SpoolEntryKind.PICTURE:
            picture_times.append(entry.wall)
            sizes[place] = Image.open(io.BytesIO(entry.jpeg), formats=["JPEG"]).size
        if entry.kind is not SpoolEntryKind.TICK:
            candidates.append((place, entry.at))
    frames = max(1, round(seconds * fps))
    starts: dict[int, int] = {}  # of those that fall on one frame, the last is shown
    start = 0
    for place, at in candidates:
        start = min(max(start, round(at * fps)), frames - 1) if starts else 0
        starts[start] = place
    ends = [*starts, frames][1:]
    shots = {starts[start]: range(start, end) for start, end in zip(starts, ends, strict=True)}
    shown = Counter[Size]()
    for place in shots.keys() & sizes.keys():
        shown[sizes[place]] += len(shots[place])
    veiled = sum(len(shots[place]) for place in shots.keys() - sizes.keys())
    pictures = len(shots.keys() & sizes.keys())
    size = _canvas(shown, fps)
    return FrameGrid(shots, size, seconds, frames, veiled, pictures, picture_times, ended_at)


def _canvas(shown: Counter[Size], fps: int) -> Size:
    """Holds every viewport, but not the odd size that a full-page screenshot has for a moment."""
    lasting = [size for size, frames in shown.items() if frames > _FLEETING_SECONDS * fps]
    widths, heights = zip(*(lasting or shown or [_USUAL_SIZE]), strict=True)
    width, height = max(widths), max(heights)
    return width + width % 2, height + height % 2  # the codecs halve the colours' resolution


def repeats(shot: range, fps: int) -> list[int]:
    """The frames of a shot that are encoded. A player holds each until the next."""
    full = FULL_RATE_SECONDS * fps
    return sorted({*shot[:full], *shot[full::fps], shot[-1]})
