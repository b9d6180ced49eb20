"""Shows in full what a list shows one line of."""

from textual.app import ComposeResult
from textual.content import Content

from pilothouse_tui.keymap.shared_bindings import BACK, QUIT, command
from pilothouse_tui.widgets.dialog import Popup
from pilothouse_tui.widgets.document import DocumentView
from pilothouse_tui.widgets.key_bar import Hint, hint_line
from pilothouse_tui.widgets.lines import StyledLine, text_lines


class DetailScreen(Popup):
    """A dialog with a scrolling text."""

    BINDINGS = [BACK, QUIT, command("enter", "dismiss", "Back", id="detail.back")]

    def __init__(self, title: str, lines: list[StyledLine]) -> None:
        super().__init__()
        self._document = DocumentView(lines)
        self._document.border_title = Content(title)

    def compose(self) -> ComposeResult:
        close = Hint("{screen.back}", "Close", "dismiss")
        self._document.border_subtitle = hint_line(self, [close])
        yield self._document.add_class("dialog")


def describe(title: str, **facts: str | None) -> DetailScreen:
    """Make a dialog that shows each fact beside its name, leaving out the empty ones."""
    lines = [line for label, text in facts.items() if text for line in text_lines(text, "", label)]
    return DetailScreen(title, lines)
