"""Lays a spool's pictures out on the video's grid of frames."""

import io
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from PIL import Image

from pilothouse.features.recording.spool import SpoolEntry, SpoolEntryKind

FULL_RATE_SECONDS = 5  # a picture that stays longer is then repeated only once a second
_MOMENTARY_SECONDS = 0.3
_DEFAULT_SIZE = (1280, 720)

Size = tuple[int, int]


@dataclass(frozen=True)
class FrameGrid:
    """Says which spool entry each frame of the video shows, and how large the video is."""

    shots: dict[int, range]  # the frames that each shown entry fills, by its index in the spool
    size: Size
    seconds: float
    frames: int
    blank_frames: int
    shown_pictures: int
    picture_times: list[float]  # of all the spool's pictures, shown or not
    ended_at: float


def lay_out(entries: Iterable[SpoolEntry], fps: int) -> FrameGrid:
    """Assigns each of the video's frames to a spool entry."""
    seconds, ended_at = 0.0, 0.0
    candidates: list[tuple[int, float]] = []
    sizes: dict[int, Size] = {}
    picture_times = []
    for index, entry in enumerate(entries):
        seconds, ended_at = max(seconds, entry.at), max(ended_at, entry.wall)
        if entry.kind is SpoolEntryKind.PICTURE:
            picture_times.append(entry.wall)
            sizes[index] = Image.open(io.BytesIO(entry.payload), formats=["JPEG"]).size
        if entry.kind in (SpoolEntryKind.PICTURE, SpoolEntryKind.BLANK):
            candidates.append((index, entry.at))
    frames = max(1, round(seconds * fps))
    starts: dict[int, int] = {}  # of those that fall on one frame, the last is shown
    start = 0
    for index, at in candidates:
        start = min(max(start, round(at * fps)), frames - 1) if starts else 0
        starts[start] = index
    ends = [*starts, frames][1:]
    shots = {starts[start]: range(start, end) for start, end in zip(starts, ends, strict=True)}
    shown = Counter[Size]()
    for index in shots.keys() & sizes.keys():
        shown[sizes[index]] += len(shots[index])
    blank = sum(len(shots[index]) for index in shots.keys() - sizes.keys())
    pictures = len(shots.keys() & sizes.keys())
    size = _video_size(shown, fps)
    return FrameGrid(shots, size, seconds, frames, blank, pictures, picture_times, ended_at)


def _video_size(shown: Counter[Size], fps: int) -> Size:
    """Returns a size that holds every viewport.

    It ignores the odd size that a page has for a moment during a full-page screenshot.
    """
    lasting = [size for size, frames in shown.items() if frames > _MOMENTARY_SECONDS * fps]
    widths, heights = zip(*(lasting or shown or [_DEFAULT_SIZE]), strict=True)
    width, height = max(widths), max(heights)
    return width + width % 2, height + height % 2  # the codecs halve the colours' resolution


def encoded_frames(shot: range, fps: int, changes: Iterable[int] = ()) -> list[int]:
    """Returns the frames of a shot that are encoded. A player shows each until the next.

    `changes` are the frames at which the pointer or the captions change.
    """
    full = FULL_RATE_SECONDS * fps
    return sorted({*shot[:full], *shot[full::fps], shot[-1], *changes})
