"""The Chromium processes. Sessions with equal launch options share one."""

import asyncio
import logging
import os
import shutil
import tempfile
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import anyio
import anyio.to_thread
from playwright.async_api import Browser, BrowserContext, CDPSession, Error

from pilothouse.browser import errors, profiles
from pilothouse.browser.barrier import Barrier
from pilothouse.browser.browsing import Browsing, Host
from pilothouse.browser.driver import Driver
from pilothouse.browser.executable import find_browser
from pilothouse.browser.launch import LaunchOptions
from pilothouse.concurrency import spawn
from pilothouse.failures import Failure, invalid

LINGER_SECONDS = 30  # an unused Chromium waits this long for the next session
CLOSE_SECONDS = 5
LAUNCH_MS = 30_000
# Playwright keeps Chromium from the system's key store, where a real profile's cookie key is.
_NO_KEY_STORE = ("--password-store=basic", "--use-mock-keychain")

Launched = TypeVar("Launched")


@dataclass(eq=False)
class _Process:
    browser: Browser
    options: LaunchOptions
    scratch: Path | None = None  # a profile folder that ends with the process
    pid: int | None = None
    sessions: list[Browsing] = field(default_factory=list)
    retirement: asyncio.TimerHandle | None = None
    cdp: CDPSession = field(init=False)
    barrier: Barrier = field(init=False)


class BrowserPool:
    def __init__(self, folder: Path) -> None:
        """Temporary profiles go in `folder`, which is this pool's alone."""
        self._folder = folder
        _remove(folder)  # what a killed hub left
        self.driver = Driver(self._lose_all)
        self._processes: list[_Process] = []
        # One for each process-to-be, so that a slow launch holds up only those who will share it.
        self._locks = WeakValueDictionary[object, asyncio.Lock]()
        # Chromium refuses to run its sandbox as root.
        self.sandboxed = os.geteuid() != 0

    @property
    def pids(self) -> list[int]:
        return [process.pid for process in self._processes if process.pid]

    def is_alive(self, browsing: Browsing) -> bool:
        return bool(self._owners(browsing))

    async def open(self, options: LaunchOptions, configured: str | None, host: Host) -> Browsing:
        windowed = options.headed or bool(options.extension)
        executable = find_browser(options.executable_path or configured, windowed=windowed)
        # The driver goes on with a launch that is cancelled, so it is awaited and then undone.
        opening = asyncio.create_task(self._open(options, executable, host))
        try:
            return await asyncio.shield(opening)
        except asyncio.CancelledError:
            spawn(self._abandon(opening))
            raise

    async def ping(self, browsing: Browsing) -> None:
        """Fails if the browser has just died, the news of which takes a moment to arrive."""
        for process in self._owners(browsing):
            await process.cdp.send("Browser.getVersion")

    async def scope_headers(self, browsing: Browsing, origin: str, headers: dict[str, str]) -> None:
        for process in self._owners(browsing):
            await process.barrier.scope_headers(browsing, origin, headers)

    async def close(self, browsing: Browsing) -> None:
        owners = self._owners(browsing)  # now, since a profile's browser ends with its context
        with anyio.move_on_after(CLOSE_SECONDS, shield=True):
            await browsing.close()
        for process in owners:
            process.sessions.remove(browsing)
            if process.options.persistent:
                await self._retire(process)
            else:
                self._linger(process)

    async def stop(self) -> None:
        for process in list(self._processes):
            await self._retire(process)
        await self.driver.stop()
        _remove(self._folder)  # a killed hub's browsers may have written on as this one started

    async def _open(self, options: LaunchOptions, executable: str, host: Host) -> Browsing:
        exact = replace(options, executable_path=executable)
        async with self._lock(exact.of_process()):
            process, context = await (self._own if options.persistent else self._shared)(exact)
            browsing = Browsing(context, options, process.pid, host)
            process.sessions.append(browsing)
        try:
            await browsing.start()
        except BaseException:
            await self.close(browsing)
            raise
        return browsing

    async def _abandon(self, opening: Awaitable[Browsing]) -> None:
        with suppress(Error, Failure):
            await self.close(await opening)

    def _owners(self, browsing: Browsing) -> list[_Process]:
        return [process for process in self._processes if browsing in process.sessions]

    def _lock(self, options: LaunchOptions) -> asyncio.Lock:
        if options.persistent and not options.profile:
            return asyncio.Lock()  # nobody will share it
        return self._locks.setdefault(options.profile or options, asyncio.Lock())

    async def _shared(self, options: LaunchOptions) -> tuple[_Process, BrowserContext]:
        wanted = options.of_process()
        if process := next((each for each in self._processes if each.options == wanted), None):
            try:
                return process, await self._new_context(process, options)
            except Error as error:
                # A browser's contexts are reported closed a moment before its death is.
                if not errors.is_closure(error):
                    raise
                self._forget(process)
        browser = await self._launch((await self.driver.running()).chromium.launch, options)
        process = await self._adopt(_Process(browser, wanted))
        return process, await self._new_context(process, options)

    async def _new_context(self, process: _Process, options: LaunchOptions) -> BrowserContext:
        self._linger(process)  # in case no context comes of it
        return await process.browser.new_context(**options.for_context())

    async def _own(self, options: LaunchOptions) -> tuple[_Process, BrowserContext]:
        folder, scratch = options.profile, None
        borrowed = folder if folder and profiles.is_chrome_profile(folder) else None
        if borrowed or not folder:
            self._folder.mkdir(0o700, exist_ok=True)
            folder = scratch = Path(tempfile.mkdtemp(prefix="profile-", dir=self._folder))
        elif any(each.options.profile == folder for each in self._processes):
            raise invalid(f"The profile {folder} is open in another session. Close that first.")
        try:
            folder.mkdir(0o700, parents=True, exist_ok=True)
            if borrowed:
                await anyio.to_thread.run_sync(profiles.copy_profile, borrowed, folder)
            launch = (await self.driver.running()).chromium.launch_persistent_context
            context = await self._launch(
                partial(launch, folder, **options.for_context()),
                options,
                *(_NO_KEY_STORE if borrowed else ()),
            )
        except BaseException:
            _remove(scratch)
            raise
        assert context.browser
        return await self._adopt(_Process(context.browser, options.of_process(), scratch)), context

    async def _launch(
        self, launch: Callable[..., Awaitable[Launched]], options: LaunchOptions, *dropped: str
    ) -> Launched:
        keywords: dict[str, Any] = {
            **options.for_process(),
            "executable_path": options.executable_path,
            "timeout": LAUNCH_MS,
            # The hub ends its browsers itself, after it has saved their sessions.
            "handle_sigint": False,
            "handle_sigterm": False,
            "handle_sighup": False,
        }
        keywords.setdefault("ignore_default_args", []).extend(dropped)
        while True:
            sandboxed = self.sandboxed
            try:
                return await launch(**keywords, chromium_sandbox=sandboxed)
            except Error as error:
                if not (sandboxed and errors.lacks_sandbox(error)):
                    raise errors.launch_failure(error, str(options.executable_path)) from None
                logging.getLogger(__name__).warning("This system cannot sandbox Chromium.")
                self.sandboxed = False

    async def _adopt(self, process: _Process) -> _Process:
        process.browser.on("disconnected", lambda _: self._forget(process))
        process.cdp = cdp = await process.browser.new_browser_cdp_session()
        process.barrier = Barrier(cdp, process.options, process.sessions)
        await process.barrier.raise_()
        running = (await cdp.send("SystemInfo.getProcessInfo"))["processInfo"]
        process.pid = next(each["id"] for each in running if each["type"] == "browser")
        self._processes.append(process)
        return process

    def _lose_all(self) -> None:
        for process in list(self._processes):
            self._forget(process)

    def _forget(self, process: _Process) -> None:
        if process in self._processes:
            self._processes.remove(process)
        for browsing in process.sessions:
            browsing.lose()
        _remove(process.scratch)

    def _linger(self, process: _Process) -> None:
        if process.retirement:
            process.retirement.cancel()
        process.retirement = asyncio.get_running_loop().call_later(
            LINGER_SECONDS, lambda: spawn(self._retire_if_unused(process))
        )

    async def _retire_if_unused(self, process: _Process) -> None:
        async with self._lock(process.options):
            if not process.sessions:
                await self._retire(process)

    async def _retire(self, process: _Process) -> None:
        self._forget(process)
        with anyio.move_on_after(CLOSE_SECONDS, shield=True), suppress(Error):
            await process.browser.close()
        _remove(process.scratch)


def _remove(scratch: Path | None) -> None:
    if scratch:
        shutil.rmtree(scratch, ignore_errors=True)
