"""The words, glyphs and colours for the hub's states. No state is told by colour alone."""

import math
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from rich.filesize import decimal
from textual.content import Content

from pilothouse.protocol.state import RecordingInfo, RemoteInfo, SessionInfo, TabInfo, TaskInfo
from pilothouse_tui.shell.safe_text import plain

MUTED = "$muted"
FAINT = "$faint"
LINE_BREAK = re.compile(r"\r\n|[\n\r\u2028\u2029]")
_NAME_ENDING = 6
_LONGEST_PREVIEW = 400


class Mark(NamedTuple):
    glyph: str
    word: str
    style: str

    @property
    def label(self) -> Content:
        return Content.styled(f"{self.glyph} {self.word}", self.style)


_STATES = {
    "working": Mark("●", "working", "$text-success"),
    "idle": Mark("○", "idle", MUTED),
    "needs-you": Mark("◆", "needs you", "bold $text-warning"),
    "helm": Mark("◉", "you have the helm", "bold $text-accent"),
    "paused": Mark("‖", "paused", "$text-secondary"),
    "lost": Mark("✕", "lost", "$text-error"),
    "watched": Mark("◌", "watched", MUTED),
}
_OUTCOMES = {
    "running": ("●", "$text-primary"),
    **dict.fromkeys(("waiting", "pending", "confirmation-required"), ("◆", "$text-warning")),
    **dict.fromkeys(("ok", "approved", "answered", "done"), ("✓", "$text-success")),
    **dict.fromkeys(("taken", "returned"), ("◉", "$text-accent")),
    "healed": ("✚", "$text-accent"),
    "drift": ("▲", "$text-warning"),
    **dict.fromkeys(("withdrawn", "expired", "waited"), ("○", MUTED)),
}
RECORDING_MARKS = {
    "pending": Mark("●", "pending", "bold $text-error"),
    "paused": Mark("‖", "paused", "$text-secondary"),
    "encoding": Mark("◐", "encoding", "$text-primary"),
    "finished": Mark("✓", "finished", "$text-success"),
    "failed": Mark("✕", "failed", "$text-error"),
}
_TASK_MARKS = {
    "queued": Mark("○", "queued", MUTED),
    "running": Mark("▶", "running", "$text-primary"),
    "waiting_for_input": _STATES["needs-you"],
    "paused": _STATES["paused"],
    "completed": Mark("✓", "completed", "$text-success"),
    "failed": Mark("✕", "failed", "$text-error"),
    "canceled": Mark("■", "canceled", MUTED),
}
_HEALTH_MARKS = {
    "down": Mark("✕", "down", "bold $text-error"),
    "up": Mark("●", "up", "$text-success"),
    "untried": Mark("○", "untried", MUTED),
}
KINDS = {"approval": "Approval", "handoff": "Hand-off", "question": "Question"}


def state_mark(session: SessionInfo, console: str | None) -> Mark:
    mark = _STATES[session.state]
    if session.state == "helm" and session.helm != console:
        return mark._replace(word="helm via link" if session.helm_via_link else "helm taken")
    return mark


def remote_label(remote: RemoteInfo) -> Content:
    mark = _HEALTH_MARKS[remote.health]
    load = f"{remote.load}/{remote.capacity}" if remote.capacity else f"{remote.load} left"
    detail = f"({one_line(remote.problem)})" if remote.problem else load
    label = mark._replace(word=f"{one_line(remote.name)} {mark.word}").label
    return label + Content.styled(f" {detail}", MUTED)


def rec_mark(recordings: list[RecordingInfo]) -> Mark:
    """For recordings that have not been stopped. It shows a pause only if none is rolling."""
    rolling = any(each.state == "pending" for each in recordings)
    return RECORDING_MARKS["pending" if rolling else "paused"]._replace(word="REC")


def task_mark(task: TaskInfo) -> Mark:
    if task.paused_by and task.status in ("queued", "running"):
        return _TASK_MARKS["paused"]._replace(word="pausing")
    return _TASK_MARKS[task.status]


def outcome_mark(outcome: str) -> Mark:
    glyph, style = _OUTCOMES.get(outcome, ("✕", "$text-error"))
    return Mark(glyph, plain(outcome), style)


def one_line(text: str) -> str:
    """The start of a text from a page or an agent, with `↵` for its line breaks."""
    return plain(re.sub(r"↵\s+", "↵ ", LINE_BREAK.sub("↵ ", text[:_LONGEST_PREVIEW].strip())))


def tab_title(tab: TabInfo) -> str:
    return one_line(tab.title) or one_line(tab.url)


def clock(at: float) -> str:
    return time.strftime("%H:%M:%S", time.localtime(at))


def moment(at: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(at))


def duration(seconds: float) -> str:
    minutes, second = divmod(int(seconds), 60)
    hours, minute = divmod(minutes, 60)
    return f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}"


def countdown(seconds: float) -> tuple[str, float]:
    """The time left, rounded up, and for how many seconds those words hold."""
    if seconds <= 0:
        return "0s", math.inf
    unit, letter = (60, "m") if seconds > 60 else (1, "s")
    return f"{math.ceil(seconds / unit)}{letter}", seconds % unit or unit


def short_path(path: str) -> str:
    """From the console's folder or from the home folder, if it lies in one."""
    for start, folder in ((".", Path.cwd), ("~", Path.home)):
        with suppress(OSError, RuntimeError, ValueError):
            return f"{start}/{Path(path).relative_to(folder())}"
    return path


def byte_size(size: int) -> str:
    return decimal(size)


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def short_name(name: str, width: int) -> str:
    """Cut in the middle: the sessions of one client differ only in how their names end."""
    name = one_line(name)
    if len(name) <= width:
        return name
    tail = max(min(width // 2, _NAME_ENDING), 1)
    return f"{name[: max(width - tail - 1, 0)]}…{name[-tail:]}"


def name_column(name: str, width: int, style: str = "") -> Content:
    return column(short_name(name, width), width, style)


def column(text: str, width: int, style: str = "") -> Content:
    return Content.styled(one_line(text), style).truncate(width, ellipsis=True, pad=True)


def spread(left: Content, right: Content, width: int) -> Content:
    """One line with `right` at its end. `left` gives way."""
    room = max(width - right.cell_length - 1, 1)
    return Content.assemble(left.truncate(room, ellipsis=True, pad=True), " ", right)
