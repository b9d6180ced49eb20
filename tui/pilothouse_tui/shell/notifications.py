"""Calls for the operator, and tells them what happened that no screen would show."""

import time
from collections.abc import Callable
from pathlib import Path

from textual.app import App

from pilothouse.protocol.client.preferences import Preferences
from pilothouse.protocol.state import Entry, RequestInfo
from pilothouse_tui.shell.desktop import notify_desktop
from pilothouse_tui.shell.hub_client import Hub
from pilothouse_tui.shell.status_text import one_line


class Announcer:
    def __init__(
        self, app: App[None], hub: Hub, preferences: Preferences, write: Callable[[str], None]
    ) -> None:
        self._app, self._hub, self._preferences, self._write = app, hub, preferences, write
        self._announced: set[str] = set()
        self._unfinished: set[str] = set()
        self._own_tasks: set[str] = set()
        self._pending: set[int] = set()  # the journal's rows of the requests that wait
        self._newest: int | None = None  # of the journal's rows
        self._reports_focus = False
        self._opened_at = time.time()

    def listen(self) -> None:
        hub, app = self._hub, self._app
        for tell in (self._call_operator, self._tell_of_recordings, self._tell_of_own_tasks):
            hub.changed.subscribe(app, tell)
        hub.journaled.subscribe(app, self._tell_of_others)
        app.watch(app, "app_focus", self._note_focus)
        self._set_title(0)

    def _note_focus(self, focused: bool) -> None:
        # A terminal that never says so, as tmux by default, always seems to have the focus.
        self._reports_focus |= not focused

    def _set_title(self, waiting: int) -> None:
        name = "Pilothouse" + " (read-only)" * self._hub.read_only
        plea = "Waiting" if self._hub.read_only else "Needs you"
        # Setting it the usual way repaints the whole screen, which shows it nowhere.
        self._app.set_reactive(App.title, f"({waiting}) {plea} · {name}" if waiting else name)
        self._write(f"\x1b]2;{self._app.title}\x07")

    def _call_operator(self, _: None) -> None:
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

    async def _notify_desktop(self, way: str, arrived: list[RequestInfo]) -> None:
        # Not the request's body: a notification also shows on a locked screen.
        more = f" (and {len(arrived) - 1} more)" * (len(arrived) > 1)
        text = one_line(f"{arrived[0].agent} needs you: {arrived[0].title}{more}")
        if problem := await notify_desktop(way, text, self._write):
            self._app.notify(problem, title="No desktop notification", severity="error")

    def _tell_of_others(self, entries: list[Entry]) -> None:
        """Of answers that someone else gave, and of the notification command's failures."""
        for entry in entries:
            is_news = self._newest is not None and entry.id > self._newest
            if entry.kind == "control" and entry.outcome == "failed" and is_news:
                self._app.notify(entry.detail, title=entry.summary, severity="error")
            elif entry.kind == "request" and entry.outcome == "pending":
                self._pending.add(entry.id)
            elif entry.id in self._pending:
                self._pending.remove(entry.id)
                if entry.by and not (self._hub.read_only or self._hub.is_me(entry.by)):
                    title = f"{entry.outcome.capitalize()} by {entry.by}"
                    self._app.notify(f"{entry.agent}: {entry.summary[:100]}", title=title)
        self._newest = max([self._newest or 0, *(entry.id for entry in entries)])

    def _tell_of_recordings(self, _: None) -> None:
        """The header stops counting a recording that ends, which would pass for success."""
        recordings = self._hub.recordings
        ended = {each.id for each in recordings if each.state in ("finished", "failed")}
        for each in recordings:
            if each.id in ended & self._unfinished and (fault := each.error or each.cut_short):
                title = "A recording failed" if each.error else "A recording was cut short"
                self._app.notify(f"{Path(each.path).name}: {fault}", title=title, severity="error")
        self._unfinished = {each.id for each in recordings} - ended

    def _tell_of_own_tasks(self, _: None) -> None:
        """No agent waits for the operator's task, so nobody else would tell of its end."""
        own = [each for each in self._hub.tasks if each.agent is None and not self._hub.read_only]
        for each in own:
            if each.id in self._own_tasks and each.status == "completed":
                self._app.notify(each.result or "", title="Your task is completed")
            elif each.id in self._own_tasks and each.status == "failed":
                self._app.notify(each.error or "", title="Your task failed", severity="error")
        self._own_tasks = {each.id for each in own if not each.ended}
