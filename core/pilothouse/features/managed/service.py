"""Tracks the hub's managed sessions: their keys, their two timers and their usage."""

import asyncio
import time
from collections import defaultdict
from functools import partial

from pilothouse.base.concurrency import spawn
from pilothouse.base.effects import Permission
from pilothouse.base.failures import invalid
from pilothouse.features.managed.model import EndReason, ManagedSession
from pilothouse.features.managed.record_store import RecordStore
from pilothouse.features.recording.service import Recordings
from pilothouse.sessions.manager import SessionManager
from pilothouse.sessions.requests import OperatorRequests
from pilothouse.sessions.session import Session
from pilothouse.storage.vault import Vault

COLLECTION = "managed"
_SAVE_USAGE_SECONDS = 15


class ManagedSessions:
    """Holds the record of each managed session, and ends those whose time is up.

    A record is reserved when its creation is admitted, started when that succeeds, and kept for a
    day after the session ends.
    """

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
        self._closing: dict[str, asyncio.Task[object]] = {}
        self._sessions = sessions
        self._requests = requests
        self._recordings = recordings
        self._store = RecordStore(vault, COLLECTION, ManagedSession, "A session's usage")
        for managed in self._store.load().values():
            managed.reason = managed.reason or "hub-died"
            self.all[managed.id] = managed

    def expires_at(self, session: Session) -> float | None:
        managed = self._running(session)
        return managed.expires_at if managed else None

    def idle_deadline(self, session: Session) -> float | None:
        """Returns when the session will end for idleness, or None if that timer is not running."""
        if not (managed := self._running(session)) or self._is_in_use(session):
            return None
        return time.time() + managed.idle_minutes * 60 - (time.monotonic() - session.used_at)

    def by_id(self, id: str) -> ManagedSession:
        """Returns the record of a session that has started, even if it has ended, or raises."""
        managed = self.all.get(id)
        if managed and managed.started_at:
            return managed
        raise invalid(f"There is no managed session {id}. An ended one is remembered for a day.")

    def by_key(self, agent: str, key: str) -> ManagedSession | None:
        """Finds the agent's record with this key, even if it has not started or has ended."""
        return next((e for e in self.all.values() if (e.agent, e.key) == (agent, key)), None)

    def reserve(self, managed: ManagedSession) -> None:
        """Adds a record, which takes its key. `start` or `abandon` must follow."""
        self.all[managed.id] = managed

    def start(self, managed: ManagedSession, session: Session) -> None:
        """Saves a reserved record as running, and starts its timers."""
        now = time.time()
        # Saved first, so that no caller gets a session that the next hub would not know.
        times = {"started_at": now, "measured_at": now}
        self._store.save(managed.id, managed.model_copy(update=times))
        managed.started_at = managed.measured_at = now
        session.used_at = time.monotonic()
        # Closers run in reverse, so a recording has finished by the time that it is measured.
        session.closers.insert(0, partial(self._on_close, managed, session))
        session.changed()

    async def abandon(self, session: Session) -> None:
        """Frees the key and the browser of a creation that did not succeed."""
        managed = self.all.get(session.name)
        if managed and not managed.started_at:
            self._forget(managed)
            await self._sessions.close(session)
            self._sessions.forget(session)

    def count_task_step(self, session: Session) -> None:
        if managed := self._running(session):
            managed.task_steps += 1

    def require_running(self, session: Session) -> ManagedSession:
        """Returns the session's record, or raises a failure that says why it is not running."""
        managed = self.all.get(session.name)
        if managed and managed.running and not session.browser:
            self._begin_closing(managed, session, "browser-died")
        if managed and managed.reason:
            raise managed.ended_failure()
        if not (managed and managed.running):
            raise session.loss()
        return managed

    async def close(self, managed: ManagedSession, reason: EndReason = "closed") -> None:
        """Ends a session if it is running, and returns once its receipt is final."""
        if managed.running:
            session = self._session(managed)
            self._begin_closing(managed, session, reason if session.browser else "browser-died")
        if closing := self._closing.get(managed.id):
            await asyncio.shield(closing)

    def sweep(self) -> None:
        """Checks every running session's timers, and deletes the records that are a day old."""
        now, cutoff = time.time(), self._store.cutoff()
        for session in self._sessions.live:
            if self._is_in_use(session):
                session.used_at = time.monotonic()
        for managed in list(self.all.values()):
            if managed.running:
                self._check_timers(managed, self._session(managed), now)
            elif managed.reason and managed.measured_at < cutoff:
                self._forget(managed)

    async def stop(self) -> None:
        await asyncio.gather(*(self.close(each, "hub-stopped") for each in list(self.all.values())))

    def _session(self, managed: ManagedSession) -> Session:
        return self._sessions.claim(managed.id, "named", managed.agent)

    def _running(self, session: Session) -> ManagedSession | None:
        managed = self.all.get(session.name)
        return managed if managed and managed.running else None

    def _is_in_use(self, session: Session) -> bool:
        """Says whether a call, a request, a person or a link's client is using the session."""
        waiting = self._requests.of_session(session.name)  # a call that was set aside for a person
        return bool(session.calls or waiting or session.helm or session.link_clients.total())

    def _check_timers(self, managed: ManagedSession, session: Session, now: float) -> None:
        """Ends the session if its browser or its time is gone, or else saves its usage if due."""
        idle_deadline = self.idle_deadline(session)
        if not session.browser:
            self._begin_closing(managed, session, "browser-died")
        elif now >= managed.expires_at:
            self._begin_closing(managed, session, "expired")
            session.interrupt(managed.ended_failure())
        elif idle_deadline is not None and now >= idle_deadline:
            self._begin_closing(managed, session, "idle")
        elif now > managed.measured_at + _SAVE_USAGE_SECONDS:
            managed.measured_at = now
            self._save_usage(managed, session)

    def _begin_closing(self, managed: ManagedSession, session: Session, reason: EndReason) -> None:
        """Closes the session in the background, since a recording may take long to finish."""
        managed.reason, managed.measured_at = reason, time.time()
        self._closing[managed.id] = spawn(self._sessions.close(session, managed.end_message))

    async def _on_close(self, managed: ManagedSession, session: Session) -> None:
        """Saves the final usage as the session closes, whatever closes it."""
        if managed.running:  # the verb `close`, or the operator, is closing it
            managed.reason = "closed" if session.browser else "browser-died"
            managed.measured_at = time.time()
        self._save_usage(managed, session)

    def _save_usage(self, managed: ManagedSession, session: Session) -> None:
        managed.calls = session.call_count
        managed.recorded_bytes = self._recordings.recorded_bytes(session)
        self._store.try_save(managed.id, managed)

    def _forget(self, managed: ManagedSession) -> None:
        del self.all[managed.id]
        self.approved.pop(managed.id, None)
        self._closing.pop(managed.id, None)
        self._store.delete(managed.id)
