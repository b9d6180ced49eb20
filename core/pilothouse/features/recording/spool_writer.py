"""Puts entries on the video's clock, and buffers them on their way to the spool."""

import errno
import json
import shutil
import time
from dataclasses import replace
from pathlib import Path

import anyio.to_thread

from pilothouse.features.recording import spool
from pilothouse.features.recording.marks import PointerMark, StepMark
from pilothouse.features.recording.model import Recording
from pilothouse.features.recording.spool import SpoolEntry, SpoolEntryKind
from pilothouse.features.recording.video_clock import VideoClock

_RESERVE_BYTES = 256 * 1024 * 1024


class SpoolWriter:
    """Writes one recording's spool, up to `limit` bytes.

    A `moment` is a time of the monotonic clock, and `at` is a position in the video.
    """

    def __init__(self, recording: Recording, path: Path, limit: int) -> None:
        self.full = False
        self._recording = recording
        self._path = path
        self._bytes_left = limit - len(spool.HEADER)
        self._epoch = time.time() - time.monotonic()
        self._clock = VideoClock(recording.skip_idle)
        self._showing: bytes | None = None  # empty while the page is withheld
        self._viewport_width = 0.0
        self._latest_picture: tuple[SpoolEntry, float] | None = None  # until it is added
        self._unwritten: list[SpoolEntry] = []

    def run(self, running: bool) -> None:
        """Starts or stops the video's clock."""
        self._clock.run(running, time.monotonic())
        if not running:
            self._add_latest_picture()

    def note_step(self, is_busy: bool) -> None:
        """Notes that a step has begun, ended or begun to wait, and whether any is running now."""
        self._clock.note_step(is_busy, time.monotonic())
        self._add_latest_picture()

    def position(self, moment: float) -> float:
        """Returns the seconds of video up to a moment."""
        return self._clock.position(moment)

    def show(self, jpeg: bytes, at: float, moment: float, viewport_width: float) -> None:
        """Adds a picture, unless it repeats the last one.

        Of those in idle time that is left out only the last is added, or a spinner would fill the
        spool while a request waits.
        """
        if jpeg != self._showing:
            self._showing = jpeg
            picture = SpoolEntry(SpoolEntryKind.PICTURE, at, self._epoch + moment, jpeg)
            self._latest_picture = picture, viewport_width
            if not self._clock.is_skipping(moment):
                self._add_latest_picture()

    def blank(self, at: float) -> None:
        """Withholds the page from this position until the next picture."""
        if self._showing != b"":
            self._showing, self._latest_picture = b"", None
            self._add(SpoolEntry(SpoolEntryKind.BLANK, at, self._epoch + time.monotonic()))

    def mark(self, mark: PointerMark | StepMark) -> None:
        kind = SpoolEntryKind.STEP if isinstance(mark, StepMark) else SpoolEntryKind.POINTER
        self._add_value(kind, mark, time.monotonic())

    def tick(self) -> None:
        """Marks how far the video has come, so that a still page has its length."""
        now = time.monotonic()
        self._add_value(SpoolEntryKind.TICK, round(self._clock.skipped(now), 3), now)

    async def write(self) -> None:
        """Appends the buffered entries, and raises `OSError` if the disk is almost full."""
        entries, self._unwritten = self._unwritten, []
        packed = [entry.pack() for entry in entries]
        free = await anyio.to_thread.run_sync(self._append, packed)
        self._recording.size += sum(map(len, packed))
        self._recording.frames += sum(entry.kind is SpoolEntryKind.PICTURE for entry in entries)
        self._recording.elapsed = max([self._recording.elapsed, *(each.at for each in entries)])
        # The video needs room too, and so does the journal, without which no call runs.
        if free < min(self._recording.size, _RESERVE_BYTES):
            raise OSError(errno.ENOSPC, "The disk is almost full")

    def _append(self, packed: list[bytes]) -> int:
        spool.append(self._path, packed)
        return shutil.disk_usage(self._path).free

    def _add_latest_picture(self) -> None:
        if self._latest_picture:
            (picture, width), self._latest_picture = self._latest_picture, None
            if width != self._viewport_width:
                self._viewport_width, payload = width, json.dumps(width).encode()
                self._add(replace(picture, kind=SpoolEntryKind.VIEWPORT, payload=payload))
            self._add(picture)

    def _add_value(self, kind: SpoolEntryKind, value: object, now: float) -> None:
        payload = json.dumps(value).encode()
        self._add(SpoolEntry(kind, self.position(now), self._epoch + now, payload))

    def _add(self, entry: SpoolEntry) -> None:
        self._bytes_left -= spool.OVERHEAD + len(entry.payload)
        self.full = self._bytes_left < 0
        if not self.full:
            self._unwritten.append(entry)
