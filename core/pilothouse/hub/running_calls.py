"""Runs calls apart from their HTTP requests, so a client can rejoin one and none runs twice."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable
from functools import partial
from operator import countOf
from typing import Any

import anyio

from pilothouse.base.concurrency import ChangeSignal, spawn
from pilothouse.base.failures import policy_blocked
from pilothouse.pipeline.caller import Caller, Reply

CALLS_PER_AGENT = 100
HEARTBEAT_SECONDS = 5
REJOIN_SECONDS = 3  # how long a call goes on with nobody following it
_KEPT_SECONDS = 15  # how long its reply can still be fetched


class RunningCall:
    """Runs one call as a task, and streams its progress and reply to the clients that follow it.

    The call is cancelled if no client follows it for `REJOIN_SECONDS`, or at once if it is not
    `rejoinable`.
    """

    def __init__(self, caller: Caller, rejoinable: bool) -> None:
        self.caller = caller
        self._rejoin_seconds = REJOIN_SECONDS if rejoinable else 0
        self._changes = ChangeSignal()
        self._scope = anyio.CancelScope()
        self._followers = 0
        self._latest: dict[str, Any] | None = None
        self._announced = self._allowed = 0  # a script's calls, counted

    def start(self, call: Callable[["RunningCall"], Awaitable[Reply]]) -> asyncio.Task[object]:
        async def run() -> None:
            with self._scope:  # not Task.cancel, which would cut through the pipeline's shields
                self._publish({"reply": await call(self)})

        self._task = spawn(run())
        self._task.add_done_callback(lambda _: self._changes.notify())
        return self._task

    def progress(self, message: str) -> None:
        self._publish({"progress": message})

    async def announce(self, tool_input: dict[str, Any]) -> None:
        """Sends one of a script's calls to the client, and waits until the client allows it."""
        self._announced += 1
        self._publish({"before": tool_input, "number": self._announced})
        await self._changes.wait_until(lambda: self._allowed >= self._announced)

    def allow(self, number: int) -> None:
        """Lets the script's calls go on, up to the one with this number."""
        self._allowed = max(self._allowed, number)
        self._changes.notify()

    async def abandon(self) -> Reply | None:
        """Cancels the call and waits for it to end. Returns its reply, if it had one already."""
        self._scope.cancel()
        await asyncio.wait([self._task])
        return (self._latest or {}).get("reply")

    async def follow(self) -> AsyncGenerator[dict[str, Any]]:
        """Yields the latest line, at each change and each heartbeat, until the call ends."""
        self._followers += 1
        self._changes.notify()
        try:
            while True:
                line = self._latest
                if line:
                    yield line
                if (line and "reply" in line) or (self._task.done() and line is self._latest):
                    return
                await self._wait_for_next(line)
                if not self._latest:
                    yield {}  # a heartbeat: a client takes silence for a frozen hub
        finally:
            self._followers -= 1
            if not self._task.done():
                spawn(self._abandon_if_unfollowed())

    async def _wait_for_next(self, line: object) -> None:
        await self._changes.wait_until(
            lambda: self._latest is not line or self._task.done(), HEARTBEAT_SECONDS
        )

    def _publish(self, line: dict[str, Any]) -> None:
        self._latest = line
        self._changes.notify()

    async def _abandon_if_unfollowed(self) -> None:
        if not await self._changes.wait_until(lambda: self._followers, self._rejoin_seconds):
            await self.abandon()


class RunningCalls:
    """Keeps the running calls, and for a short time those that have ended, by their ids."""

    def __init__(self) -> None:
        self.by_id: dict[str, RunningCall] = {}
        self._running: dict[RunningCall, str] = {}  # with the agent of each

    def check_room(self, agent: str) -> None:
        """Raises if the agent has `CALLS_PER_AGENT` calls running.

        Each call holds a socket, and a hub that has run out of sockets can serve nobody.
        """
        if countOf(self._running.values(), agent) >= CALLS_PER_AGENT:
            raise policy_blocked(
                f"You have {CALLS_PER_AGENT} calls under way, which is the limit. "
                "Repeat this when one has ended."
            )

    def open(
        self, id: str | None, caller: Caller, call: Callable[[RunningCall], Awaitable[Reply]]
    ) -> RunningCall:
        """Starts a call. Without an id it cannot be rejoined, so it ends with its connection."""
        running_call = RunningCall(caller, rejoinable=bool(id))
        task = running_call.start(call)
        self._running[running_call] = caller.agent
        task.add_done_callback(lambda _: self._running.pop(running_call))
        if id:
            self.by_id[id] = running_call
            forget = partial(self.by_id.pop, id, None)
            task.add_done_callback(lambda _: task.get_loop().call_later(_KEPT_SECONDS, forget))
        return running_call
