"""Every recording, live, and the keys that start, pause, stop and open one."""

import os
import re
import time
from pathlib import Path
from typing import Literal

from textual import on
from textual.app import ComposeResult

from pilothouse.protocol.client.console_connection import OrderRefused
from pilothouse.protocol.orders import CheckVideo, ControlRecording, StartRecording
from pilothouse.protocol.state import RecordingInfo
from pilothouse_tui.features.recording.list import RecordingList, particulars
from pilothouse_tui.keymap.shared_bindings import (
    FILTER,
    HELP,
    LIST_BACK,
    NEXT_REQUEST,
    QUIT,
    command,
)
from pilothouse_tui.shell.hub_client import Hub
from pilothouse_tui.shell.opener import Opener
from pilothouse_tui.shell.status_text import one_line
from pilothouse_tui.widgets.confirm import ConfirmScreen
from pilothouse_tui.widgets.document import Document
from pilothouse_tui.widgets.footer import Footer
from pilothouse_tui.widgets.key_bar import Hint, hint_line
from pilothouse_tui.widgets.label import entitle
from pilothouse_tui.widgets.list_screen import ListScreen
from pilothouse_tui.widgets.prompt import PromptScreen
from pilothouse_tui.widgets.row_list import RowList
from pilothouse_tui.widgets.top_bar import TopBar

_NONE = "No recordings. {recording.record} records a session, and agents use `record start`."
_ADVICE = "Name a .mp4 or .webm file. Agents do not see this recording."
_CHOICES = (
    ("r", "record", "Record", "Start a video of the selected session"),
    ("p", "control('pause')", "Pause", "Leave what follows out of this video"),
    ("p", "control('resume')", "Resume", "Go on with this video"),
    ("s", "control('stop')", "Stop", "End this recording and write its file"),
    ("e", "control('retry')", "Encode again", "Try once more to write this file"),
    ("o", "open", "Open", "Play this video"),
)


def _offers(recording: RecordingInfo | None) -> set[str]:
    if recording is None:
        return set()
    if recording.state in ("pending", "paused"):
        # The helm's pause is not one that can be lifted.
        return {"resume" if {*recording.paused_by} - {"helm"} else "pause", "stop"}
    if recording.state == "finished":
        return {"open"}
    return {"retry"} if recording.retryable else set()


class RecordingsScreen(ListScreen):
    help_topic = "Recordings"
    BINDINGS = [
        LIST_BACK,
        NEXT_REQUEST,
        command("R", "dismiss", "Back", id="recordings.back"),
        *(
            command(*each, id=f"recording.{each[2].split()[0].lower()}", show=True)
            for each in _CHOICES
        ),
        command("left", "turn(-1)", "Previous session", id="recordings.previous-session"),
        command("right", "turn(1)", "Next session", id="recordings.next-session"),
        FILTER,
        HELP,
        QUIT,
    ]

    def __init__(self, hub: Hub, opener: Opener, session: str | None) -> None:
        super().__init__()
        self._hub, self._opener = hub, opener
        self._session = session  # the one that `r` records
        self.recordings = RecordingList()
        self.details = Document()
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
        self.action_turn(0)

    def action_turn(self, by: int) -> None:
        names = [session.name for session in self._hub.gated_sessions]
        index = names.index(self._session) + by if self._session in names else 0
        self._session = names[index % len(names)] if names else None
        hints = [
            Hint("{recording.record}", f"Record {one_line(self._session or '')}", "record")
        ] * bool(names)
        hints += [
            Hint(
                "{recordings.previous-session}{recordings.next-session}",
                "Another session",
                "turn(1)",
            )
        ] * (len(names) > 1)
        entitle(self.recordings, subtitle=hint_line(self, hints))
        self._show_selection()

    @on(RowList.Moved)
    def _show_selection(self) -> None:
        recording = self.recordings.current
        self.details.display = recording is not None
        self.details.show(particulars(recording) if recording else [])
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action in ("control", "open"):
            return (parameters[0] if parameters else action) in _offers(self.recordings.current)
        return action != "record" or self._session is not None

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
        try:
            path = os.path.abspath(os.path.expanduser(typed))  # the hub has a folder of its own
            await self._hub.send(StartRecording(session=session, path=path))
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
