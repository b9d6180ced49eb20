"""Connects to remote browsers: one connection for each remote, shared by its sessions."""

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

HEARTBEAT_SECONDS, SILENCE_SECONDS = 5.0, 15.0
_LOST = "the connection was lost"


class RemoteConnections:
    """Opens contexts on remotes, and reports each remote's health to `remotes`."""

    def __init__(self, driver: Driver, processes: BrowserProcesses) -> None:
        self.remotes = Remotes(self._probe)
        self._driver = driver
        self._processes = processes

    async def new_context(
        self, remote_state: RemoteState, options: LaunchOptions
    ) -> tuple[BrowserProcess, BrowserContext]:
        """Opens a context on a remote.

        If it cannot, it marks the remote as down and raises `Unreachable`.
        """
        settings, health = options.for_context() | options.for_proxy(), remote_state.health
        async with self._processes.lock(remote_state):
            if (
                remote_state.health == "down" != health
            ):  # whoever had the lock has just found that out
                raise Unreachable(remote_state.problem)
            try:
                made = await self._processes.share(
                    remote_state, partial(self._connect, remote_state), settings
                )
            except (Unreachable, Error) as error:
                if isinstance(error, Error) and not errors.is_closure(error):
                    raise  # the session's own options are at fault
                self.remotes.mark_down(
                    remote_state, _LOST if isinstance(error, Error) else str(error)
                )
                raise Unreachable(remote_state.problem) from None
        self.remotes.mark_up(remote_state)
        return made

    async def _probe(self, remote_state: RemoteState) -> None:
        async with self._processes.lock(remote_state):
            try:
                if not self._processes.find(remote_state):
                    process = await self._processes.adopt(
                        await self._connect(remote_state), remote_state
                    )
                    self._processes.close_when_idle(process)
            except Error as error:
                raise Unreachable(errors.connection_problem(error)) from None

    async def _connect(self, remote_state: RemoteState) -> BrowserProcess:
        remote = remote_state.remote
        process = BrowserProcess(
            await connect_remote((await self._driver.running()).chromium, remote),
            LaunchOptions(),
            place=f"remote {remote.name}",
            guest=remote.kind == "cdp",
            on_loss=partial(self.remotes.mark_down, remote_state, _LOST),
        )
        spawn(self._check_heartbeat(process))
        return process

    async def _check_heartbeat(self, process: BrowserProcess) -> None:
        """Pings a remote until it stops answering, and then drops it.

        A host that loses its power or its network closes no connection.
        """
        cdp = None
        with suppress(Error):
            while True:
                await anyio.sleep(HEARTBEAT_SECONDS)
                with anyio.move_on_after(SILENCE_SECONDS) as silence:
                    cdp = cdp or await process.browser.new_browser_cdp_session()
                    await cdp.send("Browser.getVersion")
                if silence.cancelled_caught:
                    self._processes.lose(process)
                    await self._processes.retire(process)
                    break
