"""The whole of something that a list shows one line of."""

from textual.app import ComposeResult
from textual.content import Content

from pilothouse.protocol.state import Entry
from pilothouse_tui.keymap.shared_bindings import BACK, QUIT, command
from pilothouse_tui.shell.status_text import moment, outcome_mark
from pilothouse_tui.widgets.document import Document
from pilothouse_tui.widgets.key_bar import Hint, hint_line
from pilothouse_tui.widgets.lines import Line, text_lines
from pilothouse_tui.widgets.popup import Popup


class DetailScreen(Popup):
    BINDINGS = [BACK, QUIT, command("enter", "dismiss", "Back", id="detail.back")]

    def __init__(self, title: str, lines: list[Line]) -> None:
        super().__init__()
        self._document = Document(lines)
        self._document.border_title = Content(title)

    def compose(self) -> ComposeResult:
        close = Hint("{screen.back}", "Close", "dismiss")
        self._document.border_subtitle = hint_line(self, [close])
        yield self._document.add_class("dialog")


def describe(title: str, **facts: str | None) -> DetailScreen:
    lines = [line for label, text in facts.items() if text for line in text_lines(text, "", label)]
    return DetailScreen(title, lines)


def describe_entry(entry: Entry) -> DetailScreen:
    mark = outcome_mark(entry.outcome)
    return describe(
        f"{entry.kind.capitalize()} {entry.id}",
        when=moment(entry.at),
        took=None if entry.ended_at is None else f"{entry.ended_at - entry.at:.2f} s",
        agent=entry.agent,
        session=entry.session,
        under=f"entry {entry.parent}" if entry.parent else None,
        outcome=f"{mark.glyph} {mark.word}",
        by=entry.by,
        what=entry.summary,
        detail=entry.detail,
    )
