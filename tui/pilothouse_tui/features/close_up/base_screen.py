"""Lays out a close-up: one picture on all of the screen but its last line."""

from textual import on
from textual.app import ComposeResult
from textual.containers import Container
from textual.content import Content
from textual.geometry import Region
from textual.screen import Screen

from pilothouse.protocol.live_view import PageView
from pilothouse_tui.features.close_up.frames import FullSizeFrames
from pilothouse_tui.features.close_up.pictures import PagePictures
from pilothouse_tui.features.close_up.selection import PictureSelection
from pilothouse_tui.features.close_up.view import CloseUpView
from pilothouse_tui.shell.hub_client import HubClient
from pilothouse_tui.widgets.key_bar import Hint, KeyBar
from pilothouse_tui.widgets.label import StableLabel


class CloseUpBase(Screen[None]):
    """The base of the close-up screens, each of which adds its own keys and hints.

    It shows a live tab or one stored frame, and starts with the picture `at` a place, if any.
    """

    ALLOW_SELECT = False
    help_topic = "Close-up"

    def __init__(
        self, hub: HubClient, source: FullSizeFrames | PageView, at: Region | None = None
    ) -> None:
        super().__init__()
        self.hub = hub
        self.selection = PictureSelection(at)
        self.view = CloseUpView(self.selection)
        self._source = source
        self._no_page = ""  # why there is none
        self._note, self._line = StableLabel(), KeyBar()

    def hints(self) -> list[Hint]:
        """Return what the last line offers, after the picture's number and zoom."""
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        yield Container(self.view, self._note)
        yield self._line

    def on_mount(self) -> None:
        self.hub.changed.subscribe(self, lambda _: self._describe())
        if isinstance(self._source, PageView):
            self._show(PagePictures(self._source), "")
        else:
            self._source.start(self, self._show)

    def on_unmount(self) -> None:
        if isinstance(self._source, FullSizeFrames):
            self._source.stop()

    def _show(self, page: PagePictures | None, why_not: str) -> None:
        self._no_page = why_not
        self.selection.update(page)
        self.view.redraw()

    @on(CloseUpView.Redrawn)
    @on(CloseUpView.Rescaled)
    def _describe(self) -> None:
        note = self._why_nothing_is_shown()
        self._note.update(Content(note))
        self._note.display = bool(note)
        pictures, picture = self.selection.pictures, self.selection.picture
        place = "Close-up"
        if picture:
            kind = "QR code" if picture.code else "Picture"
            zoom = "redrawn" if self.view.code else f"{self.selection.zoom:g}×"
            place = f"{kind} {pictures.index(picture) + 1} of {len(pictures)} · {zoom}"
        self._line.show([Hint("", place, "", "bold"), *self.hints()])

    def _why_nothing_is_shown(self) -> str:
        if self.selection.page is None:
            return self._no_page
        if self.selection.has_gone:
            return "The picture has gone from view."
        if self.selection.picture is None:
            return "No picture, canvas or QR code is in view on this page."
        if room := self.view.missing_room:
            return f"This QR code needs a terminal of {room.width}x{room.height + 1} or more."
        return ""

    @property
    def has_other_pictures(self) -> bool:
        return any(each is not self.selection.picture for each in self.selection.pictures)

    def action_step(self, by: int) -> None:
        self.selection.step(by)
        self.view.redraw()

    def action_zoom(self, closer: bool) -> None:
        self.selection.zoom_by(1 if closer else -1)
        self.view.redraw()

    def action_pan(self, across: int, down: int) -> None:
        self.selection.pan(across / 4, down / 4, self.view.size)
        self.view.redraw()
