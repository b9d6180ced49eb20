"""Shows a session's live link in a dialog."""

import asyncio
from typing import Literal

from textual.app import ComposeResult
from textual.containers import VerticalGroup
from textual.content import Content
from textual.widgets import Static

from pilothouse.protocol.client.console_connection import OrderRefused
from pilothouse.protocol.orders import GetLink
from pilothouse_tui.keymap.shared_bindings import BACK, QUIT, command
from pilothouse_tui.shell.hub_client import HubClient
from pilothouse_tui.shell.opener import Opener
from pilothouse_tui.shell.safe_text import safe_text
from pilothouse_tui.shell.status_text import MUTED, one_line
from pilothouse_tui.widgets.dialog import Popup
from pilothouse_tui.widgets.key_bar import Hint, KeyBar

LinkKind = Literal["live", "view"]

_NAMES = {"live": "Live link", "view": "View-only link"}
_PERMISSIONS = {
    "live": "Whoever has it can watch, take the helm and tell the agent that it is done.",
    "view": "Whoever has it can watch, and can do nothing else.",
}


class LinkScreen(Popup):
    """Fetches the live or view-only link from the hub, and copies or opens it."""

    OPERATOR_KEYS = ["link.*"]
    BINDINGS = [
        BACK,
        QUIT,
        command("c", "copy", "Copy", id="link.copy"),
        command("o,enter", "open", "Open", id="link.open"),
        command("l", "link('live')", "Live link", id="link.live"),
        command("L", "link('view')", "View-only link", id="link.view"),
    ]

    def __init__(self, hub: HubClient, opener: Opener, session: str, kind: LinkKind) -> None:
        super().__init__()
        self._hub, self._opener, self._session, self._kind = hub, opener, session, kind
        self._url: str | None = None
        self._answered = asyncio.Event()

    def compose(self) -> ComposeResult:
        with VerticalGroup(classes="dialog"):
            yield Static(id="permissions")
            yield Static(id="url")
            yield Static(id="status")
            yield KeyBar()

    def on_mount(self) -> None:
        self._hub.changed.subscribe(self, self.follow_session)
        self.action_link(self._kind)

    def wording(self, kind: LinkKind) -> tuple[str, str]:
        """Return the dialog's title, and what it says of the link."""
        return _NAMES[kind], _PERMISSIONS[kind]

    def action_link(self, kind: LinkKind) -> None:
        name, about = self.wording(kind)
        title = f"{name} · {one_line(self._session)}"
        self.query_one(".dialog").border_title = Content(title)
        self.query_one("#permissions", Static).update(about)
        self._kind = kind
        self._show(None, "Asking the hub…")
        self._answered.clear()
        self.run_worker(self._fetch(), exclusive=True)

    async def _fetch(self) -> None:
        try:
            reply = await self._hub.send(GetLink(session=self._session, kind=self._kind))
        except OrderRefused as refusal:
            self._show(None, str(refusal), "$text-error")
        else:
            self._show(reply.url, "It works until this session's browser closes.")
        self._answered.set()

    def follow_session(self, _: None) -> None:
        session = self._hub.session(self._session)
        if self._url and (session is None or session.state == "lost"):
            self._show(None, "The link has ended with its session.", "$text-error")

    def _show(self, url: str | None, status: str, style: str = MUTED) -> None:
        self._url = url
        self.query_one("#url", Static).update(Content(safe_text(url or "")))
        self._show_status(status, style)
        self.query_one(KeyBar).show(self.hints(url))

    def hints(self, url: str | None) -> list[Hint]:
        other = Hint("{link.view}", "View-only link", "link('view')")
        if self._kind == "view":
            other = Hint("{link.live}", "Live link", "link('live')")
        uses = (
            [Hint("{link.copy}", "Copy", "copy"), Hint("{link.open}", "Open", "open"), other]
            if url
            else []
        )
        return [*uses, Hint("{screen.back}", "Close", "dismiss")]

    def _show_status(self, status: str, style: str) -> None:
        for line in self.query("#status").results(Static):  # none, if the dialog has been closed
            line.update(Content.styled(one_line(status), style))

    # These two run in workers that wait for the URL, since the key may come before the reply.
    def action_copy(self) -> None:
        async def copy() -> None:
            await self._answered.wait()
            if self._url:
                self.app.copy_to_clipboard(self._url)
                # A terminal does not say whether it copied the text.
                status = "Sent to your terminal's clipboard. If it is not there, select it above."
                self._show_status(status, "$text-success")

        self.app.run_worker(copy())

    def action_open(self) -> None:
        async def launch() -> None:
            await self._answered.wait()
            if self._url and await self._opener.open_url(self._url):
                self._show_status("Opened in your browser.", "$text-success")
            elif self._url:
                self._show_status(
                    "No browser opens from here. Copy the link instead.", "$text-warning"
                )

        self.app.run_worker(launch())
