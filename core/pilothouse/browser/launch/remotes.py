"""Chooses among `[[browser.remotes]]`: the least loaded one that is healthy."""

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
    """Describes a remote for a report. It holds no token, so it may be shown anywhere."""

    name: str
    kind: str
    address: str
    health: Health
    problem: str | None
    load: int
    capacity: int  # 0 once it is gone from the config, while its last sessions run


@dataclass(eq=False)
class RemoteState:
    """Holds a remote, and what the hub knows of its health and its load."""

    remote: Remote
    health: Health = "untried"
    problem: str | None = None
    slots: list["RemoteSlot"] = field(default_factory=list)
    retries: asyncio.Task[object] | None = None

    @property
    def load(self) -> int:
        return len({slot.owner for slot in self.slots})  # `fresh` has two slots for a moment

    def has_room_for(self, owner: BrowserOwner) -> bool:
        return self.load < self.remote.capacity or any(slot.owner is owner for slot in self.slots)


@dataclass(eq=False)
class RemoteSlot:
    """Stands for one browser's share of a remote's capacity."""

    remote_state: RemoteState
    owner: BrowserOwner


class Remotes:
    """Hands out slots on the configured remotes, and probes those that are down."""

    def __init__(self, probe: Callable[[RemoteState], Awaitable[object]]) -> None:
        """Makes an empty list. `probe` connects to a remote, or raises `Unreachable`."""
        self._probe = probe
        self._config: LiveConfig | None = None
        self._changes = ChangeSignal()
        self._states: dict[Remote, RemoteState] = {}
        self._queue: list[BrowserOwner] = []
        self._stopped = False

    def follow(self, config: LiveConfig, changes: ChangeSignal) -> None:
        """Takes the remotes from `config` from now on."""
        self._config, self._changes = config, changes

    @property
    def waiting(self) -> int:
        """Counts the sessions that are queued for a slot."""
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
            for each in self._states.values()
        ]

    @property
    def configured(self) -> bool:
        return bool(self._listed())

    async def acquire_slot(
        self, owner: BrowserOwner, failed: list[RemoteState], deadline: float
    ) -> RemoteSlot | None:
        """Waits in turn for a slot.

        Returns None if no remote is configured any more.

        A remote that is down is tried only if all are, and not if it has `failed` this session.
        """

        def usable() -> list[RemoteState]:
            listed = self._listed()
            healthy = [each for each in listed if each.health != "down"]
            return healthy or [each for each in listed if each not in failed]

        def with_room() -> list[RemoteState]:
            # A session that replaces its own browser takes nobody's turn.
            own = [each for each in usable() if any(slot.owner is owner for slot in each.slots)]
            return own or [s for s in usable() if self._queue[0] is owner and s.has_room_for(owner)]

        self._queue.insert(0 if failed else len(self._queue), owner)
        self._changes.notify()
        try:
            await self._changes.wait_until(
                lambda: with_room() or not usable(), deadline - anyio.current_time()
            )
            if not self.configured:
                return None
            if not with_room():
                raise self._no_slot(queued=bool(usable()))
            remote_state = min(with_room(), key=lambda each: each.load / each.remote.capacity)
            remote_state.slots.append(slot := RemoteSlot(remote_state, owner))
            return slot
        finally:
            self._queue.remove(owner)
            self._changes.notify()

    def release_slot(self, slot: RemoteSlot) -> None:
        if slot in slot.remote_state.slots:
            slot.remote_state.slots.remove(slot)
            self._changes.notify()

    def mark_up(self, remote_state: RemoteState) -> None:
        remote_state.health, remote_state.problem = "up", None
        self._changes.notify()

    def mark_down(self, remote_state: RemoteState, problem: str) -> None:
        """Records why a remote cannot be reached, and starts to probe it."""
        remote_state.health, remote_state.problem = "down", problem
        if not (self._stopped or (remote_state.retries and not remote_state.retries.done())):
            remote_state.retries = spawn(self._retry(remote_state))
        self._changes.notify()

    def stop(self) -> None:
        self._stopped = True
        for remote_state in self._states.values():
            if remote_state.retries:
                remote_state.retries.cancel()

    def _listed(self) -> list[RemoteState]:
        """Lists the remotes now in the config. One keeps its state if only its capacity changes."""
        listed = []
        for remote in self._config.settings.browser.remotes if self._config else []:
            identity = remote.model_copy(update={"capacity": 1})
            listed.append(remote_state := self._states.setdefault(identity, RemoteState(remote)))
            remote_state.remote = remote
        self._states = {key: s for key, s in self._states.items() if s in listed or s.slots}
        return listed

    async def _retry(self, remote_state: RemoteState) -> None:
        """Probes a remote that is down, so that no new session waits for a dead host."""
        pause = FIRST_RETRY_SECONDS
        while True:
            await anyio.sleep(pause)
            if remote_state.health != "down" or remote_state not in self._listed():
                return None
            try:
                await self._probe(remote_state)
            except Unreachable as problem:
                self.mark_down(remote_state, str(problem))
            else:
                return self.mark_up(remote_state)
            pause = min(pause * 2, LONGEST_RETRY_SECONDS)

    def _no_slot(self, queued: bool) -> Failure:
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
