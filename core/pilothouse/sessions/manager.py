"""All the hub's sessions: finding, starting, replacing and closing them."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import anyio
from playwright.async_api import Error

from pilothouse.base.concurrency import Beacon, spawn, untimed
from pilothouse.base.failures import Failure, NextAction, blocked
from pilothouse.browser.errors import explain
from pilothouse.browser.launch.attached import Attached, Choice
from pilothouse.browser.launch.pool import BrowserPool
from pilothouse.browser.options import LaunchOptions, spell_flags
from pilothouse.browser.session_browser import Browsing
from pilothouse.browser.storage_state import State
from pilothouse.config.reloader import LiveConfig
from pilothouse.sessions.autosave import start_due_saves
from pilothouse.sessions.grants import Grants
from pilothouse.sessions.requests import Tickets
from pilothouse.sessions.restore import Continuity, saving_of
from pilothouse.sessions.session import DIED, Checkpoint, Kind, Session, death_of
from pilothouse.storage.secret_store import SecretStore

_PROGRESS_SECONDS = 2
_FORGET_SECONDS = 24 * 3600
_MOST_CLOSED = 500  # remembered, so that their refs and tab ids are not reused


@dataclass(frozen=True)
class _Former:
    """What a session had before `fresh`, until the new browser has proved itself."""

    browsing: Browsing | None
    options: LaunchOptions
    lost: str | None
    idle_seconds: float | None
    download_folder: Path | None


def _kept_here(options: LaunchOptions) -> str:
    needs = "a CDP URL" if options.unshared else spell_flags(options.local_only)
    return f"This session runs on the hub's machine, since no remote browser offers {needs}."


class Fleet:
    def __init__(
        self,
        pool: BrowserPool,
        config: LiveConfig,
        tickets: Tickets,
        grants: Grants,
        continuity: Continuity,
        beacon: Beacon,
        checkpoint: Checkpoint,
        secret_store: SecretStore,
    ) -> None:
        self.sessions: dict[str, Session] = {}
        self.pool = pool
        pool.remotes.follow(config, beacon)
        self._formers: dict[Session, _Former] = {}
        self._launching: set[Session] = set()
        self._config = config
        self._tickets = tickets
        self._grants = grants
        self._continuity = continuity
        self._beacon = beacon
        self._checkpoint = checkpoint
        self._secret_store = secret_store

    @property
    def live(self) -> list[Session]:
        return [session for session in self.sessions.values() if session.browsing]

    def claim(self, name: str, kind: Kind, agent: str) -> Session:
        if name not in self.sessions:
            self.sessions[name] = Session(
                name, kind, agent, self._beacon, self._checkpoint, self._secret_store
            )
            self.sessions[name].on_loss = self._withdraw_about_page
            self._continuity.recall(self.sessions[name])
        session = self.sessions[name]
        if session.kind != "named" and session.agent != agent:
            raise blocked(f"Session {name} belongs to the agent {session.agent}.")
        return session

    async def launch(
        self,
        session: Session,
        options: LaunchOptions,
        state: State | None,
        choose: Choice | None = None,
    ) -> None:
        """Give a browser to a session that has none. A failure leaves the session as it was."""
        limit = self._config.settings.sessions.max_open
        if len(self._launching.union(self.live)) >= limit:
            raise blocked(
                f"{limit} sessions are open, which is the limit. Close one first.",
                NextAction("list-sessions", "See what is open.", ("session", "list")),
            )
        earlier, lost = session.options, session.lost
        self._launching.add(session)
        try:
            session.browsing = await self._browser_for(session, options, choose)
        finally:
            self._launching.remove(session)
        session.options, session.lost = options, None
        session.changed()
        try:
            await self._continuity.begin(session, state)
        except BaseException:
            session.options = earlier
            await self._release(session.detach_browser(lost))
            raise

    async def stored_state(self, options: LaunchOptions) -> State | None:
        """What a browser with these options starts from, as its key's live sessions have it now."""
        for session in self._settled if options.restore else []:
            if session.options.restore == options.restore:
                with suppress(Failure, OSError), untimed():  # which that session is told of
                    await self._continuity.save_changes(session)
        return await self._continuity.stored_state(options)

    def save_as_they_go(self) -> None:
        start_due_saves(self._continuity, self._settled)

    @property
    def _settled(self) -> list[Session]:
        """The live sessions that are being neither closed nor replaced."""
        return [each for each in self.live if not (each.closing or each in self._formers)]

    async def _browser_for(
        self, session: Session, options: LaunchOptions, choose: Choice | None
    ) -> Browsing:
        if options.attached:
            return await self.pool.attach(options, session, choose)
        browsing = await self.pool.open(options, self._config.settings.browser.executable, session)
        if self.pool.remotes.configured and options.local_only:
            session.notify(_kept_here(options))
        return browsing

    def _withdraw_about_page(self, session: Session) -> None:
        """Nobody is left to decide about, or to take over, a page that has gone."""
        for ticket in self._tickets.of_session(session.name):
            if ticket.info.page_url and ticket.info.kind != "question":
                self._tickets.settle(ticket, "withdrawn", DIED)

    async def set_aside(self, session: Session, successor: LaunchOptions) -> None:
        """Make room for a fresh browser. `reinstate` or `drop_former` must follow."""
        if problem := await self._save(session, keep=False, closing=False):
            session.notify(problem)
        if successor.profile and successor.profile == session.options.profile:
            await self._release(session.detach_browser(None))  # a profile takes one browser
        self._formers[session] = _Former(
            session.browsing,
            session.options,
            session.lost,
            session.idle_seconds,
            session.download_folder,
        )
        session.browsing = session.idle_seconds = session.download_folder = None

    async def reinstate(self, session: Session) -> None:
        if former := self._formers.pop(session, None):
            failed, session.browsing, session.lost = session.browsing, former.browsing, former.lost
            session.options, session.idle_seconds = former.options, former.idle_seconds
            session.download_folder = former.download_folder
            if former.browsing and not self.pool.is_alive(former.browsing):
                session.detach_browser(death_of(former.browsing))
            session.changed()
            await self._release(failed)

    async def drop_former(self, session: Session) -> None:
        if former := self._formers.pop(session, None):
            self._continuity.discard(session)
            session.refs.void()
            await self._release(former.browsing)

    async def close(
        self, session: Session, why: str | None = None, *, keep: bool = False
    ) -> str | None:
        """`why` is told to the next page command; `keep` saves an implicit session for later.

        Returns what went wrong, if cookies and storage were to be saved and were not.
        """
        with anyio.CancelScope(shield=True):
            async with session.closure:
                session.changed()
                problem = await self._close(session, why, keep)
        return problem

    async def _close(self, session: Session, why: str | None, keep: bool) -> str | None:
        while session.closers:
            await session.closers.pop()()
        await self.drop_former(session)
        if problem := await self._save(session, keep=keep, closing=True):
            why = f"{why or 'The session was closed for idleness.'} {problem}" if keep else why
        parting = session.browsing and saving_of(session).restoring.parting_words()
        session.closed_at = time.time()
        if keep and isinstance(session.browsing, Attached):
            session.browsing.disown_tabs()  # its agent may come back to them
        await self._release(session.detach_browser(why))
        self._grants.end_session(session.name)
        for ticket in self._tickets.of_session(session.name):
            self._tickets.settle(ticket, "withdrawn", "The session was closed.")
        if not keep:
            self._continuity.discard(session)
            session.options = LaunchOptions()
            session.idle_seconds = session.download_folder = None
            session.notices.clear()
        if parting:
            session.notify(parting)
        return problem

    def forget(self, session: Session) -> None:
        if self.sessions.get(session.name) is session:
            del self.sessions[session.name]
            self._beacon.flash()

    async def close_idle(self, is_paused: Callable[[Session], bool]) -> None:
        closed = []
        for session in list(self.sessions.values()):
            held = session.helm or (session.browsing and is_paused(session))
            if session.calls or held or self._tickets.of_session(session.name):
                session.used_at = time.monotonic()  # a person's time is not idleness
                continue
            idle, limit = time.monotonic() - session.used_at, session.idle_seconds
            implicit = session.kind == "implicit"
            if limit is None and implicit:
                limit = self._config.settings.sessions.idle_minutes * 60
            if session.browsing and limit and idle > limit and not session.single_use:
                async with session.turn:
                    why = None if implicit else "The session was closed for idleness."
                    await self.close(session, why, keep=implicit)
            elif not session.browsing:
                closed.append(session)
        closed.sort(key=lambda session: -session.used_at)
        for rank, session in enumerate(closed):
            old = rank >= _MOST_CLOSED or time.monotonic() - session.used_at > _FORGET_SECONDS
            if old and not (session.browsing or session.calls):
                self._grants.end_session(session.name)
                self.forget(session)

    async def stop(self, on_progress: Callable[[], object] = lambda: None) -> None:
        """`on_progress` is called now and then while states are saved, which has its own limit."""

        async def report() -> None:
            while True:
                await anyio.sleep(_PROGRESS_SECONDS)
                if any(saving_of(session).lock.locked() for session in self.live):
                    on_progress()

        reporting = spawn(report())
        async with anyio.create_task_group() as closing:
            for session in self.live:
                closing.start_soon(partial(self.close, session, keep=session.kind == "implicit"))
        reporting.cancel()
        await self.pool.stop()

    async def _save(self, session: Session, *, keep: bool, closing: bool) -> str | None:
        try:
            with untimed():
                await self._continuity.save(session, keep=keep, closing=closing)
        except TimeoutError:
            cause = "A page did not answer."
        except Error as error:
            cause = explain(error).message
        except (Failure, OSError) as error:
            cause = str(error)
        else:
            return None
        return f"Its cookies and storage could not be saved: {cause}"

    async def _release(self, browsing: Browsing | None) -> None:
        if browsing:
            with anyio.CancelScope(shield=True):
                await self.pool.close(browsing)
