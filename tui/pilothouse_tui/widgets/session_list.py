"""The sessions, each with its agent, state and tabs."""

from textual.binding import Binding
from textual.content import Content

from pilothouse.wire.state import SessionInfo, TabInfo
from pilothouse_tui.hub import Hub
from pilothouse_tui.widgets.row_list import RowList
from pilothouse_tui.wording import FAINT, MUTED, one_line, spread, state_mark, tab_title


class SessionList(RowList[SessionInfo]):
    BORDER_TITLE = "Sessions"
    BINDINGS = [
        Binding("left", "turn(-1)", show=False, priority=True, id="sessions.previous-tab"),
        Binding("right", "turn(1)", show=False, priority=True, id="sessions.next-tab"),
    ]

    def __init__(self, hub: Hub) -> None:
        super().__init__()
        self._hub = hub
        self._picked: tuple[str, str] | None = None

    @property
    def picked_tab(self) -> str | None:
        """The tab that the operator chose to look at. None follows the agent."""
        session = self.current
        tabs = session.tabs if session else []
        return next((t.id for t in tabs if session and (session.name, t.id) == self._picked), None)

    def action_turn(self, by: int) -> None:
        if (session := self.current) and session.tabs:
            index = next((i for i, tab in enumerate(session.tabs) if self._is_watched(tab)), 0)
            tab = session.tabs[(index + by) % len(session.tabs)]
            self._picked = None if tab.active else (session.name, tab.id)
            self.action_move(0)

    def identify(self, item: SessionInfo) -> str:
        return item.name

    def height_of(self, item: SessionInfo) -> int:
        return 2 + len(item.tabs)

    def draw(self, item: SessionInfo, width: int) -> list[Content]:
        state = state_mark(item, self._hub.console).label
        doing = f" · {one_line(item.running)}" if item.running else ""
        rows = [
            spread(Content.styled(one_line(item.name), "bold"), state, width),
            Content.assemble((one_line(item.agent), "$text-secondary"), (doing, FAINT)),
        ]
        for tab in item.tabs:
            watched = item is self.current and self._is_watched(tab)
            rows.append(
                Content.assemble(
                    ("▸ " if tab.active else "· ", MUTED),
                    ("dialog " if tab.dialog else "", "$text-warning"),
                    (f"{one_line(tab.label)}: " if tab.label else "", MUTED),
                    (tab_title(tab), "" if watched else MUTED),
                )
            )
        return [row.truncate(width, ellipsis=True) for row in rows]

    def _is_watched(self, tab: TabInfo) -> bool:
        return tab.id == self.picked_tab if self.picked_tab else tab.active
