"""All the hub's sessions: finding, starting and closing them."""

import time
from contextlib import suppress

import anyio
from playwright.async_api import Error

from pilothouse.browser.launch import LaunchOptions
from pilothouse.browser.pool import BrowserPool
from pilothouse.concurrency import Beacon
from pilothouse.config.live import LiveConfig
from pilothouse.failures import NextAction, blocked
from pilothouse.sessions.continuity import Continuity
from pilothouse.sessions.session import Checkpoint, Kind, Session
from pilothouse.supervision.grants import Grants
from pilothouse.supervision.tickets import Tickets

SESSION_LIMIT = 64
_FORGET_SECONDS = 24 * 3600


class Fleet:
    def __init__(
        self,
        config: LiveConfig,
        tickets: Tickets,
        grants: Grants,
        continuity: Continuity,
        beacon: Beacon,
        checkpoint: Checkpoint,
    ) -> None:
        self.sessions: dict[str, Session] = {}
        self.pool = BrowserPool()
        self._config = config
        self._tickets = tickets
        self._grants = grants
        self._continuity = continuity
        self._beacon = beacon
        self._checkpoint = checkpoint

    @property
    def live(self) -> list[Session]:
        return [session for session in self.sessions.values() if session.browsing]

    def claim(self, name: str, kind: Kind, agent: str) -> Session:
        if name not in self.sessions:
            self.sessions[name] = Session(name, kind, agent, self._beacon, self._checkpoint)
        session = self.sessions[name]
        if session.kind != "named" and session.agent != agent:
            raise blocked(f"Session {name} belongs to the agent {session.agent}.")
        return session

    async def launch(self, session: Session, options: LaunchOptions, *, resume: bool) -> None:
        """Give the session a browser. One that it has is closed once the new one is up."""
        if not session.browsing and len(self.live) >= SESSION_LIMIT:
            raise blocked(
                f"{SESSION_LIMIT} sessions are open, which is the limit. Close one first.",
                NextAction("list-sessions", "See what is open.", ("session", "list")),
            )
        if options.profile and session.browsing and session.options.profile == options.profile:
            await self._release(session, None)
        executable = self._config.settings.browser.executable
        browsing = await self.pool.open(options, executable, session)
        with anyio.CancelScope(shield=True):
            await self._release(session, None)
        session.browsing, session.options = browsing, options
        session.changed()
        try:
            await self._continuity.restore(session, resume=resume)
        except BaseException:
            await self._release(session, None)
            raise

    async def close(self, session: Session, why: str | None = None, *, keep: bool = False) -> None:
        """`why` is told to the next page command; `keep` saves an implicit session for later."""
        with anyio.CancelScope(shield=True):
            with anyio.move_on_after(5), suppress(Error):
                await self._continuity.save(session, keep=keep)
            await self._release(session, why)
            self._grants.end_session(session.name)
            for ticket in self._tickets.of_session(session.name):
                self._tickets.settle(ticket, "withdrawn", "The session was closed.")
            if not keep:
                session.options, session.idle_seconds = LaunchOptions(), None
                session.notices.clear()

    def forget(self, session: Session) -> None:
        if self.sessions.get(session.name) is session:
            del self.sessions[session.name]
            self._beacon.flash()

    async def close_idle(self) -> None:
        for session in list(self.sessions.values()):
            if session.calls or session.helm or self._tickets.of_session(session.name):
                continue
            idle, limit = time.monotonic() - session.used_at, session.idle_seconds
            if limit is None and session.kind == "implicit":
                limit = self._config.settings.sessions.idle_minutes * 60
            if session.browsing and limit and idle > limit:
                async with session.turn:
                    implicit = session.kind == "implicit"
                    why = None if implicit else "The session was closed for idleness."
                    await self.close(session, why, keep=implicit)
            elif not session.browsing and idle > _FORGET_SECONDS:
                await self.close(session, keep=True)
                self.forget(session)

    async def stop(self) -> None:
        async with anyio.create_task_group() as closing:
            for session in self.live:
                closing.start_soon(lambda s=session: self.close(s, keep=s.kind == "implicit"))  # type: ignore[misc]
        await self.pool.stop()

    async def _release(self, session: Session, why: str | None) -> None:
        if browsing := session.detach_browser(why):
            await self.pool.close(browsing)
