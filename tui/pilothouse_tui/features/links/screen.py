"""A session's live link, to open or to copy."""

import asyncio
from typing import Literal

from textual.app import ComposeResult
from textual.containers import VerticalGroup
from textual.content import Content
from textual.widgets import Static

from pilothouse.protocol.client.console_connection import OrderRefused
from pilothouse.protocol.orders import GetLink
from pilothouse_tui.keymap.shared_bindings import BACK, QUIT, command
from pilothouse_tui.shell.hub_client import Hub
from pilothouse_tui.shell.opener import Opener
from pilothouse_tui.shell.safe_text import plain
from pilothouse_tui.shell.status_text import MUTED, one_line
from pilothouse_tui.widgets.key_bar import Hint, KeyBar
from pilothouse_tui.widgets.popup import Popup

Form = Literal["live", "view"]

_NAMES = {"live": "Live link", "view": "View-only link"}
_POWERS = {
    "live": "Whoever has it can watch, take the helm and complete a hand-off.",
    "view": "Whoever has it can watch, and can do nothing else.",
}


class LinkScreen(Popup):
    BINDINGS = [
        BACK,
        QUIT,
        command("c", "copy", "Copy", id="link.copy"),
        command("o,enter", "open", "Open", id="link.open"),
        command("l", "link('live')", "Live link", id="link.live"),
        command("L", "link('view')", "View-only link", id="link.view"),
    ]

    def __init__(self, hub: Hub, opener: Opener, session: str, form: Form) -> None:
        super().__init__()
        self._hub, self._opener, self._session, self._form = hub, opener, session, form
        self._url: str | None = None
        self._answered = asyncio.Event()

    def compose(self) -> ComposeResult:
        with VerticalGroup(classes="dialog"):
            yield Static(id="powers")
            yield Static(id="url")
            yield Static(id="news")
            yield KeyBar()

    def on_mount(self) -> None:
        self._hub.changed.subscribe(self, self._notice_end)
        self.action_link(self._form)

    def action_link(self, form: Form) -> None:
        title = f"{_NAMES[form]} · {one_line(self._session)}"
        self.query_one(".dialog").border_title = Content(title)
        self.query_one("#powers", Static).update(_POWERS[form])
        self._form = form
        self._show(None, "Asking the hub…")
        self._answered.clear()
        self.run_worker(self._fetch(), exclusive=True)

    async def _fetch(self) -> None:
        try:
            reply = await self._hub.send(GetLink(session=self._session, kind=self._form))
        except OrderRefused as refusal:
            self._show(None, str(refusal), "$text-error")
        else:
            self._show(reply.url, "It works until this session's browser closes.")
        self._answered.set()

    def _notice_end(self, _: None) -> None:
        session = self._hub.session(self._session)
        if self._url and (session is None or session.state == "lost"):
            self._show(None, "The link has ended with its session.", "$text-error")

    def _show(self, url: str | None, news: str, style: str = MUTED) -> None:
        self._url = url
        self.query_one("#url", Static).update(Content(plain(url or "")))
        self._say(news, style)
        other = Hint("{link.view}", "View-only link", "link('view')")
        if self._form == "view":
            other = Hint("{link.live}", "Live link", "link('live')")
        uses = (
            [Hint("{link.copy}", "Copy", "copy"), Hint("{link.open}", "Open", "open"), other]
            if url
            else []
        )
        self.query_one(KeyBar).show([*uses, Hint("{screen.back}", "Close", "dismiss")])

    def _say(self, news: str, style: str) -> None:
        for line in self.query("#news").results(Static):  # none, if the dialog has been closed
            line.update(Content.styled(one_line(news), style))

    # These two run apart from the keys, and wait for the URL: a key may come before it does.
    def action_copy(self) -> None:
        async def copy() -> None:
            await self._answered.wait()
            if self._url:
                self.app.copy_to_clipboard(self._url)
                # A terminal does not say whether it obeyed.
                news = "Sent to your terminal's clipboard. If it is not there, select it above."
                self._say(news, "$text-success")

        self.app.run_worker(copy())

    def action_open(self) -> None:
        async def launch() -> None:
            await self._answered.wait()
            if self._url and await self._opener.open_url(self._url):
                self._say("Opened in your browser.", "$text-success")
            elif self._url:
                self._say("No browser opens from here. Copy the link instead.", "$text-warning")

        self.app.run_worker(launch())
