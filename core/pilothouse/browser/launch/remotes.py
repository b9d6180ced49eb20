"""The choice among `[[browser.remotes]]`: the least loaded one that is healthy."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Literal

import anyio

from pilothouse.base.concurrency import ChangeSignal, spawn
from pilothouse.base.failures import Category, Failure, NextAction, upstream_error
from pilothouse.browser.launch.connect import Unreachable
from pilothouse.browser.launch.endpoints import address_of
from pilothouse.browser.owner import BrowserOwner
from pilothouse.config.reloader import LiveConfig
from pilothouse.config.settings import Remote

FIRST_RETRY_SECONDS, LONGEST_RETRY_SECONDS = 1, 30

Health = Literal["untried", "up", "down"]


@dataclass(frozen=True)
class RemoteStatus:
    """Holds no token, so it may be shown anywhere."""

    name: str
    kind: str
    address: str
    health: Health
    problem: str | None
    load: int
    capacity: int  # 0 once it is gone from the config, while its last sessions run


@dataclass(eq=False)
class RemoteState:
    """A remote, and what the hub knows of it."""

    remote: Remote
    health: Health = "untried"
    problem: str | None = None
    seats: list["RemoteSlot"] = field(default_factory=list)
    retries: asyncio.Task[object] | None = None

    @property
    def load(self) -> int:
        return len({seat.host for seat in self.seats})  # `fresh` has two seats for a moment

    def has_room_for(self, host: BrowserOwner) -> bool:
        return self.load < self.remote.capacity or any(seat.host is host for seat in self.seats)


@dataclass(eq=False)
class RemoteSlot:
    station: RemoteState
    host: BrowserOwner


class Remotes:
    def __init__(self, probe: Callable[[RemoteState], Awaitable[object]]) -> None:
        """`probe` connects, or raises `Unreachable`."""
        self._probe = probe
        self._config: LiveConfig | None = None
        self._changes = ChangeSignal()
        self._stations: dict[Remote, RemoteState] = {}
        self._queue: list[BrowserOwner] = []
        self._stopped = False

    def follow(self, config: LiveConfig, changes: ChangeSignal) -> None:
        self._config, self._changes = config, changes

    @property
    def waiting(self) -> int:
        """How many sessions are queued for a seat."""
        return len(self._queue)

    def status(self) -> list[RemoteStatus]:
        listed = self._listed()
        return [
            RemoteStatus(
                each.remote.name,
                each.remote.kind,
                address_of(each.remote.url),
                each.health,
                each.problem,
                each.load,
                each.remote.capacity if each in listed else 0,
            )
            for each in self._stations.values()
        ]

    @property
    def configured(self) -> bool:
        return bool(self._listed())

    async def seat(
        self, host: BrowserOwner, failed: list[RemoteState], deadline: float
    ) -> RemoteSlot | None:
        """Waits its turn for one. None if no remote is configured any more.

        One that is down is tried only as the last hope, and not if it has `failed` this session.
        """

        def usable() -> list[RemoteState]:
            listed = self._listed()
            healthy = [each for each in listed if each.health != "down"]
            return healthy or [each for each in listed if each not in failed]

        def roomy() -> list[RemoteState]:
            # A session that replaces its own browser takes nobody's turn.
            own = [each for each in usable() if any(seat.host is host for seat in each.seats)]
            return own or [s for s in usable() if self._queue[0] is host and s.has_room_for(host)]

        self._queue.insert(0 if failed else len(self._queue), host)
        self._changes.notify()
        try:
            await self._changes.wait_until(
                lambda: roomy() or not usable(), deadline - anyio.current_time()
            )
            if not self.configured:
                return None
            if not roomy():
                raise self._no_seat(queued=bool(usable()))
            station = min(roomy(), key=lambda each: each.load / each.remote.capacity)
            station.seats.append(seat := RemoteSlot(station, host))
            return seat
        finally:
            self._queue.remove(host)
            self._changes.notify()

    def vacate(self, seat: RemoteSlot) -> None:
        if seat in seat.station.seats:
            seat.station.seats.remove(seat)
            self._changes.notify()

    def mark_up(self, station: RemoteState) -> None:
        station.health, station.problem = "up", None
        self._changes.notify()

    def mark_down(self, station: RemoteState, problem: str) -> None:
        station.health, station.problem = "down", problem
        if not (self._stopped or (station.retries and not station.retries.done())):
            station.retries = spawn(self._retry(station))
        self._changes.notify()

    def stop(self) -> None:
        self._stopped = True
        for station in self._stations.values():
            if station.retries:
                station.retries.cancel()

    def _listed(self) -> list[RemoteState]:
        """Those in the config as it is now. One keeps its state if only its capacity changes."""
        listed = []
        for remote in self._config.settings.browser.remotes if self._config else []:
            identity = remote.model_copy(update={"capacity": 1})
            listed.append(station := self._stations.setdefault(identity, RemoteState(remote)))
            station.remote = remote
        self._stations = {key: s for key, s in self._stations.items() if s in listed or s.seats}
        return listed

    async def _retry(self, station: RemoteState) -> None:
        """In the background, so that no new session has to wait for a host that may be dead."""
        pause = FIRST_RETRY_SECONDS
        while True:
            await anyio.sleep(pause)
            if station.health != "down" or station not in self._listed():
                return None
            try:
                await self._probe(station)
            except Unreachable as problem:
                self.mark_down(station, str(problem))
            else:
                return self.mark_up(station)
            pause = min(pause * 2, LONGEST_RETRY_SECONDS)

    def _no_seat(self, queued: bool) -> Failure:
        states = "; ".join(
            f"{each.remote.name} is down: {each.problem}"
            if each.health == "down"
            else f"{each.remote.name} has {each.load} of {each.remote.capacity} sessions"
            for each in self._listed()
        )
        if not queued:
            return upstream_error(
                f"No remote browser can be reached ({states}). Tell the operator."
            )
        return Failure(
            Category.TIMEOUT,
            f"No remote browser had room in time, so nothing was done ({states}). Close a "
            "session, or repeat the call with a longer timeoutMs.",
            NextAction("list-sessions", "See what is open.", ("session", "list")),
        )
