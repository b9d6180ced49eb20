"""The words, glyphs and colours for the hub's states. No state is told by colour alone."""

import re
import time
from typing import NamedTuple

from rich.filesize import decimal
from textual.content import Content

from pilothouse.wire.state import SessionInfo, TabInfo
from pilothouse_tui.plain import plain

MUTED = "$foreground 62%"
FAINT = "$foreground 42%"
LINE_BREAK = re.compile(r"\r\n|[\n\r\u2028\u2029]")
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
}
_OUTCOMES = {
    "running": ("●", "$text-primary"),
    **dict.fromkeys(("waiting", "pending", "confirmation-required"), ("◆", "$text-warning")),
    **dict.fromkeys(("ok", "approved", "answered", "done"), ("✓", "$text-success")),
    **dict.fromkeys(("taken", "returned"), ("◉", "$text-accent")),
    **dict.fromkeys(("withdrawn", "expired"), ("○", MUTED)),
}
KINDS = {"approval": "Approval", "handoff": "Hand-off", "question": "Question"}


def state_mark(session: SessionInfo, console: str | None) -> Mark:
    mark = _STATES[session.state]
    if session.state == "helm" and session.helm != console:
        return mark._replace(word="helm taken")
    return mark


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


def byte_size(size: int) -> str:
    return decimal(size)


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def column(text: str, width: int, style: str = "") -> Content:
    return Content.styled(one_line(text), style).truncate(width, ellipsis=True, pad=True)


def spread(left: Content, right: Content, width: int) -> Content:
    """One line with `right` at its end. `left` gives way."""
    room = max(width - right.cell_length - 1, 1)
    return Content.assemble(left.truncate(room, ellipsis=True, pad=True), " ", right)
