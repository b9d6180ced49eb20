"""The video's clock, and the entries on their way to the spool."""

import errno
import shutil
import time
from pathlib import Path

import anyio.to_thread

from pilothouse.features.recording import spool
from pilothouse.features.recording.model import Recording
from pilothouse.features.recording.spool import SpoolEntry, SpoolEntryKind

_RESERVE = 256 * 1024 * 1024


class SpoolWriter:
    """Moments are those of the monotonic clock."""

    def __init__(self, recording: Recording, path: Path, limit: int) -> None:
        self.full = False
        self._recording = recording
        self._path = path
        self._room = limit - len(spool.HEADER)
        self._epoch = time.time() - time.monotonic()
        self._banked = 0.0  # seconds of video before the present run
        self._running_since: float | None = None
        self._showing: bytes | None = None  # empty for the veil
        self._unwritten: list[SpoolEntry] = []

    def run(self, running: bool) -> None:
        now = time.monotonic()
        self._banked, self._running_since = self.position(now), now if running else None

    def position(self, moment: float) -> float:
        since = self._running_since
        return self._banked + (0 if since is None else max(0, moment - since))

    def show(self, jpeg: bytes, at: float, moment: float) -> None:
        if jpeg != self._showing:
            self._showing = jpeg
            self._add(
                SpoolEntry(
                    SpoolEntryKind.PICTURE if jpeg else SpoolEntryKind.VEIL,
                    at,
                    self._epoch + moment,
                    jpeg,
                )
            )

    def veil(self, at: float) -> None:
        self.show(b"", at, time.monotonic())

    def tick(self) -> None:
        now = time.monotonic()
        self._add(SpoolEntry(SpoolEntryKind.TICK, self.position(now), self._epoch + now))

    async def write(self) -> None:
        entries, self._unwritten = self._unwritten, []
        packed = [entry.pack() for entry in entries]
        free = await anyio.to_thread.run_sync(self._append, packed)
        self._recording.size += sum(map(len, packed))
        self._recording.frames += sum(entry.kind is SpoolEntryKind.PICTURE for entry in entries)
        self._recording.elapsed = max([self._recording.elapsed, *(each.at for each in entries)])
        # The video needs room too, and so does the journal, without which no call runs.
        if free < min(self._recording.size, _RESERVE):
            raise OSError(errno.ENOSPC, "The disk is almost full")

    def _append(self, packed: list[bytes]) -> int:
        spool.append(self._path, packed)
        return shutil.disk_usage(self._path).free

    def _add(self, entry: SpoolEntry) -> None:
        self._room -= spool.OVERHEAD + len(entry.jpeg)
        self.full = self._room < 0
        if not self.full:
            self._unwritten.append(entry)
