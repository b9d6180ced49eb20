"""Describes a recording to an agent, as a receipt and in words."""

from datetime import UTC, datetime
from typing import Any

from pilothouse.base.failures import NextAction
from pilothouse.features.recording.model import Recording, Video

_ENDINGS = {
    "operator": "The operator stopped it.",
    "session-closed": "It ended when the session was closed.",
    "browser-lost": "It ended when the browser was lost.",
    "hub-stopped": "It ended when the hub was stopped.",
    "hub-died": "It ended when the hub died, and was recovered.",
}


def receipt(recording: Recording) -> dict[str, Any]:
    """Returns a recording's measurements for a reply's `data`. One that was not taken is None."""
    video, received = recording.video, recording.received
    wall = max(0, video.ended_at - recording.started_at) if video else 0
    return {
        "recordingId": recording.id,
        "path": recording.path,
        "state": recording.state,
        "verified": video is not None,
        "endedBy": recording.ended_by,
        "error": recording.error or _format_cut_short(recording),
        "captureStartedAt": _format_time(recording.started_at),
        "captureEndedAt": video and _format_time(video.ended_at),
        "firstFrameAt": video and _format_time(video.first_frame_at),
        "lastFrameAt": video and _format_time(video.last_frame_at),
        "wallDurationMs": video and _ms(wall),
        "pausedMs": video and _ms(max(0, wall - video.captured_seconds - video.idle_seconds)),
        "idleMs": video and _ms(video.idle_seconds),
        "withheldMs": video and _ms(video.veiled_seconds),
        "durationMs": video and _ms(video.seconds),
        "fps": recording.fps,
        "capturedFps": video and round(video.captured / video.seconds, 1),
        "receivedFrames": received,
        "skippedFrames": None if received is None else received - recording.frames,
        "capturedFrames": recording.frames,
        "droppedFrames": video and video.dropped,
        "writtenFrames": video and video.written,
        "heldFrames": video and video.encoded - video.written,
        "encodedFrames": video and video.encoded,
        "frames": video and video.encoded,
        "codec": video and video.codec,
        "width": video and video.width,
        "height": video and video.height,
        "sizeBytes": video and recording.size,
    }


def format_status(recording: Recording) -> str:
    """Says how a recording stands, once its capture has ended."""
    if recording.video:
        status = recording.file_status
        gone = "removed" if status == "missing" else "changed or replaced"
        saved = _format_saved(recording, recording.video)
        words = [saved if status == "saved" else f"{recording.path} was saved, but then {gone}."]
    elif recording.error:
        words = [f"{recording.path} was not written: {recording.error}."]
        if recording.spooled:
            words.append("What was captured is kept; `record stop` tries again.")
    else:
        words = [f"{recording.path} is still being encoded ({recording.progress:.0%})."]
    ending = _ENDINGS.get(recording.ended_by or "")
    return " ".join(filter(None, [_format_cut_short(recording), *words, ending]))


def stop_action(recording: Recording) -> NextAction:
    """Suggests the `record stop` that saves a recording, or asks again for its file."""
    capturing = recording.ended_by is None
    reason = "Stop, and save the file." if capturing else "Ask again for the file and its receipt."
    args = ("record", "stop") if capturing else ("record", "stop", recording.id)
    return NextAction("stop-pending-recording", reason, args, artifact_path=recording.path)


def _format_cut_short(recording: Recording) -> str | None:
    return recording.cut_short and f"The recording was cut short: {recording.cut_short}."


def _format_saved(recording: Recording, video: Video) -> str:
    text = f"Saved {recording.path}: {video.seconds:.1f} s at {video.width}x{video.height}."
    if video.idle_seconds:
        text += f" {video.idle_seconds:.1f} s of idle time are left out."
    if video.veiled_seconds:
        text += (
            f" For {video.veiled_seconds:.1f} s the page is withheld, because it may have shown a "
            "private value or a site that you may not observe."
        )
    return text


def _ms(seconds: float) -> int:
    return round(seconds * 1000)


def _format_time(seconds: float | None) -> str | None:
    if seconds is None:
        return None
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds")
