"""Lets the operator choose whose timeline to see, among open and closed sessions."""

from collections.abc import Callable

from textual import on
from textual.app import ComposeResult
from textual.content import Content

from pilothouse.protocol.timeline import SessionRecord
from pilothouse_tui.features.timeline.lists import ScreenList, when
from pilothouse_tui.features.timeline.row_text import CHANGE, NAME, claim, joined, project_of
from pilothouse_tui.keymap.shared_bindings import FILTER, HELP, LIST_BACK, QUIT, command
from pilothouse_tui.shell.hub_client import HubClient
from pilothouse_tui.shell.status_text import FAINT, MUTED, format_count, justify, one_line
from pilothouse_tui.widgets.footer import Footer
from pilothouse_tui.widgets.list_screen import ListScreen
from pilothouse_tui.widgets.row_list import RowList
from pilothouse_tui.widgets.top_bar import TopBar

ALL_SESSIONS = "All sessions"


class PastSessionList(ScreenList[SessionRecord | str]):
    """Draws two lines for each session, under a line for all of them."""

    BORDER_TITLE = "Sessions, the latest first"

    def __init__(self, hub: HubClient) -> None:
        super().__init__()
        self._hub = hub

    def identify(self, item: SessionRecord | str) -> str | None:
        return None if isinstance(item, str) else item.name

    def height_of(self, item: SessionRecord | str) -> int:
        return 1 if isinstance(item, str) else 2

    def text_of(self, item: SessionRecord | str) -> str:
        return item if isinstance(item, str) else f"{super().text_of(item)} {item.folder}"

    def draw(self, item: SessionRecord | str, width: int) -> list[Content]:
        if isinstance(item, str):
            return [Content.styled(item, "bold")]
        who = joined(
            Content.styled(one_line(item.name), "bold"),
            Content.styled(one_line(item.agent), NAME),
            Content.styled("open" if self._hub.session(item.name) else "closed", MUTED),
        )
        size = joined(
            Content.styled(
                f"Δ {format_count(item.changes, 'change')}" * bool(item.changes), CHANGE
            ),
            Content.styled(format_count(item.rows, "row"), MUTED),
        )
        purpose = joined(Content(project_of(item.folder)), claim("goal", item.goal)).pad_left(2)
        span = Content.styled(f"{when(item.first_at)[:-3]} to {when(item.last_at)[:-3]}", FAINT)
        return [justify(who, size, width), justify(purpose, span, width)]


class SessionPicker(ListScreen):
    """Lists sessions, and passes the chosen name to `on_chosen`, or None for all of them."""

    help_topic = "Timeline"
    BINDINGS = [
        LIST_BACK,
        command("enter", "choose", "Show its timeline", id="list.choose", show=True),
        FILTER,
        HELP,
        QUIT,
    ]

    def __init__(
        self,
        hub: HubClient,
        sessions: list[SessionRecord],
        selected: str | None,
        on_chosen: Callable[[str | None], None],
    ) -> None:
        super().__init__()
        self._hub, self._sessions, self._selected = hub, sessions, selected
        self._on_chosen = on_chosen
        self._list = PastSessionList(hub)

    def compose(self) -> ComposeResult:
        yield TopBar(self._hub, "Timeline › Sessions")
        yield self._list.add_class("pane")
        yield Footer(self._hub)

    def on_mount(self) -> None:
        self._list.show([ALL_SESSIONS, *self._sessions])
        self._list.select(self._selected)

    @on(RowList.Chosen)
    def action_choose(self) -> None:
        if self.is_active and self._list.current:
            self._on_chosen(self._list.identify(self._list.current))
            self.dismiss()
