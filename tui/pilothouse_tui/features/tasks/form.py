"""Asks the operator for a new task's instructions."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalGroup
from textual.content import Content
from textual.widgets import Static

from pilothouse.protocol.client.console_connection import OrderRefused
from pilothouse.protocol.events import TaskList
from pilothouse.protocol.orders import StartTask
from pilothouse_tui.shell.hub_client import HubClient
from pilothouse_tui.shell.status_text import one_line
from pilothouse_tui.widgets.dialog import DialogScreen
from pilothouse_tui.widgets.fields import OrderedTextArea
from pilothouse_tui.widgets.key_bar import Hint, KeyBar


def task_model(hub: HubClient) -> str | None:
    """Return the model that a new task would use, if one is configured."""
    return event.model if (event := hub.latest(TaskList)) else None


class TaskForm(DialogScreen[str]):
    """A dialog that starts a task and returns its id. A refusal leaves it open, with the text."""

    OPERATOR_KEYS = ["task-form.*"]
    TYPING_KEYS = ["task-form.*"]
    # Priority, so that the text area gets neither. Pasted line breaks are kept.
    BINDINGS = [
        Binding("enter", "start", priority=True, id="task-form.start"),
        Binding("escape", "dismiss", priority=True, id="task-form.cancel"),
    ]

    def __init__(self, hub: HubClient, session: str | None) -> None:
        super().__init__()
        self._hub, self._session = hub, session
        self._field = OrderedTextArea(compact=True, highlight_cursor_line=False)
        model = task_model(hub) or "the model"
        advice = f"Say what to do. The pages that it reads are sent to {model}."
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
        # Queued behind earlier keys, which the text area may not have handled yet.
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
