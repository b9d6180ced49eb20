"""Adds the state of an agent's recordings to its replies."""

from functools import partial
from pathlib import Path
from typing import Any

from pilothouse.features.recording.model import MEDIA_TYPES, Recording
from pilothouse.features.recording.receipt import format_status, receipt, stop_action
from pilothouse.features.recording.service import Recordings
from pilothouse.pipeline import artifacts
from pilothouse.pipeline.plan import Plan
from pilothouse.pipeline.result import RedactedResult
from pilothouse.pipeline.verbs.outcome import Artifact
from pilothouse.sessions.session import Notice


def video_artifact(recording: Recording) -> Artifact:
    """Makes a recording's artifact, whose status is read when the reply is built."""
    return Artifact(Path(recording.path), "video", partial(_examine, recording))


def _examine(recording: Recording) -> dict[str, Any]:
    """Says how a video stands. It may be older than the call, so its date is not checked."""
    found: dict[str, Any] = {"status": recording.file_status, "recording": receipt(recording)}
    if found["status"] == "saved":
        found |= {"sizeBytes": recording.size, "mediaType": MEDIA_TYPES[recording.format]}
    return found


def report_recordings(
    recordings: Recordings, plan: Plan, agent: str, result: RedactedResult, takes_notices: bool
) -> list[Notice]:
    """Brings a result's videos up to date, and returns notices of others that have ended."""
    result.artifacts = _latest(result.artifacts)
    reported = {each["recordingId"]: each["state"] for each in _receipts(result)}
    closing = plan.verb.closes_session or plan.mode == "script"
    notices = []
    for recording in recordings.made_by(agent):
        if recording.id in reported and reported[recording.id] not in ("finished", "failed"):
            result.pending = True
            result.next_actions = [*result.next_actions, stop_action(recording)]
        elif recording.id in reported:
            recordings.unreported.discard(recording.id)
        elif recording.id in recordings.unreported and recording.ended_by and takes_notices:
            if closing:
                video = video_artifact(recording)
                result.artifacts.append(artifacts.examine(video, recording.path, 0))
                result.pending |= recording.under_way
            if not recording.under_way:
                recordings.unreported.discard(recording.id)
            if closing or not recording.under_way:
                actions = (stop_action(recording),) if recording.spooled else ()
                notices.append(
                    Notice(f"Recording {recording.id}: {format_status(recording)}", actions)
                )
    if _receipts(result) and (result.category or plan.command == "record stop"):
        result.output_source = "recording-receipt"
    return notices


def _receipts(result: RedactedResult) -> list[dict[str, Any]]:
    return [each["recording"] for each in result.artifacts if "recording" in each]


def _latest(found: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Keeps only the last report of each recording, since the earlier ones are out of date."""
    keys = (
        each["recording"]["recordingId"] if "recording" in each else index
        for index, each in enumerate(found)
    )
    return list(dict(zip(keys, found, strict=True)).values())
