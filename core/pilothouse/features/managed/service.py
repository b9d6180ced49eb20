"""The hub's managed sessions: their keys, their two timers and their end."""

import asyncio
import logging
import time
from collections import defaultdict
from functools import partial

from pilothouse.base.concurrency import spawn
from pilothouse.base.effects import Permission
from pilothouse.base.failures import Failure, invalid
from pilothouse.features.managed.model import ManagedSession, Reason
from pilothouse.features.recording.service import Recordings
from pilothouse.sessions.manager import SessionManager
from pilothouse.sessions.requests import OperatorRequests
from pilothouse.sessions.session import Session
from pilothouse.storage.vault import Vault

SHELF = "managed"
KEPT_SECONDS = 24 * 3600  # how long an ended session's key and receipt are remembered
_MEASURE_SECONDS = 15


class ManagedSessions:
    def __init__(
        self,
        sessions: SessionManager,
        requests: OperatorRequests,
        recordings: Recordings,
        vault: Vault,
    ) -> None:
        self.all: dict[str, ManagedSession] = {}
        # What the operator approved of each creation, so that a lost reply asks nobody twice.
        self.approved: dict[str, set[Permission]] = defaultdict(set)
        self._endings: dict[str, asyncio.Task[object]] = {}
        self._sessions = sessions
        self._requests = requests
        self._recordings = recordings
        self._vault = vault
        for lease in vault.load_all(SHELF, ManagedSession).values():
            lease.reason = lease.reason or "hub-died"
            self.all[lease.id] = lease

    def expires_at(self, session: Session) -> float | None:
        lease = self._running(session)
        return lease.expires_at if lease else None

    def idle_deadline(self, session: Session) -> float | None:
        """None while somebody is there, since the idle timer is not running then."""
        if not (lease := self._running(session)) or self._is_attended(session):
            return None
        return time.time() + lease.idle_minutes * 60 - (time.monotonic() - session.used_at)

    def by_id(self, id: str) -> ManagedSession:
        lease = self.all.get(id)
        if lease and lease.started_at:
            return lease
        raise invalid(f"There is no managed session {id}. An ended one is remembered for a day.")

    def by_key(self, agent: str, key: str) -> ManagedSession | None:
        """Also one that is not there yet, or no longer."""
        return next((e for e in self.all.values() if (e.agent, e.key) == (agent, key)), None)

    def reserve(self, lease: ManagedSession) -> None:
        """Takes its key. `start` or `abandon` must follow."""
        self.all[lease.id] = lease

    def start(self, lease: ManagedSession, session: Session) -> None:
        now = time.time()
        # First, so that a session which the next hub could not account for is not handed over.
        times = {"started_at": now, "measured_at": now}
        self._vault.put(SHELF, lease.id, lease.model_dump() | times)
        lease.started_at = lease.measured_at = now
        session.used_at, session.call_count = time.monotonic(), 0
        # Closers run from the last, so a recording is finished by the time that it is measured.
        session.closers.insert(0, partial(self._settle, lease, session))
        session.changed()

    async def abandon(self, session: Session) -> None:
        """Frees the key and the browser of a creation that did not succeed."""
        lease = self.all.get(session.name)
        if lease and not lease.started_at:
            self._forget(lease)
            await self._sessions.close(session)
            self._sessions.forget(session)

    def count_task_step(self, session: Session) -> None:
        if lease := self._running(session):
            lease.task_steps += 1

    def require_running(self, session: Session) -> ManagedSession:
        lease = self.all.get(session.name)
        if lease and lease.running and not session.browser:
            self._begin_ending(lease, session, "browser-died")
        if lease and lease.reason:
            raise lease.gone()
        if not (lease and lease.running):
            raise session.loss()
        return lease

    async def close(self, lease: ManagedSession, reason: Reason = "closed") -> None:
        """Returns once the receipt is final."""
        if lease.running:
            session = self._session(lease)
            self._begin_ending(lease, session, reason if session.browser else "browser-died")
        if ending := self._endings.get(lease.id):
            await asyncio.shield(ending)

    def sweep(self) -> None:
        now, cutoff = time.time(), self._vault.clock.cutoff(KEPT_SECONDS)
        for session in self._sessions.live:
            if self._is_attended(session):
                session.used_at = time.monotonic()
        for lease in list(self.all.values()):
            if lease.running:
                self._watch(lease, self._session(lease), now)
            elif lease.reason and lease.measured_at < cutoff:
                self._forget(lease)

    async def stop(self) -> None:
        await asyncio.gather(*(self.close(each, "hub-stopped") for each in list(self.all.values())))

    def _session(self, lease: ManagedSession) -> Session:
        return self._sessions.claim(lease.id, "named", lease.agent)

    def _running(self, session: Session) -> ManagedSession | None:
        lease = self.all.get(session.name)
        return lease if lease and lease.running else None

    def _is_attended(self, session: Session) -> bool:
        waiting = self._requests.of_session(session.name)  # a call that was set aside for a person
        return bool(session.calls or waiting or session.helm or session.link_clients.total())

    def _watch(self, lease: ManagedSession, session: Session, now: float) -> None:
        idle_deadline = self.idle_deadline(session)
        if not session.browser:
            self._begin_ending(lease, session, "browser-died")
        elif now >= lease.expires_at:
            self._begin_ending(lease, session, "expired")
            session.interrupt(lease.gone())
        elif idle_deadline is not None and now >= idle_deadline:
            self._begin_ending(lease, session, "idle")
        elif now > lease.measured_at + _MEASURE_SECONDS:
            lease.measured_at = now
            self._store(lease, session)

    def _begin_ending(self, lease: ManagedSession, session: Session, reason: Reason) -> None:
        """In the background, since a recording may take long to finish."""
        lease.reason, lease.measured_at = reason, time.time()
        self._endings[lease.id] = spawn(self._sessions.close(session, lease.ending))

    async def _settle(self, lease: ManagedSession, session: Session) -> None:
        if lease.running:  # `close`, or the operator
            lease.reason = "closed" if session.browser else "browser-died"
            lease.measured_at = time.time()
        self._store(lease, session)

    def _store(self, lease: ManagedSession, session: Session) -> None:
        lease.calls = session.call_count
        lease.recorded_bytes = self._recordings.recorded_bytes(session)
        try:
            self._vault.put(SHELF, lease.id, lease.model_dump())
        except (OSError, Failure) as error:  # a full disk must not keep a browser open
            logging.getLogger(__name__).error("A session's usage was not saved: %s", error)

    def _forget(self, lease: ManagedSession) -> None:
        del self.all[lease.id]
        self.approved.pop(lease.id, None)
        self._endings.pop(lease.id, None)
        self._vault.delete(SHELF, lease.id)
