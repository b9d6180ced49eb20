"""Takes the words that were meant for a prompt which did not open."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalGroup
from textual.widgets import Static

from pilothouse_tui.widgets.dialog import DialogScreen
from pilothouse_tui.widgets.key_bar import Hint, KeyBar

_WHY = "The request on display has just changed or ended. Look at it, then press the key again."


class NotOpenedScreen(DialogScreen[None]):
    """A dialog that ignores every key but those that end a prompt."""

    BINDINGS = [Binding("enter,escape", "dismiss", priority=True)]

    def compose(self) -> ComposeResult:
        with VerticalGroup(classes="dialog") as dialog:
            dialog.border_title = "What you type goes nowhere"
            yield Static(_WHY)
            yield KeyBar(Hint("enter", "Back", "dismiss"))
