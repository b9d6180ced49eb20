"""Runs the encoder for a recording, and moves its file into place once it is known to play."""

import asyncio
import json
import os
import stat
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from pilothouse.features.recording.model import Recording, Video, fingerprint_of

_LONGEST_LINE = 2**30  # the last has the moment of every row


class _EncodingFailed(Exception):
    pass


def draft_path(recording: Recording) -> Path:
    """Returns where the encoder writes: beside the target, so that a rename completes it."""
    return Path(recording.target).with_name(f".{recording.id}.part")


def prepare_target(recording: Recording) -> None:
    """Creates the target's folder, and raises `OSError` unless the file could be written now."""
    folder = Path(recording.target).parent
    if Path(os.path.realpath(folder)) != folder:
        raise OSError(f"{folder} has become a link to another folder")
    folder.mkdir(parents=True, exist_ok=True)
    with suppress(FileNotFoundError):
        if not stat.S_ISREG(os.lstat(recording.target).st_mode):
            raise OSError(f"{recording.target} is not a regular file")
    _refuse_other_file(recording)
    draft_path(recording).unlink(missing_ok=True)
    draft_path(recording).touch(exist_ok=False)
    draft_path(recording).unlink()


def _refuse_other_file(recording: Recording) -> None:
    """Raises if the target is a file other than the one that the recording may replace."""
    if fingerprint_of(Path(recording.target)) not in (None, recording.replaces):
        raise OSError(f"another file has been put at {recording.target}; move it away")


async def finish(recording: Recording, spool: Path, on_progress: Callable[[], None]) -> None:
    """Encodes a recording, and marks it finished or failed.

    Any file that was at its path stays there unless the recording finishes.
    """
    target = Path(recording.target)
    try:
        prepare_target(recording)
        video, moments = await _encode(recording, spool, on_progress)
        size = draft_path(recording).stat().st_size
        _refuse_other_file(recording)
        draft_path(recording).replace(target)
    except (OSError, _EncodingFailed) as error:
        recording.state, recording.error = "failed", getattr(error, "strerror", None) or str(error)
    else:
        recording.state, recording.progress, recording.spooled = "finished", 1, False
        recording.video, recording.fingerprint = video, fingerprint_of(target)
        recording.moments = dict(moments)
        recording.elapsed, recording.frames, recording.size = video.seconds, video.captured, size
    finally:
        with suppress(OSError):
            draft_path(recording).unlink()


async def _encode(
    recording: Recording, spool: Path, on_progress: Callable[[], None]
) -> tuple[Video, dict[int, float]]:
    """Runs the encoder, and copies its progress to the recording. Returns the moments too."""
    child = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", "pilothouse.features.recording.encoder"),
        *(spool, draft_path(recording), recording.format, str(recording.fps)),
        *(["plain"] if recording.plain else []),
        limit=_LONGEST_LINE,
        stdin=subprocess.PIPE,  # the encoder exits when this closes
        stdout=subprocess.PIPE,
        start_new_session=True,  # out of reach of a Ctrl+C that is meant for the hub
    )
    assert child.stdin and child.stdout
    try:
        async for line in child.stdout:
            message = json.loads(line)
            if "video" in message:
                moments = {int(entry): at for entry, at in message["moments"].items()}
                return Video(**message["video"]), moments
            if "error" in message:
                recording.spooled = not message.get("empty")
                raise _EncodingFailed(message["error"])
            recording.progress = message["progress"]
            on_progress()
    finally:
        child.stdin.close()
        status = await child.wait()
    raise _EncodingFailed(f"the encoder ended with status {status}")
