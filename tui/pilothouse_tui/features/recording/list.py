"""Recordings, each with its state and its figures."""

from pathlib import Path

from textual.content import Content

from pilothouse.protocol.state import RecordingInfo
from pilothouse_tui.shell.status_text import (
    FAINT,
    MUTED,
    RECORDING_MARKS,
    byte_size,
    count,
    duration,
    moment,
    one_line,
    short_path,
    spread,
)
from pilothouse_tui.widgets.lines import Line, text_lines
from pilothouse_tui.widgets.row_list import RowList

_STATE_COLUMNS = 12
_BAR_COLUMNS = 20
_PAUSERS = {
    "operator": "by the operator",
    "agent": "by the agent",
    "helm": "while a person has the helm",
}
_ENDINGS = {
    "stop": "The agent stopped it.",
    "operator": "The operator stopped it.",
    "session-closed": "The session was closed.",
    "browser-lost": "The browser was lost.",
    "hub-stopped": "The hub was stopped.",
    "hub-died": "The hub died, and the next one took up its frames.",
}


class RecordingList(RowList[RecordingInfo]):
    BORDER_TITLE = "Recordings"

    def identify(self, item: RecordingInfo) -> str:
        return item.id

    def height_of(self, item: RecordingInfo) -> int:
        return 2

    def draw(self, item: RecordingInfo, width: int) -> list[Content]:
        state = RECORDING_MARKS[item.state].label.truncate(_STATE_COLUMNS, pad=True)
        name = Content.styled(one_line(Path(item.path).name), "bold")
        figures = Content.assemble(
            duration(item.elapsed),
            (f"{count(item.frames, 'frame'):>14}{byte_size(item.size):>11}", MUTED),
        )
        who = Content.assemble(
            (one_line(item.agent or "operator"), "$text-secondary"),
            (f" in {one_line(item.session)}", MUTED),
        )
        note = _note(item)
        room = width - _STATE_COLUMNS
        who = who.truncate(max(room - note.cell_length - 2, room // 3), ellipsis=True)
        second = Content.assemble(" " * _STATE_COLUMNS, who, "  ", note)
        return [spread(state + name, figures, width), second.truncate(width, ellipsis=True)]


def _note(recording: RecordingInfo) -> Content:
    if recording.state == "encoding":
        done = round(recording.progress * _BAR_COLUMNS)
        return Content.assemble(
            ("━" * done, "$text-primary"),
            ("─" * (_BAR_COLUMNS - done), FAINT),
            (f" {recording.progress:.0%}", "$text-primary"),
        )
    if recording.error:
        return Content.styled(one_line(recording.error), "$text-error")
    if recording.cut_short:
        return Content.styled(f"cut short: {one_line(recording.cut_short)}", "$text-warning")
    return Content.styled(_pause(recording), FAINT)


def _pause(recording: RecordingInfo) -> str:
    causes = " and ".join(words for who, words in _PAUSERS.items() if who in recording.paused_by)
    return causes and f"paused {causes}"


def particulars(recording: RecordingInfo) -> list[Line]:
    """What a row leaves out or cuts off."""
    r = recording
    state = {
        "pending": "Being recorded. The file is written when it stops.",
        "paused": f"It is {_pause(r)}. The video leaves this time out.",
        "encoding": "Being encoded. This goes on if you quit.",
        "finished": "Saved, and checked by decoding it.",
        "failed": "No file was written." + " Its frames are kept for another try." * r.retryable,
    }[r.state]
    veil = f"{r.withheld:.1f} s, for a private value or a site that the agent may not observe."
    facts = [
        ("file", short_path(r.path), ""),
        ("started", f"{moment(r.started_at)}, as {r.id}", ""),
        ("state", state, ""),
        ("cause", r.error, "$text-error"),
        ("ended", r.cut_short and f"Cut short: {r.cut_short}.", "$text-warning"),
        ("ended", _ENDINGS.get(r.ended_by or ""), ""),
        ("withheld", veil if r.withheld else None, ""),
    ]
    return [line for label, text, style in facts if text for line in text_lines(text, style, label)]
