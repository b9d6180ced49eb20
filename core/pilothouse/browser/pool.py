"""The Chromium processes. Sessions with equal launch options share one."""

import asyncio
import logging
import os
import tempfile
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import anyio
from playwright.async_api import Browser, BrowserContext, Error, Playwright, async_playwright

from pilothouse.browser import errors
from pilothouse.browser.barrier import Barrier
from pilothouse.browser.browsing import Browsing, Host
from pilothouse.browser.executable import find_browser
from pilothouse.browser.launch import LaunchOptions
from pilothouse.concurrency import spawn
from pilothouse.failures import invalid

LINGER_SECONDS = 30  # an unused Chromium waits this long for the next session
CLOSE_SECONDS = 5

Launched = TypeVar("Launched")


@dataclass(eq=False)
class _Process:
    browser: Browser
    options: LaunchOptions
    scratch: tempfile.TemporaryDirectory[str] | None = None
    pid: int | None = None
    sessions: list[Browsing] = field(default_factory=list)
    retirement: asyncio.TimerHandle | None = None


class BrowserPool:
    def __init__(self) -> None:
        self._driver: Playwright | None = None
        self._processes: list[_Process] = []
        self._lock = anyio.Lock()
        # Chromium refuses to run its sandbox as root.
        self.sandboxed = os.geteuid() != 0

    @property
    def pids(self) -> list[int]:
        return [process.pid for process in self._processes if process.pid]

    async def open(self, options: LaunchOptions, configured: str | None, host: Host) -> Browsing:
        windowed = options.headed or bool(options.extension)
        executable = find_browser(options.executable_path or configured, windowed=windowed)
        async with self._lock:
            process, context = await self._context(replace(options, executable_path=executable))
            browsing = Browsing(context, options, process.pid, host)
            process.sessions.append(browsing)
            if process.retirement:
                process.retirement.cancel()
        try:
            await browsing.start()
        except BaseException:
            await self.close(browsing)
            raise
        return browsing

    async def close(self, browsing: Browsing) -> None:
        with anyio.move_on_after(CLOSE_SECONDS, shield=True):
            await browsing.close()
        for process in list(self._processes):
            if browsing in process.sessions:
                process.sessions.remove(browsing)
                if process.options.persistent:
                    await self._retire(process)
                elif not process.sessions:
                    process.retirement = asyncio.get_running_loop().call_later(
                        LINGER_SECONDS,
                        lambda p=process: spawn(self._retire_if_unused(p)),  # type: ignore[misc]
                    )

    async def stop(self) -> None:
        for process in list(self._processes):
            await self._retire(process)
        if self._driver:
            with anyio.move_on_after(CLOSE_SECONDS):
                await self._driver.stop()

    async def _context(self, options: LaunchOptions) -> tuple[_Process, BrowserContext]:
        wanted = options.of_process()
        if options.profile and any(p.options.profile == options.profile for p in self._processes):
            raise invalid(f"The profile {options.profile} is open in another session.")
        self._driver = self._driver or await async_playwright().start()
        chromium = self._driver.chromium
        if options.persistent:
            scratch = None if options.profile else tempfile.TemporaryDirectory()
            folder = scratch.name if scratch else str(options.profile)
            context = await self._launch(
                lambda **keywords: chromium.launch_persistent_context(
                    folder, **keywords, **options.for_context()
                ),
                options,
            )
            assert context.browser
            return await self._adopt(_Process(context.browser, wanted, scratch)), context
        process = next((p for p in self._processes if p.options == wanted), None)
        if process is None:
            browser = await self._launch(chromium.launch, options)
            process = await self._adopt(_Process(browser, wanted))
        return process, await process.browser.new_context(**options.for_context())

    async def _launch(
        self, launch: Callable[..., Awaitable[Launched]], options: LaunchOptions
    ) -> Launched:
        keywords: dict[str, Any] = {
            **options.for_process(),
            "executable_path": options.executable_path,
            # The hub ends its browsers itself, after it has saved their sessions.
            "handle_sigint": False,
            "handle_sigterm": False,
            "handle_sighup": False,
        }
        while True:
            try:
                return await launch(**keywords, chromium_sandbox=self.sandboxed)
            except Error as error:
                if not (self.sandboxed and errors.lacks_sandbox(error)):
                    raise errors.launch_failure(error, str(options.executable_path)) from None
                logging.getLogger(__name__).warning("This system cannot sandbox Chromium.")
                self.sandboxed = False

    async def _adopt(self, process: _Process) -> _Process:
        process.browser.on("disconnected", lambda _: self._forget(process))
        cdp = await process.browser.new_browser_cdp_session()
        await Barrier(cdp, process.options, process.sessions).raise_()
        running = (await cdp.send("SystemInfo.getProcessInfo"))["processInfo"]
        process.pid = next(each["id"] for each in running if each["type"] == "browser")
        self._processes.append(process)
        return process

    def _forget(self, process: _Process) -> None:
        if process in self._processes:
            self._processes.remove(process)
        for browsing in process.sessions:
            browsing.lose()

    async def _retire_if_unused(self, process: _Process) -> None:
        async with self._lock:
            if not process.sessions:
                await self._retire(process)

    async def _retire(self, process: _Process) -> None:
        self._forget(process)
        with anyio.move_on_after(CLOSE_SECONDS, shield=True), suppress(Error):
            await process.browser.close()
        if process.scratch:
            process.scratch.cleanup()
