"""Tracks the browsers that the hub is connected to, and ends those that are no longer used."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from typing import Any
from weakref import WeakValueDictionary

import anyio
from playwright.async_api import BrowserContext, Error

from pilothouse.base.concurrency import spawn
from pilothouse.browser import errors
from pilothouse.browser.launch.process import BrowserProcess, remove_temp_folder
from pilothouse.browser.session_browser import SessionBrowser

IDLE_SECONDS = 30  # an unused Chromium waits this long for the next session
CLOSE_SECONDS = 5


class BrowserProcesses:
    """Holds the live browser processes, and shares them between sessions."""

    def __init__(self) -> None:
        self._all: list[BrowserProcess] = []
        self._locks = WeakValueDictionary[object, asyncio.Lock]()

    def __iter__(self) -> Iterator[BrowserProcess]:
        return iter(list(self._all))

    def of(self, browser: SessionBrowser) -> list[BrowserProcess]:
        """Returns a list with the session's one process, or an empty one if that has gone."""
        return [process for process in self._all if browser in process.sessions]

    def sessions(self) -> list[SessionBrowser]:
        return [browser for process in self._all for browser in process.sessions]

    def find(self, key: object) -> BrowserProcess | None:
        return next((process for process in self._all if process.key == key), None)

    def lock(self, key: object) -> asyncio.Lock:
        """Returns the lock for a key, so that a slow launch delays only those who share it."""
        return self._locks.setdefault(key, asyncio.Lock())

    async def share(
        self, key: object, launch: Callable[[], Awaitable[BrowserProcess]], settings: dict[str, Any]
    ) -> tuple[BrowserProcess, BrowserContext]:
        """Makes a context in the process with this key, which is launched if there is none.

        The caller holds the key's lock.
        """
        if process := self.find(key):
            try:
                return process, await self._new_context(process, settings)
            except Error as error:
                # A browser's contexts are reported closed a moment before its death is.
                if not errors.is_closure(error):
                    raise
                self.lose(process)
        process = await self.adopt(await launch(), key)
        return process, await self._new_context(process, settings)

    async def adopt(self, process: BrowserProcess, key: object = None) -> BrowserProcess:
        """Starts a newly connected process and adds it. If that fails, the process is closed."""
        process.key = key
        process.browser.on("disconnected", lambda _: self.lose(process))
        try:
            await process.start()
        except BaseException:
            await self.retire(process)
            raise
        self._all.append(process)
        return process

    def lose(self, process: BrowserProcess) -> None:
        """Removes a process that has died or been cut off, and tells its sessions."""
        if process in self._all:
            process.on_loss()
        self._forget(process)

    def lose_all(self) -> None:
        for process in self:
            self.lose(process)

    def close_when_idle(self, process: BrowserProcess) -> None:
        """Closes a process after `IDLE_SECONDS`, unless it has a session by then."""
        if process.idle_timer:
            process.idle_timer.cancel()
        process.idle_timer = asyncio.get_running_loop().call_later(
            IDLE_SECONDS, lambda: spawn(self._close_if_unused(process))
        )

    async def retire(self, process: BrowserProcess) -> None:
        """Ends a browser that was launched for the hub, and only disconnects from any other."""
        self._forget(process)
        with anyio.move_on_after(CLOSE_SECONDS, shield=True), suppress(Error):
            await process.browser.close()
        remove_temp_folder(process.temp_folder)

    async def _new_context(
        self, process: BrowserProcess, settings: dict[str, Any]
    ) -> BrowserContext:
        self.close_when_idle(process)  # in case no context comes of it
        return await process.browser.new_context(**settings)

    def _forget(self, process: BrowserProcess) -> None:
        if process in self._all:
            self._all.remove(process)
        process.end()
        for browser in process.sessions:
            browser.lose()
        remove_temp_folder(process.temp_folder)

    async def _close_if_unused(self, process: BrowserProcess) -> None:
        async with self.lock(process.key):
            if not process.sessions:
                await self.retire(process)
