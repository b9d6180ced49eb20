"""Shows a row's picture with its control marked, or says why there is none."""

from textual.app import ComposeResult
from textual.containers import Container
from textual.content import Content

from pilothouse.protocol.client.console_connection import OrderRefused
from pilothouse.protocol.live_view import PageView
from pilothouse.protocol.orders import GetPicture
from pilothouse.protocol.timeline import Entry, StepPicture
from pilothouse_tui.liveview import LiveView
from pilothouse_tui.shell.hub_client import HubClient
from pilothouse_tui.shell.status_text import one_line
from pilothouse_tui.widgets.label import StableLabel, set_border_title

_DELETED = "The picture has been deleted, by an operator or for its age or the space that it took."


def why_no_picture(entry: Entry) -> str:
    """Explain why a row's picture cannot be shown."""
    if entry.picture:
        return _DELETED
    if entry.no_picture:
        return f"No picture. {one_line(entry.no_picture)}"
    if entry.kind not in ("call", "step"):
        return "Only an agent's steps have pictures."
    if entry.ended_at is None:
        return "No picture yet."
    if not entry.title:
        return "No picture was kept for this row."
    return "No picture: it used no page, the next came too soon, or pictures are off."


class PicturePane(Container):
    """Fetches one picture at a time, and skips the rows that the cursor has passed meanwhile."""

    def __init__(self, hub: HubClient) -> None:
        super().__init__()
        self._hub = hub
        self._entry: Entry | None = None
        self._is_fetching = False
        self._view = LiveView()
        self._view.can_focus = False
        self._note = StableLabel()

    def compose(self) -> ComposeResult:
        yield self._view
        yield self._note

    def show(self, entry: Entry | None) -> None:
        before, self._entry = self._entry, entry
        if not (entry and entry.picture):
            self._draw(None, why_no_picture(entry) if entry else "")
        elif not before or (before.picture, before.box) != (entry.picture, entry.box):
            self.fetch()

    def fetch(self) -> None:
        """Ask the hub for the current row's picture, even if it is on display."""
        if not self._is_fetching:
            self._is_fetching = True
            self.run_worker(self._fetch())

    def zoom(self, closer: bool) -> None:
        if closer:
            self._view.zoom_in()
        else:
            self._view.zoom_out()

    def pan(self, across: int, down: int) -> None:
        """Move the picture by quarters of the pane."""
        self._view.pan(across * (self.size.width // 4), down * (self.size.height // 4))

    def on_live_view_rescaled(self) -> None:
        set_border_title(self, subtitle=Content(self._view.zoom_level))

    async def _fetch(self) -> None:
        while (entry := self._entry) and entry.picture:
            try:
                picture = (await self._hub.send(GetPicture(picture=entry.picture))).picture
                note = "" if picture else _DELETED
            except OrderRefused as refusal:
                picture, note = None, one_line(str(refusal))
            if self._entry and self._entry.picture == entry.picture:
                self._draw(picture, note)
                break
            self._view.show(None)  # what is on display is of a row that lies further back still
        self._is_fetching = False

    def _draw(self, picture: StepPicture | None, note: str) -> None:
        entry, view = self._entry, self._view
        view.show(None)  # or it would stay where it was scrolled to
        if entry and picture:
            view.mark = entry.box
            width, height, layer = picture.width, picture.height, picture.layer
            view.show(PageView(picture=picture.webp, width=width, height=height, layer=layer))
        self._note.update(Content(note))
        self._note.display = bool(note)
        title = one_line(entry.page_title or entry.page_url) if entry else ""
        set_border_title(self, Content(title or "Picture"))
