"""Alerts the operator to new requests, and to events that no screen would show."""

import time
from functools import partial

from textual.app import App

from pilothouse.protocol.client.preferences import Preferences
from pilothouse.protocol.state import RequestInfo
from pilothouse.protocol.timeline import Entry, RequestRecord
from pilothouse_tui.shell.desktop import notify_desktop
from pilothouse_tui.shell.hub_client import HubClient
from pilothouse_tui.shell.status_text import one_line
from pilothouse_tui.textual_internals import write_to_terminal


class Notifier:
    """Sets the terminal's title, rings the bell and sends desktop notifications and toasts."""

    def __init__(self, app: App[None], hub: HubClient, preferences: Preferences) -> None:
        self._app, self._hub, self._preferences = app, hub, preferences
        self._write = partial(write_to_terminal, app)
        self._announced: set[str] = set()
        self._pending: set[tuple[int, int]] = set()  # each request's row, and its place in it
        self._newest: int | None = None  # of the journal's rows
        self._reports_focus = False
        self._opened_at = time.time()

    def listen(self) -> None:
        """Subscribe to the hub client. Call this once the app is mounted."""
        hub, app = self._hub, self._app
        hub.changed.subscribe(app, self._announce_requests)
        hub.journal_changed.subscribe(app, self._announce_journal_entries)
        app.watch(app, "app_focus", self._note_focus)
        self._set_title(0)

    def _note_focus(self, focused: bool) -> None:
        # A terminal that never says so, as tmux by default, always seems to have the focus.
        self._reports_focus |= not focused

    def _set_title(self, waiting: int) -> None:
        name = "Pilothouse (read-only)" if self._hub.read_only else "Pilothouse"
        label = "Waiting" if self._hub.read_only else "Needs you"
        # Setting it the usual way repaints the whole screen, which shows it nowhere.
        self._app.set_reactive(App.title, f"({waiting}) {label} · {name}" if waiting else name)
        self._write(f"\x1b]2;{self._app.title}\x07")

    def _announce_requests(self, _: None) -> None:
        requests, settings = self._hub.requests, self._preferences.notifications
        arrived = [request for request in requests if request.id not in self._announced]
        if len(requests) != len(self._announced):
            self._set_title(len(requests))
        self._announced = {request.id for request in requests}
        if not arrived or self._hub.read_only:
            return
        if settings.bell:
            self._app.bell()
        in_view = self._app.is_headless or (self._reports_focus and self._app.app_focus)
        # Whoever opens a console is looking at it.
        fresh = [request for request in arrived if request.created_at > self._opened_at]
        if fresh and settings.desktop != "off" and not in_view:
            self._app.run_worker(self._notify_desktop(settings.desktop, fresh))

    async def _notify_desktop(self, method: str, arrived: list[RequestInfo]) -> None:
        # Not the request's body: a notification also shows on a locked screen.
        more = f" (and {len(arrived) - 1} more)" if len(arrived) > 1 else ""
        text = one_line(f"{arrived[0].agent} needs you: {arrived[0].title}{more}")
        if problem := await notify_desktop(method, text, self._write):
            self._app.notify(problem, title="No desktop notification", severity="error")

    def _announce_journal_entries(self, entries: list[Entry]) -> None:
        """Show a toast when someone else answers a request, or the notification command fails."""
        for entry in entries:
            is_new = self._newest is not None and entry.id > self._newest
            if entry.kind == "control" and entry.outcome == "failed" and is_new:
                self._app.notify(entry.detail, title=entry.summary, severity="error")
            asked: list[Entry | RequestRecord] = [*entry.requests]
            for index, request in enumerate([entry] if entry.kind == "request" else asked):
                self._announce_answer(entry.agent, (entry.id, index), request)
        self._newest = max([self._newest or 0, *(entry.id for entry in entries)])

    def _announce_answer(
        self, agent: str, key: tuple[int, int], request: Entry | RequestRecord
    ) -> None:
        if request.outcome == "pending":
            self._pending.add(key)
        elif key in self._pending:
            self._pending.remove(key)
            if request.by and not (self._hub.read_only or self._hub.is_me(request.by)):
                title = f"{request.status.capitalize()} by {request.by}"
                self._app.notify(f"{agent}: {request.summary[:100]}", title=title)
