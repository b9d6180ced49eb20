"""Lists recordings for consoles, and handles their orders to start and control one."""

import os
from pathlib import Path
from typing import Any

import anyio

from pilothouse.base.text import encodable
from pilothouse.features.recording.model import Recording
from pilothouse.features.recording.moments import moment_of
from pilothouse.features.recording.receipt import format_status
from pilothouse.features.recording.service import Recordings
from pilothouse.pipeline.console_context import ConsoleContext
from pilothouse.protocol import orders, state

_LISTED_RECORDINGS = 100  # the latest, beside all whose frames are not a file yet
_PAST_TENSE = {"pause": "Paused", "resume": "Resumed", "stop": "Stopped", "retry": "Retried"}


def list_recordings(recordings: list[Recording]) -> list[state.RecordingInfo]:
    """Describes the latest recordings, and any older one that has not been written yet."""
    unwritten = [each for each in recordings[:-_LISTED_RECORDINGS] if each.spooled]
    return [
        state.RecordingInfo(
            id=each.id,
            session=each.session,
            agent=each.agent,
            path=encodable(each.path),
            state=each.state,
            started_at=each.started_at,
            elapsed=each.elapsed,
            frames=each.frames,
            size=each.size,
            progress=each.progress,
            paused_by=each.paused_by,
            ended_by=each.ended_by,
            cut_short=each.cut_short,
            error=each.error and encodable(each.error),
            retryable=each.state == "failed" and each.spooled,
            withheld=each.video.veiled_seconds if each.video else 0,
        )
        for each in unwritten + recordings[-_LISTED_RECORDINGS:]
    ]


async def start(console: ConsoleContext, order: orders.StartRecording) -> None:
    """Starts the operator's own recording, to a file that does not exist yet."""
    session, path = console.session(order.session), Path(order.path)
    if not session.tab:
        raise ValueError(f"{session.name} has no page to record.")
    recordings = console.core.service(Recordings)
    recordings.check_recordable(session)  # first, since no other file name would help
    if os.path.lexists(path):
        raise ValueError(f"{path.name} exists already. Name another file.")
    with anyio.CancelScope(shield=True):  # it must be journaled even if the console leaves
        await recordings.start(session, path, agent=None, skip_idle=order.skip_idle)
        console.record("", session.name, f"Started recording {path.name}", str(path))


async def control(console: ConsoleContext, order: orders.ControlRecording) -> None:
    """Pauses, resumes, stops or retries any recording for the operator."""
    recordings, recording = console.core.service(Recordings), _find(console, order.recording)
    if order.action == "retry":
        if not (recording.state == "failed" and recording.spooled):
            raise ValueError("That recording has no frames that wait for another try.")
    elif recording.ended_by:
        raise ValueError("That recording has already been stopped.")
    if order.action == "pause":
        recordings.pause(recording, None)
    elif order.action == "resume":
        recordings.resume(recording, None)
    else:
        recordings.stop(recording, "operator")
    summary = f"{_PAST_TENSE[order.action]} recording {Path(recording.path).name}"
    console.record(recording.agent or "", recording.session, summary, recording.path)


async def check_video(console: ConsoleContext, order: orders.CheckVideo) -> None:
    """Refuses the order, with the reason, unless the recording's file is as it was saved."""
    if (recording := _find(console, order.recording)).file_status != "saved":
        raise ValueError(format_status(recording))


async def find_moment(console: ConsoleContext, order: orders.FindMoment) -> dict[str, Any]:
    recordings = console.core.service(Recordings).all.values()
    return {"moment": moment_of(recordings, order.entry)}


def _find(console: ConsoleContext, id: str) -> Recording:
    if recording := console.core.service(Recordings).all.get(id):
        return recording
    raise ValueError("That recording has been deleted.")
