"""Connects a live view to the hub's frames."""

from dataclasses import dataclass

from textual import events
from textual.app import ComposeResult
from textual.containers import Container
from textual.content import Content
from textual.geometry import Region
from textual.message import Message
from textual.reactive import var

from pilothouse.protocol.events import Frame
from pilothouse.protocol.live_view import PageView
from pilothouse.protocol.orders import NextFrame, Watch
from pilothouse.protocol.state import CommitInfo, SessionInfo, TabInfo
from pilothouse_tui.keymap.key_labels import key_for
from pilothouse_tui.liveview import LiveView
from pilothouse_tui.liveview.dialog_box import DialogBox
from pilothouse_tui.liveview.large_pictures import large_pictures
from pilothouse_tui.liveview.mark import is_in_view
from pilothouse_tui.shell.hub_client import HubClient
from pilothouse_tui.shell.status_text import one_line, tab_title
from pilothouse_tui.widgets.label import StableLabel, set_border_title


class LivePane(Container):
    """Shows one tab, with its dialog. It asks for frames only while its screen is active.

    With `steering`, the view takes the focus and turns input into gestures.
    """

    has_pictures = var(False)  # any that are worth a close-up

    @dataclass
    class PictureClicked(Message):
        """The operator, who is not steering, clicked on the picture in this region of the page."""

        session: str
        tab: str | None
        region: Region

    def __init__(self, hub: HubClient, *, steering: bool = False) -> None:
        super().__init__()
        self._hub = hub
        self._steering = steering
        self._target: tuple[str, str | None] | None = None
        self._watching: Watch | None = None
        self._page: PageView | None = None  # the latest frame
        self._commit: CommitInfo | None = None
        self._address = ""
        self.view = LiveView()
        self.view.steering = self.view.can_focus = steering
        self.dialog_box = DialogBox(answerable=steering)

    def compose(self) -> ComposeResult:
        yield self.view
        yield StableLabel(id="placeholder")
        yield self.dialog_box

    def on_mount(self) -> None:
        self._hub.frame_received.subscribe(self, self._show_frame)
        self.app.screen_change_signal.subscribe(self, lambda _: self._update_watch())

    def on_unmount(self) -> None:
        self._hub.unwatch(self)

    def follow(
        self,
        session: SessionInfo | None,
        tab_id: str | None = None,
        commit: CommitInfo | None = None,
    ) -> TabInfo | None:
        """Show a tab, by default whichever is active, and return it.

        The control of `commit`, which must be this session's, is marked if it is in that tab.
        """
        tab = shown_tab(session, tab_id)
        target = (session.name, tab_id) if session and tab else None
        if target != self._target:
            self._target, self._page = target, None
            self.view.show(None)
            self.has_pictures = False
        in_this_tab = commit and tab and tab is shown_tab(session, commit.tab)
        self._commit = commit if in_this_tab else None
        self.view.mark = self._commit.box if self._commit else None
        self._update_watch()
        self.dialog_box.show(tab.dialog if tab else None)
        placeholder = self.query_one("#placeholder", StableLabel)
        placeholder.update(Content(placeholder_text(session, tab)))
        placeholder.display = self._page is None
        if not self._steering:
            label = "Watched, not gated · " if session and not session.gated else ""
            title = tab_title(tab) if tab else "Live view"
            self._address = one_line(tab.url) if tab else ""
            set_border_title(self, Content.assemble((label, "$text-warning"), title))
            self._show_subtitle()
        return tab

    def _show_subtitle(self) -> None:
        """Show the address, or else why a commit's page or control cannot be made out."""
        page, commit, note = self._page, self._commit, ""
        if page and page.is_blurred:
            note = "Blurred while the page waits: it may show a password"
        elif page and commit and commit.held and not (page.layer.passages or self.view.painter):
            note = "Picture only, while the page waits"
        elif page and commit and commit.box and not is_in_view(commit.box, page.width, page.height):
            note = "The control is scrolled out of view"
        subtitle = Content.styled(note, "$text-warning") if note else Content(self._address)
        level = Content.styled(self.view.zoom_level, "bold")
        key = key_for(self.app, "session.close-up") if self.has_pictures and not note else ""
        hint = Content.assemble((key, "bold $text-primary"), " Close-up") if key else Content()
        set_border_title(self, subtitle=Content(" · ").join(filter(None, (level, hint, subtitle))))

    def zoom(self, closer: bool) -> None:
        if closer:
            self.view.zoom_in()
        else:
            self.view.zoom_out()

    def pan(self, across: int, down: int) -> None:
        """Move a zoomed view by quarters of its size."""
        self.view.pan(across * (self.size.width // 4), down * (self.size.height // 4))

    def _update_watch(self) -> None:
        wanted = None
        if self._target and self.is_attached and self.screen.is_active:
            session, tab = self._target
            pixels = self.view.wanted_pixels
            # A pane that is hidden, or not yet laid out, has no size to ask for.
            if self.view.size.area or not pixels:
                wanted = Watch(session=session, tab=tab, pixels=pixels)
        if wanted != self._watching:
            self._watching = wanted
            if wanted:
                self._hub.watch(self, wanted)
            else:
                self._hub.unwatch(self)

    def _show_frame(self, frame: Frame) -> None:
        if self._watching and self._target in ((frame.session, None), (frame.session, frame.tab)):
            self._page = frame.view
            self.query_one("#placeholder").display = False
            self.view.show(frame.view)
            self.has_pictures = bool(large_pictures(frame.view))
            self._show_subtitle()

    def on_click(self, event: events.Click) -> None:
        point = self.view.point_at(event) if event.widget is self.view else None
        if point and self._page and self._target and event.chain == 1 and not self._steering:
            x, y = map(int, point)
            if under := [each for each in large_pictures(self._page) if each.contains(x, y)]:
                smallest = min(under, key=lambda each: each.area)
                self.post_message(self.PictureClicked(*self._target, smallest))

    def on_live_view_rescaled(self) -> None:
        self._update_watch()
        self._show_subtitle()

    def on_live_view_painted(self) -> None:
        if self._watching and self._hub.connected:
            self._hub.post(NextFrame())


def shown_tab(session: SessionInfo | None, id: str | None = None) -> TabInfo | None:
    """Return the tab with this id, or else the active tab if no id is given."""
    tabs = session.tabs if session and session.state != "lost" else []
    return next((tab for tab in tabs if (tab.id == id if id else tab.active)), None)


def commit_tab(session: SessionInfo | None, commit: CommitInfo | None) -> str | None:
    """Return the id of a commit's tab, or None for the active tab, also if its own has closed."""
    tab = shown_tab(session, commit.tab) if commit else None
    return tab.id if tab and not tab.active else None


def placeholder_text(session: SessionInfo | None, tab: TabInfo | None) -> str:
    """Return the text to show while there is no frame."""
    if session is None:
        return "No session."
    if session.state == "lost":
        return "This session has lost its browser."
    return "Waiting for a picture…" if tab else one_line(session.unseen or "No page is open.")
