"""The watched sessions. They are not in the fleet, so no agent's call can name one."""

import asyncio
import itertools
import logging
import math
from urllib.parse import urlsplit

import anyio
import anyio.to_thread

from pilothouse.base.concurrency import ChangeSignal, spawn
from pilothouse.base.origins import is_loopback, is_site, origin_of
from pilothouse.browser.launch.driver import Driver
from pilothouse.config.file_watch import FileWatcher
from pilothouse.config.reloader import LiveConfig
from pilothouse.features.watching.daemons import Daemon, survey
from pilothouse.features.watching.folders import folders_to_watch, watch_folders
from pilothouse.features.watching.session import WatchedSession
from pilothouse.protocol.state import WATCHED_PREFIX
from pilothouse.sessions.session import Session

_PULSE_SECONDS = 2  # a crash changes no file
_BURST_SECONDS = 0.1

logger = logging.getLogger(__name__)


class WatchedSessions:
    def __init__(
        self,
        sessions: dict[str, Session],
        config: LiveConfig,
        driver: Driver,
        consoles: set[str],
        changes: ChangeSignal,
    ) -> None:
        self.sessions: dict[str, WatchedSession] = {}
        self._published = sessions  # the core's, where the console's orders look
        self._views: dict[WatchedSession, asyncio.Task[object]] = {}
        self._config = config
        self._driver = driver
        self._consoles = consoles
        self._changes = changes
        self._stirred = False

    def owns(self, url: str) -> bool:
        """Whether this leads to a daemon's stream, or to a browser that a daemon started."""
        if not (self.sessions and is_site(origin := origin_of(url))):
            return False
        daemons = [session.daemon for session in self.sessions.values()]
        ports = {port for daemon in daemons for port in daemon.ports}
        ports |= {d.browser.port for d in daemons if d.browser and not d.browser.borrowed}
        parts = urlsplit(origin)
        return parts.port in ports and is_loopback(parts.hostname or "")

    async def run(self) -> None:
        loop = asyncio.get_running_loop()
        watcher = FileWatcher(lambda: loop.call_soon_threadsafe(self._stir))
        try:
            while True:
                await self._look_around(watcher)
        finally:
            watcher.close()
            self._update([])

    async def _look_around(self, watcher: FileWatcher) -> None:
        """Once, and then waits until there is reason to look again."""
        settings, self._stirred = self._config.settings.watching, False
        folders = folders_to_watch(settings)
        try:
            covered = await anyio.to_thread.run_sync(watch_folders, watcher, folders)
            self._update(await anyio.to_thread.run_sync(survey, folders))
        except Exception as error:  # or it would end the hub, and every session with it
            logger.error("Looking for agent-browser's sessions failed: %s", type(error).__name__)
            covered = False
        await self._changes.wait_until(
            lambda: self._stirred or self._config.settings.watching != settings,
            math.inf if covered and not self.sessions else _PULSE_SECONDS,
        )
        await anyio.sleep(_BURST_SECONDS)

    def _stir(self) -> None:
        if not self._stirred:
            self._stirred = True
            self._changes.notify()

    def _update(self, daemons: list[Daemon]) -> None:
        running = {(daemon.pid, daemon.name): daemon for daemon in daemons}
        for session in list(self.sessions.values()):
            daemon = running.pop((session.daemon.pid, session.daemon.name), None)
            if daemon is None:
                del self.sessions[session.name], self._published[session.name]
                self._views.pop(session).cancel()
                self._changes.notify()
            elif daemon != session.daemon:
                session.daemon = daemon
                session.changed()
        for daemon in running.values():
            session = WatchedSession(self._free_name(daemon), daemon, self._changes)
            self.sessions[session.name] = self._published[session.name] = session
            view = session.keep_in_view(self._driver, self._consoles, on_loss=self._stir)
            self._views[session] = spawn(view)
            self._changes.notify()

    def _free_name(self, daemon: Daemon) -> str:
        """Two folders can each hold a session of the same name."""
        name = WATCHED_PREFIX + daemon.name
        names = itertools.chain([name], (f"{name} ({number})" for number in itertools.count(2)))
        return next(each for each in names if each not in self.sessions)
