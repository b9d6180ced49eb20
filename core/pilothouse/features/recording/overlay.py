"""Decides what is drawn over each frame of a video, and where: the captions and the pointer."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeVar

from pilothouse.features.recording.captions import Caption, find_captions
from pilothouse.features.recording.frame_grid import FrameGrid
from pilothouse.features.recording.marks import PointerMark, SpoolMarks
from pilothouse.features.recording.sprites import (
    Placed,
    caption_height,
    caption_sprite,
    pointer_sprite,
)

_PRESS_SECONDS = 0.4  # for which the ring of a press outlasts the release
_MOST_CAPTIONS = 3  # quick steps pile up, so that each can still be read
_FAR = 100_000  # pixels; an agent may move the mouse anywhere

Value = TypeVar("Value")


@dataclass(frozen=True)
class PicturePlacement:
    """Says where a picture's viewport lies in the video."""

    left: float
    top: float
    scale: float  # the video's pixels for each CSS pixel


class Overlay:
    """Holds a video's captions and pointer, by the numbers of its frames."""

    def __init__(self, grid: FrameGrid, marks: SpoolMarks, fps: int) -> None:
        self._grid, self._fps = grid, fps
        width, height = grid.size
        self._font_size = round(max(12, min(width / 30, max(width, height) / 64)))
        self._pitch = caption_height(self._font_size) + 2
        self._most_captions = min(_MOST_CAPTIONS, height // 4 // self._pitch)
        self._pointer_scale = max(1, max(width, height) / 1280)
        self._stacks = self._stack(find_captions(marks.steps, marks.withheld))
        self._pointers = [(self._frame(at), mark) for at, mark in marks.pointers]
        self._releases = [
            (self._frame(at), before.point)
            for (_, before), (at, after) in pairwise(marks.pointers)
            if before.is_down and not after.is_down and after.point
            if not any(start <= at <= end for start, end in marks.withheld)
        ]
        self._press_frames = max(1, round(_PRESS_SECONDS * fps))
        self._changes = sorted(
            {frame for frame, _ in (*self._stacks, *self._pointers)}
            | {frame + self._press_frames for frame, _ in self._releases}
        )

    def changes_in(self, shot: range) -> list[int]:
        """Returns the frames of a shot at which what is drawn over it changes."""
        changes = self._changes
        return changes[bisect_left(changes, shot.start) : bisect_left(changes, shot.stop)]

    def sprites(self, frame: int, placement: PicturePlacement) -> list[Placed]:
        """Returns what is drawn over a frame, the lowest first."""
        _, pointer = _latest(self._pointers, frame, PointerMark())
        released_at, released = _latest(self._releases, frame, None)
        if frame >= released_at + self._press_frames:
            released = None
        placed = list(self._captions(frame, pointer, placement))
        ring = pointer.point if pointer.is_down else released
        for point, is_arrow in ((ring, False), (pointer.point, True)):
            if point and max(map(abs, point)) < _FAR:
                sprite = pointer_sprite(self._pointer_scale, is_arrow)
                left = placement.left + point[0] * placement.scale - sprite.width / 2
                top = placement.top + point[1] * placement.scale - sprite.height / 2
                placed.append((sprite, round(left), round(top)))
        return placed

    def _captions(
        self, frame: int, pointer: PointerMark, placement: PicturePlacement
    ) -> Iterator[Placed]:
        """Places the captions at the bottom, or at the top if they would hide what is used."""
        _, stack = _latest(self._stacks, frame, ())
        (width, height), margin = self._grid.size, self._font_size // 2
        depth = margin + self._most_captions * self._pitch
        bands = [each.band for each in reversed(stack)]
        if pointer.point:  # which stays where it was while the keyboard is used
            at_pointer = (pointer.point[1] - margin, pointer.point[1] + margin)
            bands.insert(0 if pointer.is_down else 1, at_pointer)
        # For each band, the more important first, whether the captions would cover it.
        edges = [[placement.top + y * placement.scale for y in band] for band in bands if band]
        at_top = [top < depth for top, _ in edges] < [end > height - depth for _, end in edges]
        top = margin if at_top else height - margin - len(stack) * self._pitch
        for index, caption in enumerate(stack):
            is_latest, room = caption is stack[-1], width - 2 * margin
            sprite = caption_sprite(caption.text, caption.state, is_latest, self._font_size, room)
            yield sprite, (width - sprite.width) // 2, top + index * self._pitch

    def _stack(self, captions: list[Caption]) -> list[tuple[int, tuple[Caption, ...]]]:
        """Returns each frame at which the captions change, with those that it shows."""
        starting: dict[int, list[Caption]] = {}
        for caption in captions:
            starting.setdefault(self._frame(caption.start), []).append(caption)
            starting.setdefault(self._end_frame(caption), [])
        stacks, shown = [], list[Caption]()
        for frame in sorted(starting):
            shown = [each for each in shown + starting[frame] if self._end_frame(each) > frame]
            stacks.append((frame, tuple(shown[max(0, len(shown) - self._most_captions) :])))
        return stacks

    def _frame(self, at: float) -> int:
        return min(round(at * self._fps), self._grid.frames - 1)

    def _end_frame(self, caption: Caption) -> int:
        return self._grid.frames if caption.end >= self._grid.seconds else self._frame(caption.end)


def _latest(changes: list[tuple[int, Value]], frame: int, default: Value) -> tuple[int, Value]:
    """Returns the last change at or before a frame."""
    index = bisect_right(changes, frame, key=lambda change: change[0])
    return changes[index - 1] if index else (0, default)
