"""Defines the record of one recording, which is stored beside its spool and outlasts the hub."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

MEDIA_TYPES = {"mp4": "video/mp4", "webm": "video/webm"}

RecordingState = Literal["pending", "paused", "encoding", "finished", "failed"]
Ending = Literal[
    "stop",
    "operator",
    "session-closed",
    "browser-lost",
    "hub-stopped",
    "hub-died",
    "spool-limit",
    "write-failed",
]
Fingerprint = tuple[int, int, int]


def format_of(path: Path) -> str:
    """Returns the video format that the path's suffix names, or raises `ValueError`."""
    if (format := path.suffix.lower().removeprefix(".")) not in MEDIA_TYPES:
        raise ValueError(f"a recording's name ends in .mp4 or .webm, and {path.name!r} does not")
    return format


def fingerprint_of(path: Path) -> Fingerprint | None:
    """Returns a file's inode, size and modification time, or None if it cannot be found."""
    with suppress(OSError):
        status = os.lstat(path)
        return status.st_ino, status.st_size, status.st_mtime_ns
    return None


class Video(BaseModel):
    """What the encoder measured of a finished file."""

    codec: str
    width: int
    height: int
    seconds: float
    captured_seconds: float  # the same, before it was rounded to whole frames
    veiled_seconds: float  # for which the page was withheld
    idle_seconds: float = 0  # that were left out
    captured: int
    written: int
    dropped: int
    encoded: int
    first_frame_at: float | None
    last_frame_at: float | None
    ended_at: float


class Recording(BaseModel):
    """One recording's settings and state, from its start until it is deleted."""

    version: Literal[1, 2] = 2  # 2 added `skip_idle`, `plain` and `moments`
    id: str
    session: str
    agent: str | None  # None: the operator's own, which no agent sees
    path: str  # as it was asked for
    target: str  # where that led when the recording started
    format: str
    fps: int
    skip_idle: bool = False
    plain: bool = False  # without pointer and captions
    started_at: float
    state: RecordingState = "pending"
    paused_by: list[str] = []  # agent, operator, helm
    elapsed: float = 0  # seconds of video
    frames: int = 0  # captured
    size: int = 0  # of the spool, then of the file
    progress: float = 0  # of the encoding, from 0 to 1
    received: int | None = None  # unknown if the hub died
    ended_by: Ending | None = None
    cut_short: str | None = None  # why the capture ended early, if for a fault
    error: str | None = None  # why there is no file
    spooled: bool = True  # whether the frames are still on disk
    video: Video | None = None
    fingerprint: Fingerprint | None = None
    replaces: Fingerprint | None = None  # the file that was at the target at the start
    # The seconds into the video of each journal row, by its id. None until the video is finished.
    moments: dict[int, float | None] = {}

    @property
    def under_way(self) -> bool:
        """Says whether it is still being captured or encoded."""
        return self.state not in ("finished", "failed")

    @property
    def file_status(self) -> str:
        """Says how the file stands, in the words of the contract's `artifacts[].status`."""
        if self.state != "finished":
            return "pending" if self.under_way else "missing"
        found = fingerprint_of(Path(self.target))
        return "saved" if found == self.fingerprint else "stale" if found else "missing"
