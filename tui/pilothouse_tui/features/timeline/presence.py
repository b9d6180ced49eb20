"""Tells whether the operator is there, and so what counts as seen and when to sum up the rest."""

import asyncio
import time
from contextlib import suppress

from textual import events
from textual.app import App
from textual.widgets import Input, TextArea

from pilothouse.protocol.client.console_connection import OrderRefused
from pilothouse.protocol.orders import MarkSeen, SummarizeAway
from pilothouse.protocol.timeline import AwaySummary
from pilothouse_tui.features.helm.screen import HelmScreen
from pilothouse_tui.features.timeline.away_screen import AwayScreen, items_of
from pilothouse_tui.shell.hub_client import HubClient
from pilothouse_tui.shell.opener import Opener

AWAY_SECONDS = 300
TICK_SECONDS = 2.0
_LEAVE_SECONDS = 2
_INPUT = (events.Key, events.Paste, events.MouseDown, events.MouseScrollUp, events.MouseScrollDown)


class Presence:
    """Shows the summary to an operator who was away, and marks what one who is there has seen.

    The operator is away when the console opens, and after `AWAY_SECONDS` without input. That ends
    once they have closed the summary, or are back and there is nothing to tell. Until then nothing
    is marked, so a summary that has to wait for a dialog or a take-over loses no row.
    """

    def __init__(self, app: App[None], hub: HubClient, opener: Opener) -> None:
        self._app, self._hub, self._opener = app, hub, opener
        self._input_at = time.monotonic()
        self._has_new_input = False  # since the last tick
        self.is_away = True
        self._summary: AwaySummary | None = None  # the latest
        self._is_outdated = True
        self._is_fetching = False
        self._screen: AwayScreen | None = None
        self._told: set[tuple[str, int]] = set()  # a read-only console gets these rows again

    def start(self) -> None:
        """Begin to watch. Call this once the app is mounted."""
        self._hub.changed.subscribe(self._app, self._summarize_at_first)
        self._hub.journal_changed.subscribe(self._app, self._note_rows, immediate=True)
        self._app.set_interval(TICK_SECONDS, self._tick)

    def note(self, event: events.Event) -> None:
        """Take note of an event, if it is the operator's input."""
        if isinstance(event, _INPUT):
            self._input_at, self._has_new_input = time.monotonic(), True

    async def leave(self) -> None:
        """Mark what is on display as seen, if the operator ends the console with a key."""
        screen = self._screen
        if self._has_new_input and (screen or not self.is_away) and not self._hub.read_only:
            order = MarkSeen(revision=screen.summary.revision if screen else None)
            with suppress(OrderRefused, TimeoutError):
                await asyncio.wait_for(self._hub.send(order), _LEAVE_SECONDS)

    def _summarize_at_first(self, _: None) -> None:
        if self.is_away and self._summary is None and self._hub.controls:
            self._summarize()

    def _note_rows(self, _: object) -> None:
        self._is_outdated = True

    @property
    def _is_idle(self) -> bool:
        return time.monotonic() - self._input_at >= AWAY_SECONDS

    def _tick(self) -> None:
        had_input, self._has_new_input = self._has_new_input, False
        if not self.is_away and self._is_idle:
            self.is_away = self._is_outdated = True
        if self.is_away:
            self._summarize()
        elif had_input:
            self._mark_seen(None)

    def _summarize(self) -> None:
        if self._is_fetching:
            return
        if self._summary and not self._is_outdated:
            self._tell(self._summary)
        elif self._hub.connected:
            self._is_fetching, self._is_outdated = True, False
            self._app.run_worker(self._fetch())

    async def _fetch(self) -> None:
        try:
            self._summary = (await self._hub.send(SummarizeAway())).away
        except OrderRefused:
            self._is_outdated = True
            return
        finally:
            self._is_fetching = False
        if self._summary and self.is_away:
            self._tell(self._summary)

    def _tell(self, summary: AwaySummary) -> None:
        if screen := self._screen:
            # Another console's mark must not take rows from an operator who is reading them.
            may_change = self._is_idle or summary.since == screen.summary.since
            if may_change and summary != screen.summary and screen.is_mounted:
                screen.show(summary)
        elif _keys(summary) <= self._told:
            self.is_away = self._is_idle
        elif self._may_cover_screen():
            self._screen = AwayScreen(self._hub, self._opener, summary)
            self._app.push_screen(self._screen, self._on_closed)

    def _may_cover_screen(self) -> bool:
        app = self._app
        return not (
            app.screen.is_modal
            or isinstance(app.screen.focused, Input | TextArea)
            or any(isinstance(screen, HelmScreen) for screen in app.screen_stack)
        )

    def _on_closed(self, _: None) -> None:
        assert self._screen
        summary, self._screen = self._screen.summary, None
        self.is_away, self._told = False, _keys(summary)
        self._mark_seen(summary.revision)

    def _mark_seen(self, revision: int | None) -> None:
        if self._hub.connected and not self._hub.read_only:
            self._hub.post(MarkSeen(revision=revision))


def _keys(summary: AwaySummary) -> set[tuple[str, int]]:
    """Identify the rows that are news. A denial is none, since an operator made it."""
    return {(item.section, item.entry.id) for item in items_of(summary) if item.section != "denied"}
