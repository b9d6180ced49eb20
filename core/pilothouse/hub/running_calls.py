"""Calls as their clients follow them. A client that loses its line rejoins; no call runs twice."""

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
    def __init__(self, caller: Caller, rejoinable: bool) -> None:
        self.caller = caller
        self._patience = REJOIN_SECONDS * rejoinable
        self._changes = ChangeSignal()
        self._scope = anyio.CancelScope()
        self._followers = 0
        self._news: dict[str, Any] | None = None
        self._offered = self._cleared = 0  # a script's calls, counted

    def start(self, call: Callable[["RunningCall"], Awaitable[Reply]]) -> asyncio.Task[object]:
        async def run() -> None:
            with self._scope:  # not Task.cancel, which would cut through the pipeline's shields
                self._tell({"reply": await call(self)})

        self._task = spawn(run())
        self._task.add_done_callback(lambda _: self._changes.notify())
        return self._task

    def progress(self, message: str) -> None:
        self._tell({"progress": message})

    async def offer(self, tool_input: dict[str, Any]) -> None:
        """Hold one of a script's calls until the client has cleared it."""
        self._offered += 1
        self._tell({"before": tool_input, "number": self._offered})
        await self._changes.wait_until(lambda: self._cleared >= self._offered)

    def clear(self, number: int) -> None:
        self._cleared = max(self._cleared, number)
        self._changes.notify()

    async def abandon(self) -> Reply | None:
        """Gives the reply, if the call had ended already."""
        self._scope.cancel()
        await asyncio.wait([self._task])
        return (self._news or {}).get("reply")

    async def follow(self) -> AsyncGenerator[dict[str, Any]]:
        """The latest news, again at every heartbeat, until the call ends."""
        self._followers += 1
        self._changes.notify()
        try:
            while True:
                news = self._news
                if news:
                    yield news
                if (news and "reply" in news) or (self._task.done() and news is self._news):
                    return
                await self._after(news)
                if not self._news:
                    yield {}  # silence is how a client knows a frozen hub
        finally:
            self._followers -= 1
            if not self._task.done():
                spawn(self._abandon_if_unfollowed())

    async def _after(self, news: object) -> None:
        await self._changes.wait_until(
            lambda: self._news is not news or self._task.done(), HEARTBEAT_SECONDS
        )

    def _tell(self, news: dict[str, Any]) -> None:
        self._news = news
        self._changes.notify()

    async def _abandon_if_unfollowed(self) -> None:
        if not await self._changes.wait_until(lambda: self._followers, self._patience):
            await self.abandon()


class RunningCalls:
    def __init__(self) -> None:
        self.by_id: dict[str, RunningCall] = {}
        self._running: dict[RunningCall, str] = {}  # with the agent of each

    def check_room(self, agent: str) -> None:
        """Each call holds a socket, and a hub that has run out of those can serve nobody."""
        if countOf(self._running.values(), agent) >= CALLS_PER_AGENT:
            raise policy_blocked(
                f"You have {CALLS_PER_AGENT} calls under way, which is the limit. "
                "Repeat this when one has ended."
            )

    def open(
        self, id: str | None, caller: Caller, call: Callable[[RunningCall], Awaitable[Reply]]
    ) -> RunningCall:
        """Without an id, the call ends with its line."""
        exchange = RunningCall(caller, rejoinable=bool(id))
        task = exchange.start(call)
        self._running[exchange] = caller.agent
        task.add_done_callback(lambda _: self._running.pop(exchange))
        if id:
            self.by_id[id] = exchange
            forget = partial(self.by_id.pop, id, None)
            task.add_done_callback(lambda _: task.get_loop().call_later(_KEPT_SECONDS, forget))
        return exchange
