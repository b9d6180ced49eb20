"""Asks the operator to confirm a step that has lasting effects."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalGroup
from textual.content import Content
from textual.widgets import Static

from pilothouse_tui.shell.status_text import one_line
from pilothouse_tui.widgets.dialog import DialogScreen
from pilothouse_tui.widgets.key_bar import Hint, KeyBar


class ConfirmScreen(DialogScreen[bool]):
    """A dialog that states a consequence, and returns True if the operator confirms."""

    OPERATOR_KEYS = ["confirm.*"]
    # Not y and n: pressed twice, those would also decide the request behind the dialog.
    BINDINGS = [
        Binding("enter", "dismiss(True)", priority=True, id="confirm.yes"),
        Binding("escape", "dismiss(False)", priority=True, id="confirm.no"),
    ]

    def __init__(self, title: str, consequence: str, verb: str) -> None:
        super().__init__()
        self._heading, self._consequence, self._verb = title, consequence, verb

    def compose(self) -> ComposeResult:
        with VerticalGroup(classes="dialog") as dialog:
            dialog.border_title = Content(one_line(self._heading))
            yield Static(Content(one_line(self._consequence)))
            yield KeyBar(
                Hint("{confirm.yes}", self._verb, "dismiss(True)", "$text-warning"),
                Hint("{confirm.no}", "Cancel", "dismiss(False)"),
            )
