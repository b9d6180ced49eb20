"""A dialog in which the operator writes a task. A refusal leaves it open, with the text."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalGroup
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Static

from pilothouse.protocol.client.console_connection import OrderRefused
from pilothouse.protocol.orders import StartTask
from pilothouse_tui.shell.hub_client import Hub
from pilothouse_tui.shell.status_text import one_line
from pilothouse_tui.widgets.fields import LongField
from pilothouse_tui.widgets.key_bar import Hint, KeyBar


class TaskForm(ModalScreen[str]):
    """Gives the id of the task that it started."""

    # Priority, so that the text area gets neither. Pasted line breaks are kept.
    BINDINGS = [
        Binding("enter", "start", priority=True, id="task-form.start"),
        Binding("escape", "dismiss", priority=True, id="task-form.cancel"),
    ]

    def __init__(self, hub: Hub, session: str | None) -> None:
        super().__init__()
        self._hub, self._session = hub, session
        self._field = LongField(compact=True, highlight_cursor_line=False)
        advice = f"Say what to do. The pages that it reads are sent to {hub.model or 'the model'}."
        self._advice = Static(Content(one_line(advice)))
        self._starting = False

    def compose(self) -> ComposeResult:
        with VerticalGroup(classes="dialog") as dialog:
            where = one_line(self._session or "a new session")
            dialog.border_title = Content(f"Start a task in {where}")
            yield self._advice
            yield self._field
            yield KeyBar(
                Hint("{task-form.start}", "Start", "start"),
                Hint("{task-form.cancel}", "Cancel", "dismiss"),
            )

    def action_start(self) -> None:
        # Behind the keys that came with it, which the text area may not have taken yet.
        self._field.call_later(self._start)

    async def _start(self) -> None:
        if self._starting or not (instructions := self._field.text.strip()):
            return
        self._starting = True
        try:
            reply = await self._hub.send(
                StartTask(session=self._session, instructions=instructions)
            )
        except OrderRefused as refusal:
            self._starting = False
            self._advice.update(Content.styled(one_line(f"✕ {refusal}"), "$text-error"))
        else:
            if self.is_active:
                self.dismiss(reply.task)
