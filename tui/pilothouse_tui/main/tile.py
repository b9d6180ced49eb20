"""One session on the wall: its page, inside a border that says who and what."""

from textual import events
from textual.content import Content
from textual.geometry import Offset
from textual.strip import Strip
from textual.visual import Visual

from pilothouse.protocol.live_view import PageView
from pilothouse.protocol.state import WATCHED_PREFIX, SessionInfo
from pilothouse_tui.liveview import LiveView
from pilothouse_tui.liveview.pane import absence, shown_tab
from pilothouse_tui.shell.hub_client import Hub
from pilothouse_tui.shell.status_text import FAINT, MUTED, one_line, rec_mark, state_mark, tab_title
from pilothouse_tui.widgets.label import entitle


class Tile(LiveView, can_focus=False):
    def __init__(self) -> None:
        super().__init__()
        self._has_page = False
        self._absence = ""

    def describe(self, hub: Hub, session: SessionInfo, selected: bool) -> None:
        tab = shown_tab(session)
        self._has_page = tab is not None
        if (words := absence(session, tab)) != self._absence:
            self._absence = words
            self.show(self._view)
            self.refresh()

        request = next((each for each in hub.requests if each.session == session.name), None)
        self.set_class(selected, "-selected")
        self.set_class(request is not None, "-waiting")
        name = one_line(session.name.removeprefix(WATCHED_PREFIX))
        facts = [Content.styled(one_line(session.agent), "$text-secondary")]
        if recordings := hub.capturing(session.name):
            facts.append(rec_mark(recordings).label)
        if not session.gated:
            facts.append(Content.styled("not gated", "$text-warning"))
        if request or (tab and tab.dialog):
            asks = one_line(request.title) if request else "A dialog is open"
            facts.append(Content.styled(asks, "$text-warning"))
        elif doing := one_line(session.running or "") or (tab and tab_title(tab)):
            facts.append(Content.styled(doing, MUTED))
        title = state_mark(session, hub.console).label + Content.styled(f" {name}", "bold")
        entitle(self, title, Content.styled(" · ", FAINT).join(facts))

    def show(self, view: PageView | None) -> None:
        was_blank = self._scene is None
        super().show(view if self._has_page else None)
        if was_blank != (self._scene is None):
            self.refresh()

    def render_line(self, y: int) -> Strip:
        if self._scene or y != self.size.height // 2:
            return super().render_line(y)
        width = self.size.width
        words = Content.styled(self._absence, FAINT).center(width, ellipsis=True)
        return Visual.to_strips(self, words, width, 1, self.visual_style, pad=True)[0]

    def _compose_scene(self) -> None:
        self._scene = None  # so that it shows the top of the page, or the focus, at any size
        super()._compose_scene()

    def _wheel(self, event: events.MouseEvent, way: Offset) -> None:
        """The wheel scrolls the wall."""
