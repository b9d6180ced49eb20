"""Sends a session's agent a note, alone or with a pause, a cancellation or the session's end."""

from functools import partial

from textual.app import ComposeResult
from textual.content import Content

from pilothouse.protocol.client.console_connection import OrderRefused
from pilothouse.protocol.orders import CancelCall, CloseSession, Pause, PauseSession, SendNote
from pilothouse.protocol.state import SessionInfo
from pilothouse_tui.features.notes.form import NoteForm
from pilothouse_tui.keymap.shared_bindings import command
from pilothouse_tui.shell.hub_client import HubClient
from pilothouse_tui.shell.purpose import claim_line, folder_path
from pilothouse_tui.shell.status_text import MUTED, one_line
from pilothouse_tui.widgets.confirm import ConfirmScreen
from pilothouse_tui.widgets.key_bar import Hint, KeyBar

_FOLDER_COLUMNS = 44
_LABELS = {
    "pause": "{} session",
    "pause-agent": "{} agent",
    "pause-all": "{} all",
    "cancel-call": "Cancel call",
    "close-session": "Close session",
}


def confirm_closing(session: SessionInfo, advice: str = "") -> ConfirmScreen:
    """Make the dialog that asks whether to close a session."""
    consequence = f"{session.agent} loses the tabs and the sign-ins of {session.name}. {advice}"
    return ConfirmScreen("Close this session?", consequence, "Close it")


class NoteScreen(NoteForm):
    """The note form for one session, with keys that also pause, resume, cancel or close."""

    OPERATOR_KEYS = ["session.note", "note.*"]
    BINDINGS = [
        command(key, f"send_and({way!r})", f"Send the note, and {does}", id=f"note.{way}")
        for key, way, does in (
            ("f2", "pause", "pause or resume the session"),
            ("f3", "pause-agent", "pause or resume its agent"),
            ("f4", "pause-all", "pause or resume every agent"),
            ("f5", "cancel-call", "cancel the call"),
            ("f6", "close-session", "close the session"),
        )
    ]

    def __init__(self, hub: HubClient, session: str) -> None:
        super().__init__(
            f"Note to {session}",
            "Send",
            lambda note: hub.send(SendNote(session=session, note=note)),
        )
        self._hub, self._session = hub, session
        self._bars = KeyBar(), KeyBar()

    def more_keys(self) -> ComposeResult:
        yield from self._bars

    def on_mount(self) -> None:
        self._hub.changed.subscribe(self, self._update)
        self._update(None)

    def _update(self, _: None) -> None:
        if session := self._hub.session(self._session):
            who = [Content.styled(one_line(session.agent), "$text-secondary")]
            who += [folder_path(session.folder, _FOLDER_COLUMNS)] if session.folder else []
            rows = [Content.styled(" · ", MUTED).join(who), claim_line(session.goal)]
            self.about.update(Content("\n").join(filter(None, rows)))
            self.about.display = True
        hints = [
            Hint(
                f"{{note.{way}}}",
                _LABELS[way].format("Pause" if getattr(order, "paused", True) else "Resume"),
                f"send_and({way!r})",
            )
            for way, order in self._orders().items()
        ]
        for bar, heading, row in zip(
            self._bars, ("Send, and:", " " * 10), (hints[:3], hints[3:]), strict=True
        ):
            bar.show([Hint("", heading, "", MUTED), *row] if row else [])

    def _orders(self) -> dict[str, PauseSession | Pause | CancelCall | CloseSession]:
        """Return the orders that could carry the note now, by the ending of their key's id."""
        hub, name = self._hub, self._session
        if (session := hub.session(name)) is None or hub.controls is None:
            return {}
        is_busy = session.running or hub.task_in(name)
        return {
            "pause": PauseSession(session=name, paused=not hub.is_held(session)),
            "pause-agent": Pause(agent=session.agent, paused=not hub.is_paused(session.agent)),
            "pause-all": Pause(agent=None, paused=not hub.controls.all_paused),
            **({"cancel-call": CancelCall(session=name)} if is_busy else {}),
            "close-session": CloseSession(session=name),
        }

    async def action_send_and(self, way: str) -> None:
        deliver = partial(self._send_with, way)
        if way == "close-session" and (session := self._hub.session(self._session)):
            await self.app.push_screen(
                confirm_closing(session), lambda sure: self.submit(deliver) if sure else None
            )
        else:
            self.submit(deliver)

    async def _send_with(self, way: str, note: str) -> None:
        if (order := (orders := self._orders()).get(way)) is None:
            raise OrderRefused("No call is running." if orders else "The session is gone.")
        await self._hub.send(order.model_copy(update={"note": note}))
