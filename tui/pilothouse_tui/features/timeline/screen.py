"""Shows the whole journal, newest first."""

import asyncio

from textual import on, work
from textual.app import ComposeResult
from textual.screen import Screen
from textual.widgets import Input

from pilothouse.protocol.orders import SearchJournal
from pilothouse.protocol.timeline import Entry
from pilothouse_tui.features.timeline.lists import EntryList, describe_entry
from pilothouse_tui.keymap.shared_bindings import BACK, NEXT_REQUEST, command
from pilothouse_tui.shell.hub_client import HubClient
from pilothouse_tui.widgets.fields import OrderedInput
from pilothouse_tui.widgets.footer import Footer
from pilothouse_tui.widgets.row_list import RowList
from pilothouse_tui.widgets.top_bar import TopBar

PAGE = 200
_TYPING_SECONDS = 0.06


class HistoryScreen(Screen[None]):
    """Searches the journal as the operator types, and fetches a page of rows at a time."""

    help_topic = "History"
    AUTO_FOCUS = "#search"
    TYPING_KEYS = ["history.*"]
    BINDINGS = [
        BACK,
        NEXT_REQUEST,
        command("enter", "detail", "Details", id="history.detail", show=True),
        command("up", "move(-1)", "Up", id="list.up"),
        command("down", "move(1)", "Down", id="list.down"),
        command("pageup", "page(-1)", "Page up", id="list.page-up"),
        command("pagedown", "page(1)", "Page down", id="list.page-down"),
        command("f1", "app.help", "Help", id="history.help", show=True),
    ]

    def __init__(self, hub: HubClient) -> None:
        super().__init__()
        self._hub = hub
        self._words = ""
        self._more = False
        self.entries = EntryList()
        self.entries.can_focus = False

    def compose(self) -> ComposeResult:
        yield TopBar(self._hub, "History")
        search = OrderedInput(
            placeholder="Words from any column: agent, session, command, outcome", id="search"
        )
        search.border_title = "Search"
        yield search.add_class("pane")
        yield self.entries.add_class("pane")
        yield Footer(self._hub)

    def on_mount(self) -> None:
        self._hub.journal_changed.subscribe(self, self._update_entries)
        self.watch(self.entries, "scroll_y", self._fetch_if_near_the_end, init=False)
        self._fetch([])

    def on_input_changed(self, event: Input.Changed) -> None:
        self._words, self._more = event.value, False
        self._fetch([], _TYPING_SECONDS)

    def _fetch_if_near_the_end(self) -> None:
        entries = self.entries
        if self._more and entries.max_scroll_y - entries.scroll_y < entries.size.height:
            self._more = False
            self._fetch(list(entries.items))

    @work(exclusive=True)
    async def _fetch(self, earlier: list[Entry], delay: float = 0) -> None:
        """Fetch the page that follows the rows in `earlier`. A newer call cancels this one."""
        await asyncio.sleep(delay)
        before = earlier[-1].id if earlier else None
        reply = await self._hub.ask(SearchJournal(words=self._words, before=before, limit=PAGE))
        if reply is None:
            return
        self._more = len(reply.entries) == PAGE
        found = earlier + reply.entries
        self.entries.empty = "Nothing matches." if self._words else "Nothing has happened yet."
        self.entries.heading = f"{len(found)}{'+' if self._more else ''} found"
        self.entries.show(found)
        if not earlier:
            self.entries.action_jump(0)
        self.call_after_refresh(self._fetch_if_near_the_end)

    def _update_entries(self, changed: list[Entry]) -> None:
        latest = {entry.id: entry for entry in changed}
        entries = self.entries.items
        # Newest first, so most changes are to rows that came after this list was made.
        if entries and latest and min(latest) <= entries[0].id:
            self.entries.show([latest.get(entry.id, entry) for entry in entries])

    def action_move(self, by: int) -> None:
        self.entries.action_move(by)

    def action_page(self, direction: int) -> None:
        self.entries.action_page(direction)

    @on(RowList.Chosen)
    async def action_detail(self) -> None:
        if self.entries.current:
            await self.app.push_screen(describe_entry(self.entries.current))
