"""The Chromium processes. Sessions with equal launch options share one."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import anyio
from playwright.async_api import BrowserContext, Error

from pilothouse.browser import errors, profiles
from pilothouse.browser.attached import Attached, Choice
from pilothouse.browser.browsing import Browsing
from pilothouse.browser.connecting import deadline_to_explain, find_running, recent_targets
from pilothouse.browser.driver import Driver
from pilothouse.browser.endpoints import address_of
from pilothouse.browser.executable import find_browser
from pilothouse.browser.host import Host
from pilothouse.browser.launch import LaunchOptions
from pilothouse.browser.launcher import Launcher
from pilothouse.browser.process import Process, remove_scratch
from pilothouse.concurrency import spawn
from pilothouse.failures import Category, Failure, invalid

LINGER_SECONDS = 30  # an unused Chromium waits this long for the next session
CLOSE_SECONDS = 5


class BrowserPool:
    def __init__(self, folder: Path) -> None:
        """Temporary profiles go in `folder`, which is this pool's alone."""
        self._folder = folder
        remove_scratch(folder)  # what a killed hub left
        self.driver = Driver(self._lose_all)
        self._launcher = Launcher(self.driver, folder)
        self._processes: list[Process] = []
        # One for each process-to-be, so that a slow launch holds up only those who will share it.
        self._locks = WeakValueDictionary[object, asyncio.Lock]()

    @property
    def pids(self) -> list[int]:
        return [process.pid for process in self._processes if process.pid]

    @property
    def sandboxed(self) -> bool:
        return self._launcher.sandboxed

    def is_alive(self, browsing: Browsing) -> bool:
        return bool(self._owners(browsing))

    async def open(self, options: LaunchOptions, configured: str | None, host: Host) -> Browsing:
        windowed = options.headed or bool(options.extension)
        executable = find_browser(options.executable_path or configured, windowed=windowed)
        return await self._whole(self._open(options, executable, host))

    async def attach(self, options: LaunchOptions, host: Host, choose: Choice | None) -> Browsing:
        return await self._whole(self._attach(options, host, choose, deadline_to_explain()))

    async def ping(self, browsing: Browsing) -> None:
        """Fails if the browser has just died, the news of which takes a moment to arrive."""
        for process in self._owners(browsing):
            with anyio.CancelScope(deadline=deadline_to_explain()) as waiting:
                await process.ping()
                if process.courier:  # any other client that comes or goes undoes this
                    await process.courier.serve(browsing)
            if waiting.cancelled_caught:
                where = f" ({process.place})" if process.place else ""
                message = f"Nothing was done: the browser{where} does not answer."
                raise Failure(Category.TIMEOUT, message)

    async def scope_headers(self, browsing: Browsing, origin: str, headers: dict[str, str]) -> None:
        for process in self._owners(browsing):
            await process.barrier.scope_headers(browsing, origin, headers)

    async def close(self, browsing: Browsing) -> None:
        owners = self._owners(browsing)  # now, since a profile's browser ends with its context
        with anyio.move_on_after(CLOSE_SECONDS, shield=True):
            await browsing.close()
        for process in owners:
            process.sessions.remove(browsing)
            if process.options.persistent or process.options.attached:
                await self._retire(process)
            else:
                self._linger(process)

    async def stop(self) -> None:
        for process in list(self._processes):
            await self._retire(process)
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
        with suppress(Error, Failure):
            await self.close(await opening)

    async def _open(self, options: LaunchOptions, executable: str, host: Host) -> Browsing:
        exact = replace(options, executable_path=executable)
        async with self._lock(exact.of_process()):
            if options.persistent:
                process, context = await self._own(exact)
            else:
                process, context = await self._shared(exact, partial(self._launcher.shared, exact))
            browsing = Browsing(context, options, process.pid, host)
            process.sessions.append(browsing)
        return await self._start(process, browsing, browsing.start())

    async def _attach(
        self, options: LaunchOptions, host: Host, choose: Choice | None, deadline: float
    ) -> Browsing:
        chromium = (await self.driver.running()).chromium
        browser, endpoint = await find_running(chromium, options.cdp, deadline)
        place = f"attached {address_of(endpoint)}"
        process = await self._adopt(Process(browser, options, place=place, guest=True))
        recent = await recent_targets(endpoint)
        browsing = Attached(browser.contexts[0], options, host, self._all_sessions)
        process.sessions.append(browsing)
        return await self._start(process, browsing, browsing.join(recent, choose))

    async def _start(
        self, process: Process, browsing: Browsing, start: Awaitable[None]
    ) -> Browsing:
        browsing.place = process.place
        try:
            await start
            if process.courier:
                await process.courier.serve(browsing)
        except BaseException:
            await self.close(browsing)
            raise
        return browsing

    def _all_sessions(self) -> list[Browsing]:
        return [browsing for process in self._processes for browsing in process.sessions]

    def _owners(self, browsing: Browsing) -> list[Process]:
        return [process for process in self._processes if browsing in process.sessions]

    def _lock(self, options: LaunchOptions) -> asyncio.Lock:
        if options.persistent and not options.profile:
            return asyncio.Lock()  # nobody will share it
        return self._locks.setdefault(options.profile or options, asyncio.Lock())

    async def _shared(
        self, options: LaunchOptions, launch: Callable[[], Awaitable[Process]]
    ) -> tuple[Process, BrowserContext]:
        wanted = options.of_process()
        if process := next((each for each in self._processes if each.options == wanted), None):
            try:
                return process, await self._new_context(process, options)
            except Error as error:
                # A browser's contexts are reported closed a moment before its death is.
                if not errors.is_closure(error):
                    raise
                self._forget(process)
        process = await self._adopt(await launch())
        return process, await self._new_context(process, options)

    async def _new_context(self, process: Process, options: LaunchOptions) -> BrowserContext:
        self._linger(process)  # in case no context comes of it
        return await process.browser.new_context(**options.for_context())

    async def _own(self, options: LaunchOptions) -> tuple[Process, BrowserContext]:
        folder = options.profile
        in_place = folder and not profiles.is_chrome_profile(folder)
        if in_place and any(each.options.profile == folder for each in self._processes):
            raise invalid(f"The profile {folder} is open in another session. Close that first.")
        process, context = await self._launcher.own(options)
        return await self._adopt(process), context

    async def _adopt(self, process: Process) -> Process:
        process.browser.on("disconnected", lambda _: self._forget(process))
        try:
            await process.start()
        except BaseException:
            await self._retire(process)
            raise
        self._processes.append(process)
        return process

    def _lose_all(self) -> None:
        for process in list(self._processes):
            self._forget(process)

    def _forget(self, process: Process) -> None:
        if process in self._processes:
            self._processes.remove(process)
        for browsing in process.sessions:
            browsing.lose()
        remove_scratch(process.scratch)

    def _linger(self, process: Process) -> None:
        if process.retirement:
            process.retirement.cancel()
        process.retirement = asyncio.get_running_loop().call_later(
            LINGER_SECONDS, lambda: spawn(self._retire_if_unused(process))
        )

    async def _retire_if_unused(self, process: Process) -> None:
        async with self._lock(process.options):
            if not process.sessions:
                await self._retire(process)

    async def _retire(self, process: Process) -> None:
        """Ends a browser that was launched for the hub, and only disconnects from any other."""
        self._forget(process)
        with anyio.move_on_after(CLOSE_SECONDS, shield=True), suppress(Error):
            await process.browser.close()
        remove_scratch(process.scratch)
