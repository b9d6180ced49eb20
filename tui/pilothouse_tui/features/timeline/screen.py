"""Steps through the timeline, with each row's picture and details beside the list."""

import os
import re
import time
from dataclasses import replace
from typing import Literal

from textual import on
from textual.app import ComposeResult
from textual.containers import Container
from textual.content import Content

from pilothouse.protocol.client.console_connection import OrderRefused
from pilothouse.protocol.orders import DeletePictures, Export, ListPastSessions
from pilothouse.protocol.timeline import Entry
from pilothouse_tui.features.close_up import CLOSE_UP
from pilothouse_tui.features.close_up.screen import CloseUpScreen
from pilothouse_tui.features.timeline.details import detail_lines
from pilothouse_tui.features.timeline.picture_pane import PicturePane, why_no_picture
from pilothouse_tui.features.timeline.row_text import claim, joined, project_of
from pilothouse_tui.features.timeline.session_picker import SessionPicker
from pilothouse_tui.features.timeline.step_list import TimelineList
from pilothouse_tui.features.timeline.viewers import open_moment, open_picture
from pilothouse_tui.features.timeline.window import RowScope
from pilothouse_tui.keymap.shared_bindings import (
    HELP,
    LIST_BACK,
    NEXT_REQUEST,
    PIXELS,
    QUIT,
    command,
)
from pilothouse_tui.liveview import LiveView
from pilothouse_tui.shell.hub_client import HubClient
from pilothouse_tui.shell.opener import Opener
from pilothouse_tui.shell.status_text import MUTED, format_count, short_path
from pilothouse_tui.widgets.confirm import ConfirmScreen
from pilothouse_tui.widgets.detail import DetailScreen
from pilothouse_tui.widgets.document import DocumentView
from pilothouse_tui.widgets.footer import Footer
from pilothouse_tui.widgets.label import set_border_title
from pilothouse_tui.widgets.list_screen import ListScreen
from pilothouse_tui.widgets.prompt import PromptScreen
from pilothouse_tui.widgets.row_list import RowList
from pilothouse_tui.widgets.top_bar import TopBar

_WIDE_COLUMNS = 170
_EXPORT_ADVICE = "Name a .html file to read in a browser, or a .json file for a program."


class TimelineScreen(ListScreen):
    """Opens at the latest row of all sessions, or at the row `at` among those of its session."""

    help_topic = "Timeline"
    # A class on the screen would have Textual restyle all of it once more as it opens.
    HORIZONTAL_BREAKPOINTS = []
    OPERATOR_KEYS = ["timeline.export", "timeline.delete-pictures"]
    BINDINGS = [
        LIST_BACK,
        NEXT_REQUEST,
        command("s", "pick", "Session", "Choose a session", id="timeline.session", show=True),
        *(
            command("c", f"changes({only})", label, tooltip, id=id, show=True)
            for only, label, tooltip, id in (
                (True, "Changes", "Show only the rows with a change", "timeline.changes"),
                (False, "All rows", "Show the other rows again", "timeline.all-rows"),
            )
        ),
        command("slash", "filter", "Search", id="list.filter", show=True),
        command("enter", "detail", "Details", id="history.detail", show=True),
        command("e", "export", "Export", "Write it to a file", id="timeline.export", show=True),
        command("v", "enlarge", "Large", "Enlarge the picture", id="timeline.large", show=True),
        command("o", "picture", "Picture", "Open the real picture", id="timeline.open", show=True),
        command(
            "r", "moment", "Video", "Open this moment's recording", id="timeline.video", show=True
        ),
        command(
            "X",
            "delete_pictures",
            "Delete pictures",
            "Delete all pictures of this session",
            id="timeline.delete-pictures",
            show=True,
        ),
        CLOSE_UP.binding("close_up"),
        command("left", "to_picture(-1)", "Previous picture", id="timeline.previous-picture"),
        command("right", "to_picture(1)", "Next picture", id="timeline.next-picture"),
        command("home", "to_end('first')", "First row", id="list.first"),
        command("end", "to_end('last')", "Last row", id="list.last"),
        command("plus,equals_sign", "zoom(True)", "Zoom in", id="view.in"),
        command("minus", "zoom(False)", "Zoom out", id="view.out"),
        command("shift+left", "pan(-1, 0)", "Pan left", id="timeline.pan-left"),
        command("shift+right", "pan(1, 0)", "Pan right", id="timeline.pan-right"),
        command("shift+up", "pan(0, -1)", "Pan up", id="timeline.pan-up"),
        command("shift+down", "pan(0, 1)", "Pan down", id="timeline.pan-down"),
        command("f1", "app.help", "Help", id="history.help"),
        PIXELS,
        HELP,
        QUIT,
    ]

    def __init__(self, hub: HubClient, opener: Opener, at: Entry | None = None) -> None:
        super().__init__()
        self._hub, self._opener = hub, opener
        self.steps = TimelineList(hub, RowScope(at.session or None if at else None), at or "last")
        self._picture = PicturePane(hub)
        self._details = DocumentView()
        self._details.border_title = "Details"
        self._panes = Container(id="panes")
        self._shown: Entry | None = None

    def compose(self) -> ComposeResult:
        yield TopBar(self._hub, "Timeline")
        self.on_resize()
        with self._panes:
            for pane in (self.steps, self._picture, self._details):
                yield pane.add_class("pane")
        yield Footer(self._hub)

    def on_resize(self) -> None:
        self._panes.set_class(self.app.size.width >= _WIDE_COLUMNS, "-wide")

    @property
    def _session(self) -> str | None:
        """The session on display, or else that of the current row."""
        entry = self.steps.current
        return self.steps.scope.session or (entry.session if entry else None) or None

    @on(RowList.Moved)
    def _show_current(self) -> None:
        before, entry = self._shown, self.steps.current
        if entry is before:
            return
        self._shown = entry
        missing = why_no_picture(entry) if entry and not entry.picture else ""
        self._panes.set_class(bool(missing), "-no-picture")
        set_border_title(self._details, subtitle=Content.styled(missing, MUTED))
        self._picture.show(entry)
        self._details.show(detail_lines(entry) if entry else [])
        if not (entry and before and entry.id == before.id):
            self._details.scroll_home(animate=False, immediate=True)
        purpose = Content()
        if entry:
            project = Content.styled(project_of(entry.folder), MUTED)
            purpose = joined(project, claim("goal", entry.goal))
        set_border_title(self.steps, subtitle=purpose)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "changes":
            return parameters != (self.steps.scope.changes_only,)
        return not (action == "to_end" and self.focused is self._details)

    def action_changes(self, only: bool) -> None:
        self.steps.show_scope(replace(self.steps.scope, changes_only=only))
        self.refresh_bindings()

    def action_to_end(self, end: Literal["first", "last"]) -> None:
        self.steps.go_to_end(end)

    def action_to_picture(self, direction: int) -> None:
        self.steps.go_to_picture(direction)

    def action_zoom(self, closer: bool) -> None:
        self._picture.zoom(closer)

    def action_pan(self, across: int, down: int) -> None:
        self._picture.pan(across, down)

    async def action_close_up(self) -> None:
        if page := self._picture.query_one(LiveView).page:
            await self.app.push_screen(CloseUpScreen(self._hub, page))
        else:
            self.notify("This row shows no picture.", severity="warning")

    def action_enlarge(self) -> None:
        self.set_focus(self.steps)
        self._panes.toggle_class("-large")

    @on(RowList.Chosen)
    async def action_detail(self) -> None:
        if entry := self.steps.current:
            await self.app.push_screen(
                DetailScreen(f"Row {entry.id}", detail_lines(entry, in_full=True))
            )

    async def action_pick(self) -> None:
        def show(session: str | None) -> None:
            entry = self.steps.current
            is_in_it = entry and session in (None, entry.session)
            scope = replace(self.steps.scope, session=session)
            self.steps.show_scope(scope, None if is_in_it else "last")

        if reply := await self._hub.ask(ListPastSessions()):
            picker = SessionPicker(self._hub, reply.past_sessions, self._session, show)
            await self.app.push_screen(picker)

    def action_picture(self) -> None:
        if entry := self.steps.current:
            self.run_worker(open_picture(self.app, self._hub, self._opener, entry))

    def action_moment(self) -> None:
        if entry := self.steps.current:
            self.run_worker(open_moment(self.app, self._hub, self._opener, entry))

    async def action_export(self) -> None:
        session = self.steps.scope.session
        name = re.sub(r"\W+", "-", f"timeline-{session or ''}")[:50].strip("-")
        path = f"./{name}-{time.strftime('%Y%m%d-%H%M%S')}.html"
        await self._ask_for_path(session, path, _EXPORT_ADVICE)

    async def _ask_for_path(self, session: str | None, path: str, advice: str) -> None:
        def export(typed: str | None) -> None:
            if typed:  # in the app's worker, so that it reports even after this screen has closed
                self.app.run_worker(self._export(session, typed))

        title = f"Export session {session}" if session else "Export all sessions"
        await self.app.push_screen(PromptScreen(title, advice, "Export", value=path), export)

    async def _export(self, session: str | None, typed: str) -> None:
        """Write the file, and ask for another path if the hub refuses this one."""
        app = self.app
        try:
            path = os.path.abspath(os.path.expanduser(typed))  # the hub's working folder differs
            reply = await self._hub.send(Export(path=path, session=session))
        except (OrderRefused, OSError, ValueError) as refusal:
            if self.is_active:
                await self._ask_for_path(session, typed, f"✕ {refusal}")
            else:
                app.notify(str(refusal), title="Not exported", severity="error")
        else:
            title = f"Exported {format_count(reply.count or 0, 'row')} to"
            app.notify(short_path(path), title=title, timeout=15)

    async def action_delete_pictures(self) -> None:
        if not (session := self._session):
            self.notify("Select a row of a session first.", severity="warning")
            return

        def delete(sure: bool | None) -> None:
            if sure:
                self.run_worker(self._delete_pictures(session))

        consequence = f"All pictures of session {session} are deleted for good. Its rows stay."
        await self.app.push_screen(
            ConfirmScreen("Delete this session's pictures?", consequence, "Delete them"), delete
        )

    async def _delete_pictures(self, session: str) -> None:
        if reply := await self._hub.ask(DeletePictures(session=session)):
            self.notify(f"Deleted {format_count(reply.count or 0, 'picture')} of {session}.")
            self._picture.fetch()
