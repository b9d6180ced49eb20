"""Lists the recordings, with the keys that start, pause, stop and open one."""

import os
import re
import time
from pathlib import Path
from typing import Literal

from textual import on
from textual.app import ComposeResult
from textual.content import Content

from pilothouse.protocol.client.console_connection import OrderRefused
from pilothouse.protocol.orders import CheckVideo, ControlRecording, StartRecording
from pilothouse.protocol.state import RecordingInfo
from pilothouse_tui.keymap.shared_bindings import (
    FILTER,
    HELP,
    LIST_BACK,
    NEXT_REQUEST,
    QUIT,
    command,
)
from pilothouse_tui.shell.hub_client import HubClient
from pilothouse_tui.shell.opener import Opener
from pilothouse_tui.shell.status_text import (
    FAINT,
    MUTED,
    RECORDING_STATUSES,
    format_count,
    format_datetime,
    format_duration,
    format_size,
    justify,
    one_line,
    short_path,
)
from pilothouse_tui.widgets.confirm import ConfirmScreen
from pilothouse_tui.widgets.document import DocumentView
from pilothouse_tui.widgets.footer import Footer
from pilothouse_tui.widgets.key_bar import Hint, hint_line
from pilothouse_tui.widgets.label import set_border_title
from pilothouse_tui.widgets.lines import StyledLine, text_lines
from pilothouse_tui.widgets.list_screen import ListScreen
from pilothouse_tui.widgets.prompt import PromptScreen
from pilothouse_tui.widgets.row_list import RowList
from pilothouse_tui.widgets.top_bar import TopBar

_STATE_COLUMNS = 12
_BAR_COLUMNS = 20
_PAUSE_CAUSES = {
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
_NONE = "No recordings. {recording.record} records a session, and agents use `record start`."
_ADVICE = "Name a .mp4 or .webm file. Agents do not see this recording."
_ACTION_KEYS = (
    ("r", "record", "Record", "Start a video of the selected session"),
    ("p", "control('pause')", "Pause", "Leave what follows out of this video"),
    ("p", "control('resume')", "Resume", "Go on with this video"),
    ("s", "control('stop')", "Stop", "End this recording and write its file"),
    ("e", "control('retry')", "Encode again", "Try once more to write this file"),
    ("o", "open", "Open", "Play this video"),
)


class RecordingListView(RowList[RecordingInfo]):
    """Draws each recording with its state, length, size and owner."""

    BORDER_TITLE = "Recordings"

    def identify(self, item: RecordingInfo) -> str:
        return item.id

    def height_of(self, item: RecordingInfo) -> int:
        return 2

    def draw(self, item: RecordingInfo, width: int) -> list[Content]:
        state = RECORDING_STATUSES[item.state].label.truncate(_STATE_COLUMNS, pad=True)
        name = Content.styled(one_line(Path(item.path).name), "bold")
        figures = Content.assemble(
            format_duration(item.elapsed),
            (f"{format_count(item.frames, 'frame'):>14}{format_size(item.size):>11}", MUTED),
        )
        who = Content.assemble(
            (one_line(item.agent or "operator"), "$text-secondary"),
            (f" in {one_line(item.session)}", MUTED),
        )
        note = _note(item)
        room = width - _STATE_COLUMNS
        who = who.truncate(max(room - note.cell_length - 2, room // 3), ellipsis=True)
        second = Content.assemble(" " * _STATE_COLUMNS, who, "  ", note)
        return [justify(state + name, figures, width), second.truncate(width, ellipsis=True)]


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
    return Content.styled(_pause_text(recording), FAINT)


def _pause_text(recording: RecordingInfo) -> str:
    causes = " and ".join(
        words for who, words in _PAUSE_CAUSES.items() if who in recording.paused_by
    )
    return causes and f"paused {causes}"


def detail_lines(recording: RecordingInfo) -> list[StyledLine]:
    """Return the facts about a recording that its row leaves out or cuts off."""
    r = recording
    retry = " Its frames are kept for another try." if r.retryable else ""
    state = {
        "pending": "Being recorded. The file is written when it stops.",
        "paused": f"It is {_pause_text(r)}. The video leaves this time out.",
        "encoding": "Being encoded. This goes on if you quit.",
        "finished": "Saved, and checked by decoding it.",
        "failed": f"No file was written.{retry}",
    }[r.state]
    withheld = f"{r.withheld:.1f} s, for a private value or a site that the agent may not observe."
    facts = [
        ("file", short_path(r.path), ""),
        ("started", f"{format_datetime(r.started_at)}, as {r.id}", ""),
        ("state", state, ""),
        ("cause", r.error, "$text-error"),
        ("ended", r.cut_short and f"Cut short: {r.cut_short}.", "$text-warning"),
        ("ended", _ENDINGS.get(r.ended_by or ""), ""),
        ("withheld", withheld if r.withheld else None, ""),
    ]
    return [line for label, text, style in facts if text for line in text_lines(text, style, label)]


def _available_actions(recording: RecordingInfo | None) -> set[str]:
    if recording is None:
        return set()
    if recording.state in ("pending", "paused"):
        # The operator cannot lift the pause that a take-over causes.
        return {"resume" if {*recording.paused_by} - {"helm"} else "pause", "stop"}
    if recording.state == "finished":
        return {"open"}
    return {"retry"} if recording.retryable else set()


class RecordingsScreen(ListScreen):
    """Shows the recordings, newest first, and the details of the selected one."""

    help_topic = "Recordings"
    OPERATOR_KEYS = [
        "recording.record",
        "recording.skip-idle",
        "recording.pause",
        "recording.resume",
        "recording.stop",
        "recording.encode",
        "recordings.*-session",
    ]
    BINDINGS = [
        LIST_BACK,
        NEXT_REQUEST,
        command("R", "dismiss", "Back", id="recordings.back"),
        *(
            command(*each, id=f"recording.{each[2].split()[0].lower()}", show=True)
            for each in _ACTION_KEYS
        ),
        command(
            "i",
            "toggle_idle",
            "Idle time",
            "Keep idle time in your next video, or leave it out",
            id="recording.skip-idle",
        ),
        command("left", "cycle_session(-1)", "Previous session", id="recordings.previous-session"),
        command("right", "cycle_session(1)", "Next session", id="recordings.next-session"),
        FILTER,
        HELP,
        QUIT,
    ]

    def __init__(self, hub: HubClient, opener: Opener, session: str | None) -> None:
        super().__init__()
        self._hub, self._opener = hub, opener
        self._session = session  # the one that `r` records
        self._skip_idle = False
        self.recordings = RecordingListView()
        self.details = DocumentView()
        self.details.border_title = "Details"

    def compose(self) -> ComposeResult:
        yield TopBar(self._hub, "Recordings")
        yield self.recordings.add_class("pane")
        yield self.details.add_class("pane")
        yield Footer(self._hub)

    def on_mount(self) -> None:
        self._hub.changed.subscribe(self, self._update)
        self._update(None)
        for recording in self._hub.capturing(self._session):
            self.recordings.select(recording.id)
        self._show_selection()

    def _update(self, _: None) -> None:
        self.recordings.empty = _NONE if self._hub.connected else "The hub keeps the list."
        # By age alone, so that a row does not move away as its state changes.
        self.recordings.show(self._hub.recordings[::-1])
        self.action_cycle_session(0)

    def action_cycle_session(self, by: int) -> None:
        """Choose which session the record key records. With 0, only check the current choice."""
        names = [session.name for session in self._hub.gated_sessions]
        index = names.index(self._session) + by if self._session in names else 0
        self._session = names[index % len(names)] if names else None
        hints = []
        if names:
            label = f"Record {one_line(self._session or '')}"
            hints.append(Hint("{recording.record}", label, "record"))
            idle = "Idle time: left out" if self._skip_idle else "Idle time: kept"
            hints.append(Hint("{recording.skip-idle}", idle, "toggle_idle"))
        if len(names) > 1:
            keys = "{recordings.previous-session}{recordings.next-session}"
            hints.append(Hint(keys, "Another session", "cycle_session(1)"))
        set_border_title(self.recordings, subtitle=hint_line(self, hints))
        self._show_selection()

    def action_toggle_idle(self) -> None:
        self._skip_idle = not self._skip_idle
        self.action_cycle_session(0)

    @on(RowList.Moved)
    def _show_selection(self) -> None:
        recording = self.recordings.current
        self.details.display = recording is not None
        self.details.show(detail_lines(recording) if recording else [])
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action in ("control", "open"):
            return (parameters[0] if parameters else action) in _available_actions(
                self.recordings.current
            )
        return action not in ("record", "toggle_idle") or self._session is not None

    async def action_record(self) -> None:
        if session := self._session:
            name = re.sub(r"\W+", "-", session)[:40].strip("-") or "session"
            await self._ask_for_path(
                session, f"./{name}-{time.strftime('%Y%m%d-%H%M%S')}.mp4", _ADVICE
            )

    async def _ask_for_path(self, session: str, path: str, advice: str) -> None:
        def start(typed: str | None) -> None:
            if typed:
                self.app.run_worker(self._start(session, typed))

        prompt = PromptScreen(f"Record {session}", advice, "Record", value=path)
        await self.app.push_screen(prompt, start)

    async def _start(self, session: str, typed: str) -> None:
        """Start a recording, and ask for another path if the hub refuses this one."""
        try:
            path = os.path.abspath(os.path.expanduser(typed))  # the hub's working folder differs
            await self._hub.send(
                StartRecording(session=session, path=path, skip_idle=self._skip_idle)
            )
        except (OrderRefused, OSError) as refusal:
            if self.is_active and self._hub.session(session):
                await self._ask_for_path(session, typed, f"✕ {refusal}")
            else:
                self.app.notify(str(refusal), title="Nothing is recorded", severity="error")
        else:
            if self.is_attached:
                self._update(None)
                for recording in self._hub.capturing(session):
                    if recording.path == path:
                        self.recordings.select(recording.id)
                self._show_selection()

    async def action_control(self, action: Literal["pause", "resume", "stop", "retry"]) -> None:
        if not (recording := self.recordings.current):
            return
        order = ControlRecording(recording=recording.id, action=action)
        if action == "stop" and recording.agent:
            consequence = f"{recording.agent} gets {Path(recording.path).name} as it is now."
            await self.app.push_screen(
                ConfirmScreen("Stop this agent's recording?", consequence, "Stop it"),
                lambda sure: self._hub.post(order) if sure else None,
            )
        else:
            self._hub.post(order)

    @on(RowList.Chosen)
    def action_open(self) -> None:
        if (recording := self.recordings.current) and recording.state == "finished":
            self.app.run_worker(self._open(recording))

    async def _open(self, recording: RecordingInfo) -> None:
        if await self._hub.ask(CheckVideo(recording=recording.id)):
            await self._opener.open_file(Path(recording.path))
