"""The browsers that the hub is connected to, from their adoption to their end."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from typing import Any
from weakref import WeakValueDictionary

import anyio
from playwright.async_api import BrowserContext, Error

from pilothouse.base.concurrency import spawn
from pilothouse.browser import errors
from pilothouse.browser.launch.process import BrowserProcess, remove_scratch
from pilothouse.browser.session_browser import SessionBrowser

LINGER_SECONDS = 30  # an unused Chromium waits this long for the next session
CLOSE_SECONDS = 5


class BrowserProcesses:
    def __init__(self) -> None:
        self._all: list[BrowserProcess] = []
        self._locks = WeakValueDictionary[object, asyncio.Lock]()

    def __iter__(self) -> Iterator[BrowserProcess]:
        return iter(list(self._all))

    def of(self, browser: SessionBrowser) -> list[BrowserProcess]:
        """Its one process, or none if that has gone."""
        return [process for process in self._all if browser in process.sessions]

    def sessions(self) -> list[SessionBrowser]:
        return [browser for process in self._all for browser in process.sessions]

    def find(self, key: object) -> BrowserProcess | None:
        return next((process for process in self._all if process.key == key), None)

    def lock(self, key: object) -> asyncio.Lock:
        """One for each process-to-be, so a slow launch holds up only those who will share it."""
        return self._locks.setdefault(key, asyncio.Lock())

    async def share(
        self, key: object, launch: Callable[[], Awaitable[BrowserProcess]], settings: dict[str, Any]
    ) -> tuple[BrowserProcess, BrowserContext]:
        """A new context in the process with this key, whose lock the caller holds."""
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
        if process in self._all:
            process.on_loss()
        self._forget(process)

    def lose_all(self) -> None:
        for process in self:
            self.lose(process)

    def linger(self, process: BrowserProcess) -> None:
        if process.retirement:
            process.retirement.cancel()
        process.retirement = asyncio.get_running_loop().call_later(
            LINGER_SECONDS, lambda: spawn(self._retire_if_unused(process))
        )

    async def retire(self, process: BrowserProcess) -> None:
        """Ends a browser that was launched for the hub, and only disconnects from any other."""
        self._forget(process)
        with anyio.move_on_after(CLOSE_SECONDS, shield=True), suppress(Error):
            await process.browser.close()
        remove_scratch(process.scratch)

    async def _new_context(
        self, process: BrowserProcess, settings: dict[str, Any]
    ) -> BrowserContext:
        self.linger(process)  # in case no context comes of it
        return await process.browser.new_context(**settings)

    def _forget(self, process: BrowserProcess) -> None:
        if process in self._all:
            self._all.remove(process)
        for browser in process.sessions:
            browser.lose()
        remove_scratch(process.scratch)

    async def _retire_if_unused(self, process: BrowserProcess) -> None:
        async with self.lock(process.key):
            if not process.sessions:
                await self.retire(process)
