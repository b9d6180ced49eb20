"""Shows a page's JavaScript dialog, which is in no picture of the page."""

from dataclasses import dataclass

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalGroup
from textual.content import Content
from textual.message import Message

from pilothouse.protocol.state import DialogInfo
from pilothouse_tui.shell.safe_text import safe_text
from pilothouse_tui.widgets.document import DocumentView
from pilothouse_tui.widgets.fields import OrderedInput
from pilothouse_tui.widgets.key_bar import Hint, KeyBar
from pilothouse_tui.widgets.lines import text_lines

_LEAVING = "Leave this page? Changes may not be saved."


class DialogBox(VerticalGroup):
    """Shows the dialog over the live view. Only an `answerable` one takes input."""

    OPERATOR_KEYS = ["dialog.*"]
    TYPING_KEYS = ["dialog.*"]
    BINDINGS = [
        Binding("enter", "answer(True)", show=False, id="dialog.accept"),
        Binding("escape", "answer(False)", show=False, id="dialog.dismiss"),
    ]

    @dataclass
    class Answered(Message):
        """The operator accepted or dismissed the dialog."""

        accept: bool
        text: str | None

    def __init__(self, *, answerable: bool) -> None:
        super().__init__()
        self._answerable = answerable
        self.dialog: DialogInfo | None = None
        self.display = False

    def compose(self) -> ComposeResult:
        # Even while hidden, a field that can take the focus would swallow the screen's keys.
        for part in (DocumentView(), OrderedInput(compact=True)):
            part.can_focus = self._answerable
            yield part
        if self._answerable:
            yield KeyBar(
                Hint("{dialog.accept}", "OK", "answer_dialog(True)", "$text-success"),
                Hint("{dialog.dismiss}", "Cancel", "answer_dialog(False)", "$text-error"),
            )
        else:
            yield KeyBar(
                Hint.for_key("session.take-helm", "Take the helm to answer", "$text-accent")
            )

    def show(self, dialog: DialogInfo | None) -> None:
        if dialog == self.dialog:
            return
        self.dialog, self.display = dialog, dialog is not None
        if dialog:
            self.border_title = Content(f"The page says ({safe_text(dialog.kind)})")
            fallback = _LEAVING if dialog.kind == "beforeunload" else ""
            self.query_one(DocumentView).show(text_lines(dialog.message or fallback))
            field = self.query_one(OrderedInput)
            field.display = self._answerable and dialog.kind == "prompt"
            field.value = safe_text(dialog.default_text)

    def take_focus(self) -> None:
        field = self.query_one(OrderedInput)
        self.screen.set_focus(field if field.display else self.query_one(DocumentView))

    def on_input_submitted(self) -> None:
        self.action_answer(True)

    def action_answer(self, accept: bool) -> None:
        field = self.query_one(OrderedInput)
        self.post_message(self.Answered(accept, field.value if accept and field.display else None))
