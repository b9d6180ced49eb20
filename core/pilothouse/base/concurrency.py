"""Provides the hub's async tools: change signals, background tasks, interrupts and time limits."""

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
    """Wakes all waiting tasks when hub state changes.

    It carries no data: each task checks its own condition again.
    """

    def __init__(self) -> None:
        self.revision = 0
        self._event = asyncio.Event()

    def notify(self) -> None:
        self.revision += 1
        self._event.set()
        self._event = asyncio.Event()

    async def wait_until(self, condition: Callable[[], object], seconds: float = math.inf) -> bool:
        """Wait until `condition` holds or `seconds` have passed, and return whether it holds."""
        with anyio.move_on_after(seconds):
            while not condition():
                await self._event.wait()
        return bool(condition())

    async def wait_past(self, revision: int) -> None:
        """Wait until there has been a change since `revision`."""
        await self.wait_until(lambda: self.revision > revision)


def spawn(work: Coroutine[Any, Any, object]) -> asyncio.Task[object]:
    """Start a background task where there is no task group, as in an event callback.

    The task is kept alive until it ends, and its failure is logged.
    """
    task = asyncio.create_task(work)
    _background.add(task)
    task.add_done_callback(_on_task_done)
    return task


def _on_task_done(task: asyncio.Task[Any]) -> None:
    _background.discard(task)
    if not task.cancelled() and (error := task.exception()):
        log_internal_error("A background task", error)


class Interruptible:
    """Marks work that another task can end, with an exception that the work then raises."""

    def __init__(self, summary: str = "") -> None:
        self.summary = summary
        self._scope = anyio.CancelScope()
        self._reason: Exception | None = None

    def interrupt(self, reason: Exception) -> None:
        """Cancel the work. If it is interrupted twice, it raises the first reason."""
        self._reason = self._reason or reason
        self._scope.cancel()

    @contextmanager
    def running(self, among: list["Interruptible"], changes: ChangeSignal) -> Iterator[None]:
        """Run the block as this work, listed in `among` for as long as it lasts."""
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
    """Limits time as `anyio.fail_after` does, but does not count the time in `untimed` blocks."""

    def __init__(self, seconds: float, *, strict: bool) -> None:
        """A `strict` limit also counts the time in `untimed` blocks."""
        self.uncounted = 0.0
        self._seconds = seconds
        self._strict = strict

    @contextmanager
    def running(self) -> Iterator[None]:
        """Run the block under the limit. Raises `TimeoutError` when the time is up."""
        token = _time_limit.set(None if self._strict else self)
        try:
            with anyio.fail_after(self._seconds) as self._scope:
                yield
        finally:
            _time_limit.reset(token)

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Move the deadline back by the time that the block takes."""
        started_at, deadline, self._scope.deadline = (
            anyio.current_time(),
            self._scope.deadline,
            math.inf,
        )
        try:
            yield
        finally:
            self.uncounted += (passed := anyio.current_time() - started_at)
            self._scope.deadline = deadline + passed


_time_limit = ContextVar[TimeLimit | None]("time_limit", default=None)


def untimed() -> AbstractContextManager[None]:
    """Pause the current `TimeLimit`, if there is one, for a block.

    Use it for work that grows with its data, and whose every piece has a time limit of its own.
    """
    limit = _time_limit.get()
    return limit.paused() if limit else nullcontext()
