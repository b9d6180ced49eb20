"""Finds agent-browser's daemons, and keeps a watched session for each."""

import asyncio
import itertools
import math
from urllib.parse import urlsplit

import anyio
import anyio.to_thread

from pilothouse.base.concurrency import ChangeSignal, spawn
from pilothouse.base.error_log import log_internal_error
from pilothouse.base.origins import is_loopback, is_site, origin_of
from pilothouse.browser.launch.driver import Driver
from pilothouse.config.file_watch import FileWatcher
from pilothouse.config.reloader import LiveConfig
from pilothouse.features.watching.daemons import Daemon, find_daemons
from pilothouse.features.watching.folders import folders_to_watch, watch_folders
from pilothouse.features.watching.session import WatchedSession
from pilothouse.protocol.state import WATCHED_PREFIX
from pilothouse.sessions.session import Session

_POLL_SECONDS = 2  # a crash changes no file
_BURST_SECONDS = 0.1


class WatchedSessions:
    """Keeps `sessions` in step with the daemons that are running.

    That dict is the core's `watched_sessions`, where consoles look and no agent's call does.
    """

    def __init__(
        self,
        sessions: dict[str, Session],
        config: LiveConfig,
        driver: Driver,
        consoles: set[str],
        changes: ChangeSignal,
    ) -> None:
        self._sessions = sessions
        self._connections: dict[WatchedSession, asyncio.Task[object]] = {}
        self._config = config
        self._driver = driver
        self._consoles = consoles
        self._changes = changes
        self._scan_requested = False

    def owns(self, url: str) -> bool:
        """Says whether a URL leads to a daemon's stream, or to a browser that a daemon started."""
        if not (self._sessions and is_site(origin := origin_of(url))):
            return False
        daemons = [session.daemon for session in self._connections]
        ports = {port for daemon in daemons for port in daemon.ports}
        ports |= {d.browser.port for d in daemons if d.browser and not d.browser.borrowed}
        parts = urlsplit(origin)
        return parts.port in ports and is_loopback(parts.hostname or "")

    async def run(self) -> None:
        loop = asyncio.get_running_loop()
        watcher = FileWatcher(lambda: loop.call_soon_threadsafe(self._request_scan))
        try:
            while True:
                await self._scan(watcher)
        finally:
            watcher.close()
            self._update([])

    async def _scan(self, watcher: FileWatcher) -> None:
        """Looks for daemons once, and then waits until there is reason to look again."""
        settings, self._scan_requested = self._config.settings.watching, False
        folders = folders_to_watch(settings)
        try:
            covered = await anyio.to_thread.run_sync(watch_folders, watcher, folders)
            self._update(await anyio.to_thread.run_sync(find_daemons, folders))
        except Exception as error:  # or it would end the hub, and every session with it
            log_internal_error("Looking for agent-browser's sessions", error)
            covered = False
        await self._changes.wait_until(
            lambda: self._scan_requested or self._config.settings.watching != settings,
            math.inf if covered and not self._sessions else _POLL_SECONDS,
        )
        await anyio.sleep(_BURST_SECONDS)

    def _request_scan(self) -> None:
        if not self._scan_requested:
            self._scan_requested = True
            self._changes.notify()

    def _update(self, daemons: list[Daemon]) -> None:
        """Adds, updates and removes sessions to match the daemons."""
        running = {(daemon.pid, daemon.name): daemon for daemon in daemons}
        for session in list(self._connections):
            daemon = running.pop((session.daemon.pid, session.daemon.name), None)
            if daemon is None:
                del self._sessions[session.name]
                self._connections.pop(session).cancel()
                self._changes.notify()
            elif daemon != session.daemon:
                session.daemon = daemon
                session.changed()
        for daemon in running.values():
            session = WatchedSession(self._free_name(daemon), daemon, self._changes)
            self._sessions[session.name] = session
            connection = session.stay_connected(
                self._driver, self._consoles, on_loss=self._request_scan
            )
            self._connections[session] = spawn(connection)
            self._changes.notify()

    def _free_name(self, daemon: Daemon) -> str:
        """Names a daemon's session, with a number if another folder has one of that name."""
        name = WATCHED_PREFIX + daemon.name
        names = itertools.chain([name], (f"{name} ({number})" for number in itertools.count(2)))
        return next(each for each in names if each not in self._sessions)
