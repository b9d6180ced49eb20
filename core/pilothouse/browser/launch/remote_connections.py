"""The connections to remote browsers: one for each remote, shared by its sessions."""

from contextlib import suppress
from functools import partial

import anyio
from playwright.async_api import BrowserContext, Error

from pilothouse.base.concurrency import spawn
from pilothouse.browser import errors
from pilothouse.browser.launch.connect import Unreachable, connect_remote
from pilothouse.browser.launch.driver import Driver
from pilothouse.browser.launch.process import BrowserProcess
from pilothouse.browser.launch.processes import BrowserProcesses
from pilothouse.browser.launch.remotes import Remotes, RemoteState
from pilothouse.browser.options import LaunchOptions

PULSE_SECONDS, SILENCE_SECONDS = 5.0, 15.0
_LOST = "the connection was lost"


class RemoteConnections:
    def __init__(self, driver: Driver, processes: BrowserProcesses) -> None:
        self.remotes = Remotes(self._probe)
        self._driver = driver
        self._processes = processes

    async def new_context(
        self, station: RemoteState, options: LaunchOptions
    ) -> tuple[BrowserProcess, BrowserContext]:
        """Raises `Unreachable`, having marked the remote as down."""
        settings, health = options.for_context() | options.for_proxy(), station.health
        async with self._processes.lock(station):
            if station.health == "down" != health:  # whoever had the lock has just found that out
                raise Unreachable(station.problem)
            try:
                made = await self._processes.share(
                    station, partial(self._connect, station), settings
                )
            except (Unreachable, Error) as error:
                if isinstance(error, Error) and not errors.is_closure(error):
                    raise  # the session's own options are at fault
                self.remotes.mark_down(station, _LOST if isinstance(error, Error) else str(error))
                raise Unreachable(station.problem) from None
        self.remotes.mark_up(station)
        return made

    async def _probe(self, station: RemoteState) -> None:
        async with self._processes.lock(station):
            try:
                if not self._processes.find(station):
                    process = await self._processes.adopt(await self._connect(station), station)
                    self._processes.linger(process)
            except Error as error:
                raise Unreachable(errors.connection_problem(error)) from None

    async def _connect(self, station: RemoteState) -> BrowserProcess:
        remote = station.remote
        process = BrowserProcess(
            await connect_remote((await self._driver.running()).chromium, remote),
            LaunchOptions(),
            place=f"remote {remote.name}",
            guest=remote.kind == "cdp",
            on_loss=partial(self.remotes.mark_down, station, _LOST),
        )
        spawn(self._take_pulse(process))
        return process

    async def _take_pulse(self, process: BrowserProcess) -> None:
        """A host that loses its power or its network closes no connection."""
        cdp = None
        with suppress(Error):
            while True:
                await anyio.sleep(PULSE_SECONDS)
                with anyio.move_on_after(SILENCE_SECONDS) as silence:
                    cdp = cdp or await process.browser.new_browser_cdp_session()
                    await cdp.send("Browser.getVersion")
                if silence.cancelled_caught:
                    self._processes.lose(process)
                    await self._processes.retire(process)
                    break
