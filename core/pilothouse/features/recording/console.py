"""Recordings as a console sees and controls them."""

import os
from pathlib import Path

import anyio

from pilothouse.base.text import encodable
from pilothouse.features.recording.model import Recording
from pilothouse.features.recording.receipt import account
from pilothouse.features.recording.service import Recordings
from pilothouse.pipeline.console_context import ConsoleContext
from pilothouse.protocol import orders, state

_RECORDINGS = 100  # the latest, beside all whose frames are not a file yet
_PAST_TENSE = {"pause": "Paused", "resume": "Resumed", "stop": "Stopped", "retry": "Retried"}


def list_recordings(recordings: list[Recording]) -> list[state.RecordingInfo]:
    unwritten = [each for each in recordings[:-_RECORDINGS] if each.spooled]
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
        for each in unwritten + recordings[-_RECORDINGS:]
    ]


async def start(console: ConsoleContext, order: orders.StartRecording) -> None:
    session, path = console.session(order.session), Path(order.path)
    if not session.tab:
        raise ValueError(f"{session.name} has no page to record.")
    if os.path.lexists(path):
        raise ValueError(f"{path.name} exists already. Name another file.")
    with anyio.CancelScope(shield=True):  # it goes on without its console, and is journaled
        await console.core.service(Recordings).start(session, path, agent=None)
        console.record("", session.name, f"Started recording {path.name}", str(path))


async def control(console: ConsoleContext, order: orders.ControlRecording) -> None:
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
    if (recording := _find(console, order.recording)).file_status != "saved":
        raise ValueError(account(recording))


def _find(console: ConsoleContext, id: str) -> Recording:
    if recording := console.core.service(Recordings).all.get(id):
        return recording
    raise ValueError("That recording has been deleted.")
