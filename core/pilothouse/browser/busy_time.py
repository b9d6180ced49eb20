"""Measures how long a page has been too busy to answer, so that a wait need not count that time."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import anyio

from pilothouse.base.concurrency import spawn
from pilothouse.browser.tab import Tab

_INTERVAL_SECONDS = 0.25
_PROMPT_SECONDS = 0.25  # an answer that comes within this time is not a busy page's


class BusyTime:
    """Adds up the time for which a page leaves our questions unanswered."""

    def __init__(self) -> None:
        self._total = 0.0
        self._asked_at: float | None = None

    @property
    def seconds(self) -> float:
        """The total so far, with a question that is still open."""
        delay = time.monotonic() - self._asked_at if self._asked_at else 0
        return self._total + (delay if delay > _PROMPT_SECONDS else 0)

    @contextmanager
    def measuring(self, tab: Tab | None) -> Iterator[None]:
        """Asks the page at intervals during the block. A quick block ends before the first."""
        task = spawn(self._keep_asking(tab)) if tab else None
        try:
            yield
        finally:
            if task:
                task.cancel()

    @contextmanager
    def move_on_after(self, seconds: float) -> Iterator[None]:
        """Works as `anyio.move_on_after` does, but counts only the time when the page answers."""
        end = time.monotonic() - self.seconds + seconds

        async def expire() -> None:
            while (left := end + self.seconds - time.monotonic()) > 0:
                await anyio.sleep(max(left, _PROMPT_SECONDS))
            scope.cancel()

        with anyio.CancelScope() as scope:
            task = spawn(expire())
            try:
                yield
            finally:
                task.cancel()

    async def _keep_asking(self, tab: Tab) -> None:
        await tab.attached.wait()
        while tab.target_id:
            await anyio.sleep(_INTERVAL_SECONDS)
            self._asked_at = time.monotonic()
            await tab.catch_up()
            self._total, self._asked_at = self.seconds, None
