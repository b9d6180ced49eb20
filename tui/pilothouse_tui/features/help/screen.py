"""Help for each pane. It opens on the one that has the focus."""

from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.widgets import Static

from pilothouse_tui.features.help.topics import TOPICS
from pilothouse_tui.keymap.key_labels import spell
from pilothouse_tui.keymap.shared_bindings import BACK, QUIT, command
from pilothouse_tui.shell.status_text import MUTED
from pilothouse_tui.widgets.key_bar import Hint, hint_line
from pilothouse_tui.widgets.popup import Popup
from pilothouse_tui.widgets.row_list import RowList


class TopicList(RowList[str]):
    def draw(self, item: str, width: int) -> list[Content]:
        return [Content.styled(item, "bold" if item == self.current else MUTED)]


class HelpScreen(Popup):
    AUTO_FOCUS = "TopicList"
    BINDINGS = [BACK, QUIT, command("question_mark,f1", "dismiss", "Back", id="help.back")]

    def __init__(self) -> None:
        super().__init__()
        self._first = getattr(self.app.screen, "help_topic", "The console")
        self._topics = TopicList()
        self._text = Static()

    def compose(self) -> ComposeResult:
        with Horizontal(classes="dialog") as dialog:
            dialog.border_title = "Help"
            keys = [
                Hint("{list.up}{list.down}", "Topic", "turn"),
                Hint("{screen.back}", "Close", "dismiss"),
            ]
            dialog.border_subtitle = hint_line(self, keys)
            yield self._topics
            yield VerticalScroll(self._text)

    def on_mount(self) -> None:
        self._topics.show(list(TOPICS))
        self._topics.select(self._first)
        self._show_topic()

    def action_turn(self) -> None:
        self._topics.action_jump(self._topics.cursor + 1)

    @on(RowList.Moved)
    def _show_topic(self) -> None:
        about, keys = TOPICS[self._topics.current or self._first]
        rows = [(spell(self.app, key), spell(self.app, meaning)) for key, meaning in keys.items()]
        rows = [(key, meaning) for key, meaning in rows if key]  # an observer lacks some
        width = max((len(key) for key, _ in rows), default=0) + 2
        lines = (Content.assemble((key.ljust(width), "bold $text-primary"), to) for key, to in rows)
        self._text.update(Content("\n").join([Content(about), Content(), *lines]))
