"""Keeps the video's clock, and buffers entries on their way to the spool."""

import errno
import shutil
import time
from pathlib import Path

import anyio.to_thread

from pilothouse.features.recording import spool
from pilothouse.features.recording.model import Recording
from pilothouse.features.recording.spool import SpoolEntry, SpoolEntryKind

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
        self._earlier_seconds = 0.0  # seconds of video before the present run
        self._running_since: float | None = None
        self._showing: bytes | None = None  # empty while the page is withheld
        self._unwritten: list[SpoolEntry] = []

    def run(self, running: bool) -> None:
        """Starts or stops the video's clock."""
        now = time.monotonic()
        self._earlier_seconds, self._running_since = self.position(now), now if running else None

    def position(self, moment: float) -> float:
        """Returns the seconds of video up to a moment."""
        since = self._running_since
        return self._earlier_seconds + (0 if since is None else max(0, moment - since))

    def show(self, jpeg: bytes, at: float, moment: float) -> None:
        """Adds a picture, unless it repeats the last one."""
        if jpeg != self._showing:
            self._showing = jpeg
            kind = SpoolEntryKind.PICTURE if jpeg else SpoolEntryKind.BLANK
            self._add(SpoolEntry(kind, at, self._epoch + moment, jpeg))

    def blank(self, at: float) -> None:
        """Withholds the page from this position until the next picture."""
        self.show(b"", at, time.monotonic())

    def tick(self) -> None:
        """Marks how far the video has come, so that a still page has its length."""
        now = time.monotonic()
        self._add(SpoolEntry(SpoolEntryKind.TICK, self.position(now), self._epoch + now))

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

    def _add(self, entry: SpoolEntry) -> None:
        self._bytes_left -= spool.OVERHEAD + len(entry.jpeg)
        self.full = self._bytes_left < 0
        if not self.full:
            self._unwritten.append(entry)
