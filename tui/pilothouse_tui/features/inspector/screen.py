"""Shows a session's last snapshot, its page's logs and network requests, and its files."""

import asyncio
import re
from pathlib import Path

from textual import on
from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import ContentSwitcher

from pilothouse.protocol.client.console_connection import OrderRefused
from pilothouse.protocol.orders import Inspect
from pilothouse.protocol.request_words import LINE_BREAK
from pilothouse.protocol.state import ArtifactLine, ConsoleLine, Inspection, NetworkLine
from pilothouse_tui.keymap.shared_bindings import (
    FILTER,
    HELP,
    LIST_BACK,
    NEXT_REQUEST,
    QUIT,
    command,
)
from pilothouse_tui.shell.hub_client import HubClient
from pilothouse_tui.shell.opener import Opener
from pilothouse_tui.shell.status_text import (
    FAINT,
    MUTED,
    column,
    format_datetime,
    format_size,
    format_time,
    justify,
    one_line,
)
from pilothouse_tui.widgets.detail import describe
from pilothouse_tui.widgets.document import DocumentView
from pilothouse_tui.widgets.footer import Footer
from pilothouse_tui.widgets.key_bar import Hint, KeyBar
from pilothouse_tui.widgets.lines import StyledLine, mark_invisible, text_lines
from pilothouse_tui.widgets.list_screen import ListScreen
from pilothouse_tui.widgets.row_list import RowList
from pilothouse_tui.widgets.rows import Rows
from pilothouse_tui.widgets.top_bar import TopBar

_ACCENTS = (
    (re.compile(r"^\s*- ([\w/]+)"), "$text-primary"),
    (re.compile(r"\b(ref=e\d+)"), "$text-warning"),
)
_LEVEL_STYLES = {"error": "$text-error", "warning": "$text-warning"}
_PARTS = ("Snapshot", "Console", "Errors", "Network", "Artifacts")
_REFRESH_SECONDS = 1


def snapshot_lines(snapshot: str) -> list[StyledLine]:
    """Split a snapshot into lines, with the roles and refs highlighted."""
    if not snapshot:
        return text_lines("The agent has taken no snapshot yet.", FAINT)
    lines = []
    for text in LINE_BREAK.split(snapshot):
        styles = [""] * len(text)
        for pattern, style in _ACCENTS:
            for match in pattern.finditer(text):
                styles[match.start(1) : match.end(1)] = [style] * len(match[1])
        lines.append(StyledLine(*mark_invisible(text, styles), prose=True))
    return lines


class MessageList(RowList[ConsoleLine]):
    """Draws a page's console messages or errors."""

    FOLLOWS_TAIL = True

    def draw(self, item: ConsoleLine, width: int) -> list[Content]:
        level = column(item.level, 9, _LEVEL_STYLES.get(item.level, MUTED))
        return [Content.assemble((f"{format_time(item.at)} ", FAINT), level, one_line(item.text))]


class NetworkList(RowList[NetworkLine]):
    """Draws a page's network requests."""

    FOLLOWS_TAIL = True

    def draw(self, item: NetworkLine, width: int) -> list[Content]:
        failed = item.failure or (item.status or 0) >= 400
        status = str(item.status or ("failed" if failed else "…"))
        left = Content.assemble(
            (f"{format_time(item.at)} ", FAINT),
            column(status, 7, "$text-error" if failed else "$text-success"),
            column(item.method, 8, MUTED),
            one_line(item.url),
        )
        return [justify(left, Content.styled(one_line(item.resource_type), FAINT), width)]


class ArtifactList(RowList[ArtifactLine]):
    """Draws the files that a session has saved."""

    FOLLOWS_TAIL = True

    def draw(self, item: ArtifactLine, width: int) -> list[Content]:
        folder, _, name = item.path.rpartition("/")
        left = Content.assemble(
            (f"{format_time(item.at)} ", FAINT),
            column(item.kind, 12, MUTED),
            one_line(name),
            (f"  {one_line(folder)}", FAINT),
        )
        if item.size is None:
            return [justify(left, Content.styled("✕ gone", "$text-error"), width)]
        return [justify(left, Content.styled(format_size(item.size), MUTED), width)]


class InspectorScreen(ListScreen):
    """Shows one of five parts at a time, and fetches them from the hub every second."""

    AUTO_FOCUS = ""
    help_topic = "Inspector"
    BINDINGS = [
        LIST_BACK,
        NEXT_REQUEST,
        command("right,tab", "cycle_part(1)", "Next", id="inspector.next", show=True),
        command("left,shift+tab", "cycle_part(-1)", "Previous", id="inspector.previous"),
        command(
            "enter,o",
            "open",
            "Open",
            "Show this row in full, or open its file",
            id="inspector.open",
            show=True,
        ),
        *(
            command(str(index + 1), f"part({index})", name, id=f"inspector.{name.lower()}")
            for index, name in enumerate(_PARTS)
        ),
        FILTER,
        HELP,
        QUIT,
    ]

    def __init__(self, hub: HubClient, opener: Opener, session: str) -> None:
        super().__init__()
        self._hub, self._opener, self._session = hub, opener, session
        self._part = 0
        self._inspection: Inspection | None = None
        self._snapshot = DocumentView(id="snapshot")
        self._messages = MessageList("The page has logged nothing.", id="console")
        self._errors = MessageList("The page has thrown no errors.", id="errors")
        self._network = NetworkList("The page has made no requests.", id="network")
        self._artifacts = ArtifactList("The session has saved no files.", id="artifacts")
        self._lists = (self._messages, self._errors, self._network, self._artifacts)

    def compose(self) -> ComposeResult:
        yield TopBar(self._hub, f"Inspect {self._session}")
        yield KeyBar(id="parts")
        yield ContentSwitcher(self._snapshot, *self._lists, initial="snapshot", classes="pane")
        yield Footer(self._hub)

    @property
    def filtered(self) -> Rows:
        return (self._snapshot, *self._lists)[self._part]

    def on_mount(self) -> None:
        self.action_part(0)
        self.run_worker(self._poll())

    async def _poll(self) -> None:
        pane = self.query_one(ContentSwitcher)
        while True:
            try:
                reply = await self._hub.send(Inspect(session=self._session))
            except OrderRefused as refusal:
                pane.border_subtitle = Content.styled(one_line(str(refusal)), "$text-error")
            else:
                pane.border_subtitle = None
                if reply.inspection and reply.inspection != self._inspection:
                    self._show(reply.inspection)
            await asyncio.sleep(_REFRESH_SECONDS)

    def _show(self, inspection: Inspection) -> None:
        if self._inspection is None or inspection.snapshot != self._inspection.snapshot:
            self._snapshot.show(snapshot_lines(inspection.snapshot))
        self._inspection = inspection
        self._messages.show(inspection.console)
        self._errors.show(inspection.errors)
        self._network.show(inspection.requests)
        self._artifacts.show(inspection.artifacts)
        self.refresh_bindings()
        self._show_parts()

    def _show_parts(self) -> None:
        sizes = ["", *(f" ({len(rows.items)})" if rows.items else "" for rows in self._lists)]
        self.query_one("#parts", KeyBar).show(
            [
                Hint(
                    f"{{inspector.{name.lower()}}}",
                    name + size,
                    f"part({index})",
                    self._key_style(index),
                )
                for index, (name, size) in enumerate(zip(_PARTS, sizes, strict=True))
            ]
        )

    def _key_style(self, index: int) -> str:
        return "reverse $text-primary" if index == self._part else FAINT

    def action_part(self, index: int) -> None:
        self._part = index
        pane = self.query_one(ContentSwitcher)
        pane.current, pane.border_title = _PARTS[index].lower(), _PARTS[index]
        self.set_focus(pane.children[index])
        self._show_parts()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "open" or bool(self._part and self._lists[self._part - 1].current)

    def action_cycle_part(self, by: int) -> None:
        self.action_part((self._part + by) % len(_PARTS))

    @on(RowList.Chosen)
    async def action_open(self) -> None:
        match self._lists[self._part - 1].current if self._part else None:
            case ArtifactLine(path=path):
                self.app.run_worker(self._opener.open_file(Path(path)))
            case ConsoleLine() as line:
                detail = describe(
                    "Message", when=format_datetime(line.at), level=line.level, text=line.text
                )
                await self.app.push_screen(detail)
            case NetworkLine() as line:
                detail = describe(
                    "Request",
                    when=format_datetime(line.at),
                    method=line.method,
                    url=line.url,
                    type=line.resource_type,
                    status=str(line.status or ""),
                    failure=line.failure,
                )
                await self.app.push_screen(detail)
