"""The hub's ways of waiting: for a change, in the background, until interrupted, for a time."""

import asyncio
import math
from collections.abc import Callable, Coroutine, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from typing import Any

import anyio

from pilothouse.base.error_log import log_internal_error

_background: set[asyncio.Task[Any]] = set()


class ChangeSignal:
    """Says that something in the hub changed. Waiters look for themselves, so none can lag."""

    def __init__(self) -> None:
        self.revision = 0
        self._event = asyncio.Event()

    def notify(self) -> None:
        self.revision += 1
        self._event.set()
        self._event = asyncio.Event()

    async def wait_until(self, condition: Callable[[], object], seconds: float = math.inf) -> bool:
        with anyio.move_on_after(seconds):
            while not condition():
                await self._event.wait()
        return bool(condition())

    async def wait_past(self, revision: int) -> None:
        await self.wait_until(lambda: self.revision > revision)


def spawn(work: Coroutine[Any, Any, object]) -> asyncio.Task[object]:
    """Start work from an event callback, where there is no task group to put it in."""
    task = asyncio.create_task(work)
    _background.add(task)
    task.add_done_callback(_reap)
    return task


def _reap(task: asyncio.Task[Any]) -> None:
    _background.discard(task)
    if not task.cancelled() and (error := task.exception()):
        log_internal_error("A background task", error)


class Interruptible:
    """Work that another task can end, by giving the exception that the work then raises."""

    def __init__(self, summary: str = "") -> None:
        self.summary = summary
        self._scope = anyio.CancelScope()
        self._reason: Exception | None = None

    def interrupt(self, reason: Exception) -> None:
        self._reason = self._reason or reason
        self._scope.cancel()

    @contextmanager
    def running(self, among: list["Interruptible"], changes: ChangeSignal) -> Iterator[None]:
        among.append(self)
        changes.notify()
        try:
            with self._scope:
                yield
        finally:
            among.remove(self)
            changes.notify()
        if self._reason and self._scope.cancelled_caught:
            raise self._reason


class TimeLimit:
    """`anyio.fail_after`, except that the time spent in `untimed` blocks is not counted."""

    def __init__(self, seconds: float, *, strict: bool) -> None:
        """A `strict` limit counts that time too."""
        self.uncounted = 0.0
        self._seconds = seconds
        self._strict = strict

    @contextmanager
    def running(self) -> Iterator[None]:
        token = _time_limit.set(None if self._strict else self)
        try:
            with anyio.fail_after(self._seconds) as self._scope:
                yield
        finally:
            _time_limit.reset(token)

    @contextmanager
    def paused(self) -> Iterator[None]:
        began, deadline, self._scope.deadline = anyio.current_time(), self._scope.deadline, math.inf
        try:
            yield
        finally:
            self.uncounted += (passed := anyio.current_time() - began)
            self._scope.deadline = deadline + passed


_time_limit = ContextVar[TimeLimit | None]("time_limit", default=None)


def untimed() -> AbstractContextManager[None]:
    """For work that grows with its data, and whose every piece has a time limit of its own."""
    limit = _time_limit.get()
    return limit.paused() if limit else nullcontext()
