"""Delivers a context's console messages at a rate that the hub can handle.

All sessions share one pipe to the driver, which a page that logs without pause would fill. So in a
flood the driver is told to send none, and is asked now and then for the latest that it has kept.
"""

import asyncio
import itertools
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress

import anyio
from playwright.async_api import BrowserContext, ConsoleMessage, Error, JSHandle, Page

from pilothouse.base.concurrency import spawn

BURST = 1200
PER_SECOND = 100
_CHARACTERS_PER_MESSAGE = 2000  # a longer one counts as several
_FIRST_PAUSE_SECONDS = 2
_DRIVER_KEEPS = 180  # for each page, at least


class ConsoleThrottle:
    """Passes messages on as they come, or only samples of them during a flood.

    `on_sampled` gets the messages of a sample, and `on_gap` is called when some were missed.
    """

    def __init__(
        self,
        context: BrowserContext,
        on_message: Callable[[ConsoleMessage], None],
        on_sampled: Callable[[ConsoleMessage], None],
        on_gap: Callable[[], None],
    ) -> None:
        self._context = context
        self._deliver = on_message
        self._deliver_sampled = on_sampled
        self._on_gap = on_gap
        self._allowance: float = BURST
        self._charged_at = time.monotonic()
        self._latest = 0.0  # the browser's time of the last message that was seen
        self._handles: deque[JSHandle] = deque()
        self._sampling: asyncio.Task[object] | None = None
        context.on("console", self._on_message)
        context.on("close", self._on_close)

    async def catch_up(self) -> None:
        """Takes a sample now, if there is a flood. Call it before the log is read or emptied."""
        if self._sampling:
            await self._sample()

    def _on_message(self, message: ConsoleMessage) -> None:
        self._latest = message.timestamp
        self._deliver(message)
        self._release(message)
        now = time.monotonic()
        refilled = min(BURST, self._allowance + (now - self._charged_at) * PER_SECOND)
        self._allowance, self._charged_at = refilled - _weight(message), now
        if self._allowance < 0:
            self._context.remove_listener("console", self._on_message)
            self._on_gap()
            self._sampling = spawn(self._sample_during_flood())

    def _on_close(self, _: BrowserContext) -> None:
        if self._sampling:
            self._sampling.cancel()

    async def _sample_during_flood(self) -> None:
        for doublings in itertools.count():  # since each sample lets some of the flood in
            await anyio.sleep(pause := _FIRST_PAUSE_SECONDS * 2**doublings)
            if _rate(await self._sample(), pause) < PER_SECOND / 2:
                break
        self._sampling, self._allowance = None, BURST
        self._context.on("console", self._on_message)

    async def _sample(self) -> list[ConsoleMessage]:
        """Delivers and returns the messages that the driver has kept and that are new."""
        pages = await asyncio.gather(*map(_kept_by_driver, self._context.pages))
        kept = sorted((each for page in pages for each in page), key=lambda m: m.timestamp)
        new = [message for message in kept if message.timestamp > self._latest]
        for message in new:
            self._latest = message.timestamp
            self._deliver_sampled(message)
        for message in kept:
            self._release(message)
        if len(new) >= _DRIVER_KEEPS:
            self._on_gap()
        return new

    def _release(self, message: ConsoleMessage) -> None:
        """Disposes of a message's arguments in the background.

        Playwright would keep each one, in the hub and in the driver, until its page closes.
        """
        if message.args and not self._handles:
            spawn(self._dispose())
        self._handles += message.args

    async def _dispose(self) -> None:
        while self._handles:  # one at a time, so that the calls of agents go in between
            with suppress(Error):
                await self._handles[0].dispose()
            self._handles.popleft()


def _rate(sample: list[ConsoleMessage], seconds: float) -> float:
    if len(sample) >= _DRIVER_KEEPS:  # the sample covers only the end of that time
        seconds = max(1, sample[-1].timestamp - sample[0].timestamp) / 1000
    return sum(map(_weight, sample)) / seconds


def _weight(message: ConsoleMessage) -> float:
    return 1 + len(message.text) / _CHARACTERS_PER_MESSAGE


async def _kept_by_driver(page: Page) -> list[ConsoleMessage]:
    def ignore(_: ConsoleMessage) -> None:
        pass

    # Asking also subscribes to the page's messages, and only a listener's removal undoes that.
    asking = asyncio.create_task(page.console_messages(filter="all"))
    page.on("console", ignore)
    await asyncio.sleep(0)
    page.remove_listener("console", ignore)
    with suppress(Error):
        return await asking
    return []
