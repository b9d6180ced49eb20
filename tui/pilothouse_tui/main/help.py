"""Shows the help: one topic for each pane of the main screen, and those of the features."""

from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.widgets import Static

from pilothouse_tui.features.catalog import FEATURES
from pilothouse_tui.features.feature import FILTER_HELP, HelpTopic
from pilothouse_tui.keymap.key_labels import format_keys
from pilothouse_tui.keymap.shared_bindings import BACK, QUIT, command
from pilothouse_tui.shell.status_text import MUTED
from pilothouse_tui.widgets.dialog import Popup
from pilothouse_tui.widgets.key_bar import Hint, hint_line
from pilothouse_tui.widgets.row_list import RowList

_SESSIONS = HelpTopic(
    "Sessions",
    "Each browser session, with its agent's folder. After “says:” comes the goal that the "
    "agent claims.",
    {
        "{list.up} {list.down} {sessions.previous-tab} {sessions.next-tab}": (
            "Select a session; one of its tabs"
        ),
        "{list.choose}": "Show its request, or else its page",
        "{session.take-helm}": "Take the helm: use its page yourself",
        "{session.note}": "Send its agent a note",
        "{wall.show}": "Show them all as a wall",
        "{list.filter}": "Filter by name, folder, goal or page",
        "{session.watch} {view.screenshot}": "Large view; real screenshot",
        "{view.in} {view.out} {session.close-up}": "Zoom in; out; close-up of a picture",
        "{view.pixels}": "Real pixels, or text",
        "{link.live} {link.view}": "Live link; view-only link",
        "{session.inspect}": "Inspect it",
        "{session.pause} {agent.pause} {agent.pause-all}": "Pause it; its agent; every agent",
        "{session.cancel}": "Cancel its call or task",
        "{session.close}": "Close it",
    },
)
_WALL = HelpTopic(
    "Wall",
    "Every session as a live tile, those that wait for you first. The keys under "
    "Sessions act on the tile with the heavy border.",
    {
        "{wall.left} {list.up} {list.down} {wall.right}": "Select a tile",
        "{list.page-up} {list.page-down}": "Scroll",
        "{list.choose}": "Show its request, or else its page",
        "{session.take-helm}": "Take the helm",
        **FILTER_HELP,
        "{wall.hide}": "Back to the list",
    },
)
_GENERAL = HelpTopic(
    "The console",
    "Click to select, double-click to open. Every key shown on screen can be clicked.",
    {
        "{queue.next}": "Go to the next request that waits",
        "tab": "Next pane",
        "{app.palette}": "Commands, sessions and themes",
        "{app.history} {app.grants}": "Timeline; rules and grants",
        "{app.recordings} {app.tasks} {app.healing}": "Recordings; tasks; healing",
        "{app.phone}": "Paired phones and notices",
        "{screen.back}": "Back",
        "{app.help}": "Help for the pane that has the focus",
        "{app.quit}": "Quit; agents go on",
    },
)
_FIRST = ("Sessions", "Requests", "Wall", "Timeline")  # the main screen's panes


def _topics_by_title() -> dict[str, HelpTopic]:
    of_features = [topic for feature in FEATURES for topic in feature.help]
    topics = {topic.title: topic for topic in (_SESSIONS, _WALL, *of_features, _GENERAL)}
    return {title: topics[title] for title in (*_FIRST, *topics)}


TOPICS = _topics_by_title()


class TopicList(RowList[str]):
    """Draws the titles of the help topics."""

    def draw(self, item: str, width: int) -> list[Content]:
        return [Content.styled(item, "bold" if item == self.current else MUTED)]


class HelpScreen(Popup):
    """Lists the topics beside the selected one. It opens at the last screen's `help_topic`."""

    AUTO_FOCUS = "TopicList"
    BINDINGS = [BACK, QUIT, command("question_mark,f1", "dismiss", "Back", id="help.back")]

    def __init__(self) -> None:
        super().__init__()
        self._first = getattr(self.app.screen, "help_topic", _GENERAL.title)
        self._topics = TopicList()
        self._text = Static()

    def compose(self) -> ComposeResult:
        with Horizontal(classes="dialog") as dialog:
            dialog.border_title = "Help"
            keys = [
                Hint("{list.up}{list.down}", "Topic", "next_topic"),
                Hint("{screen.back}", "Close", "dismiss"),
            ]
            dialog.border_subtitle = hint_line(self, keys)
            yield self._topics
            yield VerticalScroll(self._text)

    def on_mount(self) -> None:
        self._topics.show(list(TOPICS))
        self._topics.select(self._first)
        self._show_topic()

    def action_next_topic(self) -> None:
        self._topics.action_jump(self._topics.cursor + 1)

    @on(RowList.Moved)
    def _show_topic(self) -> None:
        _, about, keys = TOPICS[self._topics.current or self._first]
        rows = [
            (format_keys(self.app, key), format_keys(self.app, meaning))
            for key, meaning in keys.items()
        ]
        rows = [(key, meaning) for key, meaning in rows if key]  # an observer lacks some
        width = max((len(key) for key, _ in rows), default=0) + 2
        lines = (Content.assemble((key.ljust(width), "bold $text-primary"), to) for key, to in rows)
        self._text.update(Content("\n").join([Content(about), Content(), *lines]))
