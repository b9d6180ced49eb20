"""Provides the list of the timeline screen, which fetches its rows as the cursor nears them."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from typing import Literal

from textual import work
from textual.content import Content

from pilothouse.protocol.client.console_connection import OrderRefused
from pilothouse.protocol.timeline import Entry
from pilothouse_tui.features.timeline.lists import EntryList, ScreenList
from pilothouse_tui.features.timeline.row_text import CHANGE, joined, nested
from pilothouse_tui.features.timeline.window import RowScope, RowWindow
from pilothouse_tui.shell.hub_client import FEED_LENGTH, HubClient
from pilothouse_tui.shell.status_text import one_line
from pilothouse_tui.widgets.label import set_border_title

_TYPING_SECONDS = 0.06
_OPENING_SECONDS = 0.05
_MARGIN = 40  # rows before an end at which the next page is fetched

Target = Entry | Literal["first", "last"]


class TimelineList(EntryList, ScreenList[Entry]):
    """Steps through any number of rows. It posts `Moved` whenever its current row may differ."""

    def __init__(self, hub: HubClient, scope: RowScope, start: Target) -> None:
        super().__init__()
        self._hub = hub
        self.scope = scope  # the window's, or the one that is being fetched
        self._window = RowWindow(hub, scope)
        self._target: Target | None = start  # where the fetch that is under way will go
        self._is_extending = False
        self._has_loaded = asyncio.Event()

    async def on_mount(self) -> None:
        self._hub.journal_changed.subscribe(self, self._apply)
        self.watch(self, "scroll_y", self._extend_if_near_an_end, init=False)
        self.show_scope(self.scope)
        # The rows are usually here at once, which saves painting the screen without them.
        with suppress(TimeoutError):
            await asyncio.wait_for(self._has_loaded.wait(), _OPENING_SECONDS)

    def matches(self, text: str) -> bool:
        return True  # the hub has searched

    def set_filter(self, words: str) -> None:
        self.words = words.strip()
        if self.words != self.scope.words:
            self.show_scope(replace(self.scope, words=self.words), delay=_TYPING_SECONDS)

    def show_scope(self, scope: RowScope, target: Target | None = None, delay: float = 0) -> None:
        """Fetch a scope's rows and go to `target`, by default as near as can be to the cursor."""
        # A row that a search has found stays selected, even if it is the last that was found.
        was_found = scope != self.scope and (self.scope.words or self.scope.changes_only)
        follows = self._following and not was_found
        here: Target = "last" if follows or not self.current else self.current
        self.scope, self._target = scope, target or self._target or here
        self._load(scope, self._target, delay)

    def action_move(self, by: int) -> None:
        super().action_move(by)
        self.FOLLOWS_TAIL = not self._window.has_newer
        self._extend_if_near_an_end()

    def go_to_end(self, end: Literal["first", "last"]) -> None:
        window = self._window
        if self._target or (window.has_older if end == "first" else window.has_newer):
            self.show_scope(self.scope, end)
        else:
            self.action_jump(0 if end == "first" else -1)

    def go_to_picture(self, direction: int) -> None:
        """Move to the nearest row that has a picture, or else by one row."""
        ahead = range(self.cursor + direction, len(self.items) if direction > 0 else -1, direction)
        index = next((n for n in ahead if self.items[n].picture), self.cursor + direction)
        self.action_move(index - self.cursor)

    @work(exclusive=True)
    async def _load(self, scope: RowScope, target: Target, delay: float) -> None:
        await asyncio.sleep(delay)
        window = RowWindow(self._hub, scope)
        try:
            if isinstance(target, Entry):
                await window.load_around(self._hub.feed.get(target.id, target).position)
            else:
                await (window.load_first() if target == "first" else window.load_last())
        except OrderRefused as refusal:
            self.notify(str(refusal), severity="error")
            return  # the target stays, for when the hub is back
        self._window, self._target, self.FOLLOWS_TAIL = window, None, False
        self.names_sessions = scope.session is None
        self._show_window()
        if rows := self.items:
            if isinstance(target, Entry):
                row = min(
                    rows, key=lambda r: (r.id != target.id, abs(r.position - target.position))
                )
            else:
                row = rows[0 if target == "first" else -1]
            self.select(row.id)
            self.call_after_refresh(self._centre_cursor)
        self.FOLLOWS_TAIL = target == "last" or not rows
        self._has_loaded.set()

    def _centre_cursor(self) -> None:
        y = self._starts[self.cursor] - (self.size.height - 1) // 2
        self.scroll_to(y=y, animate=False, force=True, immediate=True)
        self._extend_if_near_an_end()

    def _extend_if_near_an_end(self) -> None:
        window, top = self._window, self.scroll_offset.y
        if self._is_extending or self._target or not window.rows:
            return
        older = window.has_older and top < _MARGIN
        if older or (window.has_newer and self.max_scroll_y - top < _MARGIN):
            self._is_extending = True
            self.run_worker(self._extend(window, older), group="extend")

    async def _extend(self, window: RowWindow, older: bool) -> None:
        try:
            await window.extend(older=older)
        except OrderRefused:
            return  # the banner says that the hub is away
        finally:
            self._is_extending = False
        if window is self._window:
            self.FOLLOWS_TAIL &= not window.has_newer
            self._show_window()

    def _apply(self, changed: list[Entry]) -> None:
        window = self._window
        if self._target:
            if not any(worker.node is self and not worker.is_finished for worker in self.workers):
                self.show_scope(self.scope)
        elif len(changed) >= FEED_LENGTH:  # the event may have left some out
            self.show_scope(self.scope)
        else:
            before = window.rows
            window.apply(changed)
            if window.rows != before:
                window.make_room(self._following)
                self.FOLLOWS_TAIL &= not window.has_newer
                self._show_window()

    def _show_window(self) -> None:
        window, scope = self._window, self._window.scope
        self.empty = "Nothing has happened yet."
        if scope.words or scope.changes_only:
            self.empty = "Nothing matches." if scope.words else "No changes were sent or asked for."
        self.show(nested(window.rows))
        count = f"{len(window.rows)}{'+' if window.has_older or window.has_newer else ''}"
        noun = "found" if scope.words else "row" if count == "1" else "rows"
        title = joined(
            Content(f"Session {one_line(scope.session)}" if scope.session else "All sessions"),
            Content.styled("changes only" if scope.changes_only else "", CHANGE),
            Content.styled(f"/{one_line(scope.words)}" if scope.words else "", "$text-warning"),
            Content(f"{count} {noun}"),
        )
        set_border_title(self, title)
        self.post_message(self.Moved(self))
