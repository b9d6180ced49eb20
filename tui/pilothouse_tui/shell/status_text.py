"""Formats the hub's states, times and names for the screen. No state is shown by colour alone."""

import math
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from rich.filesize import decimal
from textual.content import Content

from pilothouse.protocol.request_words import LINE_BREAK
from pilothouse.protocol.state import (
    NoteInfo,
    RecordingInfo,
    RemoteInfo,
    SessionInfo,
    TabInfo,
    TaskInfo,
)
from pilothouse_tui.shell.safe_text import safe_text

MUTED = "$muted"
FAINT = "$faint"
_NAME_ENDING = 6
_LONGEST_PREVIEW = 400


class StatusStyle(NamedTuple):
    """How one state is shown: a glyph, a word and a Textual style."""

    glyph: str
    word: str
    style: str

    @property
    def label(self) -> Content:
        return Content.styled(f"{self.glyph} {self.word}", self.style)


_SESSION_STATUSES = {
    "working": StatusStyle("●", "working", "$text-success"),
    "idle": StatusStyle("○", "idle", MUTED),
    "needs-you": StatusStyle("◆", "needs you", "bold $text-warning"),
    "helm": StatusStyle("◉", "you have the helm", "bold $text-accent"),
    "paused": StatusStyle("‖", "paused", "$text-secondary"),
    "lost": StatusStyle("✕", "lost", "$text-error"),
    "watched": StatusStyle("◌", "watched", MUTED),
}
RECORDING_STATUSES = {
    "pending": StatusStyle("●", "recording", "bold $text-error"),
    "paused": StatusStyle("‖", "paused", "$text-secondary"),
    "encoding": StatusStyle("◐", "encoding", "$text-primary"),
    "finished": StatusStyle("✓", "finished", "$text-success"),
    "failed": StatusStyle("✕", "failed", "$text-error"),
}
_TASK_STATUSES = {
    "queued": StatusStyle("○", "queued", MUTED),
    "running": StatusStyle("▶", "running", "$text-primary"),
    "waiting_for_input": _SESSION_STATUSES["needs-you"],
    "paused": _SESSION_STATUSES["paused"],
    "completed": StatusStyle("✓", "completed", "$text-success"),
    "failed": StatusStyle("✕", "failed", "$text-error"),
    "canceled": StatusStyle("■", "canceled", MUTED),
}
_HEALTH_STATUSES = {
    "down": StatusStyle("✕", "down", "bold $text-error"),
    "up": StatusStyle("●", "up", "$text-success"),
    "untried": StatusStyle("○", "untried", MUTED),
}
READ_ONLY = StatusStyle("⊘", "read-only", "$text-secondary")


def session_status(session: SessionInfo, console: str | None) -> StatusStyle:
    """Return a session's status as the console with the id `console` shows it."""
    status = _SESSION_STATUSES[session.state]
    if session.state == "helm" and session.helm != console:
        return status._replace(word="helm via link" if session.helm_via_link else "helm taken")
    return status


def note_status(note: NoteInfo) -> StatusStyle:
    if note.arrived_at is None:
        return StatusStyle("○", "note not arrived", "$text-warning")
    return StatusStyle("✓", "note arrived", "$text-success")


def remote_label(remote: RemoteInfo) -> Content:
    """Format a remote browser's health, with its load or its problem."""
    status = _HEALTH_STATUSES[remote.health]
    load = f"{remote.load}/{remote.capacity}" if remote.capacity else f"{remote.load} left"
    detail = f"({one_line(remote.problem)})" if remote.problem else load
    label = status._replace(word=f"{one_line(remote.name)} {status.word}").label
    return label + Content.styled(f" {detail}", MUTED)


def recording_status(recordings: list[RecordingInfo]) -> StatusStyle:
    """Return one status for a set of unstopped recordings. It is paused only if all are."""
    any_running = any(each.state == "pending" for each in recordings)
    return RECORDING_STATUSES["pending" if any_running else "paused"]._replace(word="REC")


def task_status(task: TaskInfo) -> StatusStyle:
    if task.paused_by and task.status in ("queued", "running"):
        return _TASK_STATUSES["paused"]._replace(word="pausing")
    return _TASK_STATUSES[task.status]


def one_line(text: str) -> str:
    """Return the start of a page's or agent's text as one safe line, with `↵` for line breaks."""
    return safe_text(re.sub(r"↵\s+", "↵ ", LINE_BREAK.sub("↵ ", text[:_LONGEST_PREVIEW].strip())))


def tab_title(tab: TabInfo) -> str:
    return one_line(tab.title) or one_line(tab.url)


def format_time(at: float) -> str:
    return time.strftime("%H:%M:%S", time.localtime(at))


def format_datetime(at: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(at))


def format_duration(seconds: float) -> str:
    minutes, second = divmod(int(seconds), 60)
    hours, minute = divmod(minutes, 60)
    return f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}"


def countdown(seconds: float) -> tuple[str, float]:
    """Return the time left as text, rounded up, and the seconds until that text changes."""
    if seconds <= 0:
        return "0s", math.inf
    unit, letter = (60, "m") if seconds > 60 else (1, "s")
    return f"{math.ceil(seconds / unit)}{letter}", seconds % unit or unit


def short_path(path: str) -> str:
    """Shorten a path that lies in the current folder or the home folder, to `./` or `~/`."""
    for start, folder in ((".", Path.cwd), ("~", Path.home)):
        with suppress(OSError, RuntimeError, ValueError):
            if (inside := Path(path).relative_to(folder())).parts:
                return f"{start}/{inside}"
    return path


def format_size(size: int) -> str:
    return decimal(size)


def format_count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def short_name(name: str, width: int) -> str:
    """Cut a name in the middle, since the sessions of one client differ only in their endings."""
    name = one_line(name)
    if len(name) <= width:
        return name
    tail = max(min(width // 2, _NAME_ENDING), 1)
    return f"{name[: max(width - tail - 1, 0)]}…{name[-tail:]}"


def name_column(name: str, width: int, style: str = "") -> Content:
    """Fit a name to exactly `width` cells, cutting it in the middle."""
    return column(short_name(name, width), width, style)


def column(text: str, width: int, style: str = "") -> Content:
    """Fit untrusted text to exactly `width` cells, cutting it at the end."""
    return Content.styled(one_line(text), style).truncate(width, ellipsis=True, pad=True)


def justify(left: Content, right: Content, width: int) -> Content:
    """Make one line with `right` at its end. `left` is cut if both do not fit."""
    room = max(width - right.cell_length - 1, 1)
    return Content.assemble(left.truncate(room, ellipsis=True, pad=True), " ", right)
