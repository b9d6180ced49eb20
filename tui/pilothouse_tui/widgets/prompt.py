"""Asks the operator for one line of text."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalGroup
from textual.content import Content
from textual.widgets import Static

from pilothouse_tui.shell.safe_text import safe_text
from pilothouse_tui.shell.status_text import one_line
from pilothouse_tui.widgets.dialog import DialogScreen
from pilothouse_tui.widgets.fields import OrderedInput
from pilothouse_tui.widgets.key_bar import Hint, KeyBar


class PromptScreen(DialogScreen[str]):
    """A dialog that returns the text, or None if it is cancelled.

    The text may be empty only if `optional` is set.
    """

    OPERATOR_KEYS = ["prompt.*"]
    TYPING_KEYS = ["prompt.*"]
    BINDINGS = [Binding("escape", "cancel", priority=True, id="prompt.cancel")]

    def __init__(
        self, title: str, about: str, verb: str, *, value: str = "", optional: bool = False
    ) -> None:
        super().__init__()
        self._heading, self._about, self._verb = title, about, verb
        self._field = OrderedInput(safe_text(value), compact=True)
        self._optional = optional

    def compose(self) -> ComposeResult:
        with VerticalGroup(classes="dialog") as dialog:
            dialog.border_title = Content(one_line(self._heading))
            yield Static(Content(one_line(self._about)))
            yield self._field
            yield KeyBar(
                Hint("enter", self._verb, "submit"), Hint("{prompt.cancel}", "Cancel", "cancel")
            )

    def on_input_submitted(self, submitted: OrderedInput.Submitted) -> None:
        self._submit(submitted.value.strip())

    def action_submit(self) -> None:
        self._submit(self._field.value.strip())

    def _submit(self, text: str) -> None:
        if self.is_active and (text or self._optional):
            self.dismiss(text)

    def action_cancel(self) -> None:
        self.dismiss(None)
