"""Gives each session a browser: on this machine, on a remote one, or someone else's."""

import asyncio
from collections.abc import Awaitable, Coroutine
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import anyio
from playwright.async_api import BrowserContext, Error

from pilothouse.base.concurrency import Beacon, spawn
from pilothouse.base.failures import Category, Failure, invalid
from pilothouse.base.origins import Blocklist
from pilothouse.browser.launch import chrome_profiles
from pilothouse.browser.launch.attached import Attached, Choice
from pilothouse.browser.launch.connect import (
    Unreachable,
    deadline_to_explain,
    find_running,
    recent_targets,
)
from pilothouse.browser.launch.driver import Driver
from pilothouse.browser.launch.endpoints import address_of
from pilothouse.browser.launch.executable import find_browser
from pilothouse.browser.launch.launcher import Launcher
from pilothouse.browser.launch.process import Process, remove_scratch
from pilothouse.browser.launch.processes import CLOSE_SECONDS, Processes
from pilothouse.browser.launch.remote_connections import Outposts
from pilothouse.browser.launch.remotes import Seat, Station
from pilothouse.browser.options import LaunchOptions
from pilothouse.browser.owner import Host, Restrictions
from pilothouse.browser.session_browser import Browsing

_FOLLOW_SECONDS = 0.05  # the beacon flashes for every event of every page


class BrowserPool:
    def __init__(self, folder: Path) -> None:
        """Temporary profiles go in `folder`, which is this pool's alone."""
        self._folder = folder
        remove_scratch(folder)  # what a killed hub left
        self._processes = Processes()
        self.driver = Driver(self._processes.lose_all)
        self._launcher = Launcher(self.driver, folder)
        self._outposts = Outposts(self.driver, self._processes)
        self.remotes = self._outposts.remotes
        self._restrictions: Restrictions | None = None
        self._beacon = Beacon()

    def follow(self, restrictions: Restrictions, beacon: Beacon) -> None:
        """Holds each browser to `restrictions`, which may have changed when `beacon` flashes."""
        self._restrictions, self._beacon = restrictions, beacon

    @property
    def pids(self) -> list[int]:
        """Of the browsers that the hub has started on this machine."""
        return [process.pid for process in self._processes if process.pid]

    @property
    def sandboxed(self) -> bool:
        return self._launcher.sandboxed

    def is_alive(self, browsing: Browsing) -> bool:
        return bool(self._processes.of(browsing))

    async def open(self, options: LaunchOptions, configured: str | None, host: Host) -> Browsing:
        if self.remotes.configured and not options.local_only:
            failed: list[Station] = []
            deadline = deadline_to_explain()
            while seat := await self.remotes.seat(host, failed, deadline):
                with anyio.CancelScope(deadline=deadline), suppress(Unreachable):
                    return await self._whole(self._open_remote(seat, options))
                if anyio.current_time() >= deadline:
                    raise _silent(f"remote {seat.station.remote.name}")
                failed.append(seat.station)
        windowed = options.headed or bool(options.extension)
        executable = find_browser(options.executable_path or configured, windowed=windowed)
        return await self._whole(self._open_here(options, executable, host))

    async def attach(self, options: LaunchOptions, host: Host, choose: Choice | None) -> Browsing:
        return await self._whole(self._attach(options, host, choose, deadline_to_explain()))

    async def ping(self, browsing: Browsing) -> None:
        """Fails if the browser has just died, the news of which takes a moment to arrive."""
        for process in self._processes.of(browsing):
            with anyio.CancelScope(deadline=deadline_to_explain()) as waiting:
                await process.ping()
                await self._enforce(process, browsing)
                process.barrier.begin_call(browsing)
                if process.courier:  # any other client that comes or goes undoes this
                    await process.courier.serve(browsing)
            if waiting.cancelled_caught:
                raise _silent(process.place or "on this machine")

    async def scope_headers(self, browsing: Browsing, origin: str, headers: dict[str, str]) -> None:
        for process in self._processes.of(browsing):
            await process.barrier.scope_headers(browsing, origin, headers)

    async def set_offline(self, browsing: Browsing, offline: bool) -> None:
        await browsing.context.set_offline(offline)
        for process in self._processes.of(browsing):
            process.barrier.note_offline(browsing, offline)
            await self._enforce(process, browsing)

    async def close(self, browsing: Browsing) -> None:
        owners = self._processes.of(browsing)  # now: a profile's browser ends with its context
        with anyio.move_on_after(CLOSE_SECONDS, shield=True):
            await browsing.close()
        browsing.on_end()
        for process in owners:
            with anyio.CancelScope(shield=True):
                await process.barrier.outlast_tabs(browsing)
            process.sessions.remove(browsing)
            with anyio.move_on_after(CLOSE_SECONDS, shield=True):
                await process.barrier.release(browsing)
            if process.options.persistent or process.options.attached:
                await self._processes.retire(process)
            else:
                self._processes.linger(process)

    async def stop(self) -> None:
        self.remotes.stop()
        await asyncio.gather(*map(self._processes.retire, self._processes))
        await self.driver.stop()
        remove_scratch(self._folder)  # a killed hub's browsers may have written on since

    async def _whole(self, work: Coroutine[Any, Any, Browsing]) -> Browsing:
        """The driver goes on with a launch that is cancelled, so it is awaited and then undone."""
        opening = asyncio.create_task(work)
        try:
            return await asyncio.shield(opening)
        except asyncio.CancelledError:
            spawn(self._abandon(opening))
            raise

    async def _abandon(self, opening: Awaitable[Browsing]) -> None:
        with suppress(Error, Failure, Unreachable):
            await self.close(await opening)

    async def _open_here(self, options: LaunchOptions, executable: str, host: Host) -> Browsing:
        exact = replace(options, executable_path=executable)
        key = (options.profile or object()) if options.persistent else exact.of_process()
        async with self._processes.lock(key):
            if options.persistent:
                process, context = await self._own(exact)
            else:
                launch = partial(self._launcher.shared, exact)
                process, context = await self._processes.share(key, launch, exact.for_context())
            browsing = Browsing(context, options, process.pid, host)
            process.sessions.append(browsing)
        return await self._start(process, browsing, browsing.start())

    async def _own(self, options: LaunchOptions) -> tuple[Process, BrowserContext]:
        folder = options.profile
        in_place = folder and not chrome_profiles.is_chrome_profile(folder)
        if in_place and any(each.options.profile == folder for each in self._processes):
            raise invalid(f"The profile {folder} is open in another session. Close that first.")
        process, context = await self._launcher.own(options)
        return await self._processes.adopt(process), context

    async def _open_remote(self, seat: Seat, options: LaunchOptions) -> Browsing:
        try:
            process, context = await self._outposts.new_context(seat.station, options)
        except BaseException:
            self.remotes.vacate(seat)
            raise
        browsing = Browsing(context, options, None, seat.host)
        browsing.on_end = partial(self.remotes.vacate, seat)
        process.sessions.append(browsing)
        return await self._start(process, browsing, browsing.start())

    async def _attach(
        self, options: LaunchOptions, host: Host, choose: Choice | None, deadline: float
    ) -> Browsing:
        chromium = (await self.driver.running()).chromium
        browser, endpoint = await find_running(chromium, options.cdp, deadline)
        recent = await recent_targets(endpoint)
        process = Process(browser, options, place=f"attached {address_of(endpoint)}", guest=True)
        await self._processes.adopt(process)
        browsing = Attached(browser.contexts[0], options, host, self._processes.sessions)
        process.sessions.append(browsing)
        return await self._start(process, browsing, browsing.join(recent, choose))

    async def _start(
        self, process: Process, browsing: Browsing, start: Awaitable[None]
    ) -> Browsing:
        browsing.place = process.place
        try:
            await start
            await self._enforce(process, browsing)
            if process.courier:
                await process.courier.serve(browsing)
        except BaseException:
            await self.close(browsing)
            raise
        spawn(self._keep_enforcing(process, browsing))
        return browsing

    async def _enforce(self, process: Process, browsing: Browsing) -> None:
        if restrictions := self._restrictions:

            def blocklist() -> Blocklist:
                rules = restrictions.blocklist(browsing.host)
                allowed = browsing.options.allowed_patterns
                return rules.within(allowed) if allowed else rules

            await process.barrier.enforce(browsing, blocklist, restrictions.own_addresses())

    async def _keep_enforcing(self, process: Process, browsing: Browsing) -> None:
        """So that a rule holds as soon as it is saved, and not only from the next call."""
        while self.is_alive(browsing):
            revision = self._beacon.revision
            with suppress(Error):  # the next call tries again, and fails if it must
                await self._enforce(process, browsing)
            await anyio.sleep(_FOLLOW_SECONDS)
            await self._beacon.past(revision)


def _silent(place: str) -> Failure:
    return Failure(Category.TIMEOUT, f"Nothing was done: the browser ({place}) does not answer.")
