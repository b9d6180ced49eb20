"""Asks the operator for the text of a note."""

from collections.abc import Awaitable, Callable

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalGroup
from textual.content import Content

from pilothouse.protocol.client.console_connection import OrderRefused
from pilothouse.protocol.orders import NOTE_LIMIT
from pilothouse_tui.shell.status_text import MUTED, one_line
from pilothouse_tui.widgets.dialog import DialogScreen
from pilothouse_tui.widgets.fields import OrderedTextArea
from pilothouse_tui.widgets.key_bar import Hint, KeyBar
from pilothouse_tui.widgets.label import StableLabel

Delivery = Callable[[str], Awaitable[object]]  # takes the note, and may raise `OrderRefused`

_ADVICE = Content.styled("It arrives once, at the top of the agent's next reply.", MUTED)


class NoteForm(DialogScreen[None]):
    """A dialog that hands a note to `deliver`. A refusal leaves it open, with the text."""

    OPERATOR_KEYS = ["note.*"]
    TYPING_KEYS = ["note.*"]
    # Priority, so that the text area gets neither. Pasted line breaks are kept.
    BINDINGS = [
        Binding("enter", "send", "Send the note", priority=True, id="note.send"),
        Binding("escape", "dismiss", "Discard the note", priority=True, id="note.discard"),
    ]

    def __init__(self, title: str, verb: str, deliver: Delivery) -> None:
        super().__init__()
        self._heading, self._verb, self._deliver = title, verb, deliver
        self._field = OrderedTextArea(compact=True, highlight_cursor_line=False)
        self._advice = StableLabel(_ADVICE, id="advice")
        self._sending = False
        self.about = StableLabel(id="about")
        self.about.display = False

    def compose(self) -> ComposeResult:
        with VerticalGroup(classes="dialog") as dialog:
            dialog.border_title = Content(one_line(self._heading))
            yield self.about
            yield self._field
            yield self._advice
            yield KeyBar(
                Hint("{note.send}", self._verb, "send"),
                Hint("{note.discard}", "Discard", "dismiss"),
            )
            yield from self.more_keys()

    def more_keys(self) -> ComposeResult:
        """Yield the rows of keys that send the note in other ways."""
        yield from ()

    @property
    def _note(self) -> str:
        return self._field.text.strip()

    def on_text_area_changed(self) -> None:
        if (excess := len(self._note) - NOTE_LIMIT) > 0:
            self._refuse(f"Too long by {excess:,}. A note has at most {NOTE_LIMIT:,} characters.")
        else:
            self._advice.update(_ADVICE)

    def action_send(self) -> None:
        self.submit(self._deliver)

    def submit(self, deliver: Delivery) -> None:
        """Deliver the note and close, unless it is blank, too long or refused."""
        # Queued behind earlier keys, which the text area may not have handled yet.
        self._field.call_later(lambda: self.run_worker(self._submit(deliver, self._note)))

    async def _submit(self, deliver: Delivery, note: str) -> None:
        if not note:
            self._refuse("Write the note first.")
        elif len(note) > NOTE_LIMIT:
            self.app.bell()  # the advice already says by how much
        elif not self._sending:
            self._sending = True
            try:
                await deliver(note)
            except OrderRefused as refusal:
                self._sending = False
                self._refuse(str(refusal))
            else:
                if self.is_active:
                    self.dismiss()

    def _refuse(self, why: str) -> None:
        self._advice.update(Content.styled(f"✕ {one_line(why)}", "$text-error"))
