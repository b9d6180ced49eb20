"""Finds and creates the hub's sessions, and starts, replaces and closes their browsers."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import anyio
from playwright.async_api import Error

from pilothouse.base.concurrency import ChangeSignal, spawn, untimed
from pilothouse.base.failures import Failure, NextAction, policy_blocked
from pilothouse.browser.errors import explain
from pilothouse.browser.launch.attached import AttachedBrowser, Choice
from pilothouse.browser.launch.pool import BrowserPool
from pilothouse.browser.options import LaunchOptions, format_flags
from pilothouse.browser.session_browser import SessionBrowser
from pilothouse.browser.storage_state import StorageState
from pilothouse.config.reloader import LiveConfig
from pilothouse.sessions.autosave import start_due_saves
from pilothouse.sessions.grants import Grants
from pilothouse.sessions.requests import OperatorRequests
from pilothouse.sessions.restore import SessionRestore, save_status_of
from pilothouse.sessions.session import DIED, RequestCheck, Session, SessionKind, death_of
from pilothouse.sessions.signed_in import KnownSites
from pilothouse.storage.secret_store import SecretStore

_PROGRESS_SECONDS = 2
_FORGET_SECONDS = 24 * 3600
_MAX_CLOSED = 500  # remembered, so that their refs and tab ids are not reused


@dataclass(frozen=True)
class _PreviousBrowser:
    """Holds what a session had before `sessionMode: fresh`, until the new browser has worked."""

    browser: SessionBrowser | None
    options: LaunchOptions
    lost: str | None
    died: bool
    idle_seconds: float | None
    download_folder: Path | None
    known_sites: KnownSites


def _local_only_notice(options: LaunchOptions) -> str:
    needs = "a CDP URL" if options.unshared else format_flags(options.local_only)
    return f"This session runs on the hub's machine, since no remote browser offers {needs}."


class SessionManager:
    """Holds every session that calls can name, with or without a browser."""

    def __init__(
        self,
        pool: BrowserPool,
        config: LiveConfig,
        requests: OperatorRequests,
        grants: Grants,
        restore: SessionRestore,
        changes: ChangeSignal,
        check_request: RequestCheck,
        secret_store: SecretStore,
    ) -> None:
        self.all: dict[str, Session] = {}
        self.pool = pool
        pool.remotes.follow(config, changes)
        self._previous: dict[Session, _PreviousBrowser] = {}
        self._launching: set[Session] = set()
        self._config = config
        self._requests = requests
        self._grants = grants
        self._restore = restore
        self._changes = changes
        self._check_request = check_request
        self._secret_store = secret_store

    @property
    def live(self) -> list[Session]:
        return [session for session in self.all.values() if session.browser]

    def claim(self, name: str, kind: SessionKind, agent: str) -> Session:
        """Returns the session of this name, which is created if it is new.

        Raises if it is another agent's and is not a named session.
        """
        if name not in self.all:
            self.all[name] = Session(
                name, kind, agent, self._changes, self._check_request, self._secret_store
            )
            self.all[name].on_loss = self._withdraw_about_page
            self._restore.apply_saved_flags(self.all[name])
        session = self.all[name]
        if session.kind != "named" and session.agent != agent:
            raise policy_blocked(f"Session {name} belongs to the agent {session.agent}.")
        return session

    async def launch(
        self,
        session: Session,
        options: LaunchOptions,
        state: StorageState | None,
        choose: Choice | None = None,
    ) -> None:
        """Gives a browser to a session that has none. A failure leaves the session as it was."""
        limit = self._config.settings.sessions.max_open
        if len(self._launching.union(self.live)) >= limit:
            raise policy_blocked(
                f"{limit} sessions are open, which is the limit. Close one first.",
                NextAction("list-sessions", "See what is open.", ("session", "list")),
            )
        earlier, lost, died = session.options, session.lost, session.died
        self._launching.add(session)
        try:
            session.browser = await self._browser_for(session, options, choose)
        finally:
            self._launching.remove(session)
        session.options, session.lost, session.died = options, None, False
        session.known_sites = KnownSites([] if options.profile or options.attached else None)
        session.changed()
        try:
            await self._restore.begin(session, state)
        except BaseException:
            session.options = earlier
            await self._release(session.detach_browser(lost, died=died))
            raise

    async def stored_state(self, options: LaunchOptions) -> StorageState | None:
        """Returns the cookies and storage that a browser with these options starts from.

        Live sessions with the same `--restore` key are saved first.
        """
        for session in self._settled if options.restore else []:
            if session.options.restore == options.restore:
                with suppress(Failure, OSError), untimed():  # autosave reports a failure
                    await self._restore.save_changes(session)
        return await self._restore.stored_state(options)

    def autosave(self) -> None:
        start_due_saves(self._restore, self._settled)

    @property
    def _settled(self) -> list[Session]:
        """The live sessions that are being neither closed nor replaced."""
        return [each for each in self.live if not (each.closing or each in self._previous)]

    async def _browser_for(
        self, session: Session, options: LaunchOptions, choose: Choice | None
    ) -> SessionBrowser:
        if options.attached:
            return await self.pool.attach(options, session, choose)
        browser = await self.pool.open(options, self._config.settings.browser.executable, session)
        if self.pool.remotes.configured and options.local_only:
            session.notify(_local_only_notice(options))
        return browser

    def _withdraw_about_page(self, session: Session) -> None:
        """Withdraws the approvals and hand-offs for a page whose browser has died."""
        for request in self._requests.of_session(session.name):
            if request.info.page_url and request.info.kind != "question":
                self._requests.settle(request, "withdrawn", DIED)

    async def set_aside(self, session: Session, successor: LaunchOptions) -> None:
        """Takes the session's browser aside for a fresh one.

        `reinstate` or `drop_previous` must follow.
        """
        if problem := await self._save(session, keep=False, closing=False):
            session.notify(problem)
        if successor.profile and successor.profile == session.options.profile:
            await self._release(session.detach_browser(None))  # a profile takes one browser
        self._previous[session] = _PreviousBrowser(
            session.browser,
            session.options,
            session.lost,
            session.died,
            session.idle_seconds,
            session.download_folder,
            session.known_sites,
        )
        session.browser = session.idle_seconds = session.download_folder = None

    async def reinstate(self, session: Session) -> None:
        """Gives the session back the browser that was set aside, and closes the fresh one."""
        if previous := self._previous.pop(session, None):
            failed, session.browser, session.lost = session.browser, previous.browser, previous.lost
            session.options, session.idle_seconds = previous.options, previous.idle_seconds
            session.download_folder, session.died = previous.download_folder, previous.died
            session.known_sites = previous.known_sites
            if previous.browser and not self.pool.is_alive(previous.browser):
                session.detach_browser(death_of(previous.browser), died=True)
            session.changed()
            await self._release(failed)

    async def drop_previous(self, session: Session) -> None:
        """Closes the browser that was set aside, and discards the session's saved record."""
        if previous := self._previous.pop(session, None):
            self._restore.discard(session)
            session.refs.invalidate()
            await self._release(previous.browser)

    async def close(
        self, session: Session, why: str | None = None, *, keep: bool = False
    ) -> str | None:
        """Closes the session's browser, and ends its grants and requests.

        The next page command is told `why`. With `keep`, an implicit session is saved for later.
        Returns what went wrong, if cookies and storage were to be saved and were not.
        """
        with anyio.CancelScope(shield=True):
            async with session.close_lock:
                session.changed()
                problem = await self._close(session, why, keep)
        return problem

    async def _close(self, session: Session, why: str | None, keep: bool) -> str | None:
        while session.closers:
            await session.closers.pop()()
        await self.drop_previous(session)
        if problem := await self._save(session, keep=keep, closing=True):
            why = f"{why or 'The session was closed for idleness.'} {problem}" if keep else why
        notice = session.browser and save_status_of(session).restore_status.closing_notice()
        session.closed_at = time.time()
        if keep and isinstance(session.browser, AttachedBrowser):
            session.browser.disown_tabs()  # its agent may come back to them
        await self._release(session.detach_browser(why))
        self._grants.end_session(session.name, may_resume=keep or session.options.has_sign_in)
        for request in self._requests.of_session(session.name):
            self._requests.settle(request, "withdrawn", "The session was closed.")
        if not keep:
            self._restore.discard(session)
            session.options = LaunchOptions()
            session.idle_seconds = session.download_folder = None
            session.notices.clear()
            session.goal = ""
        if notice:
            session.notify(notice)
        return problem

    def forget(self, session: Session) -> None:
        """Removes a closed session, so that its name starts anew."""
        if self.all.get(session.name) is session:
            del self.all[session.name]
            self._changes.notify()

    async def close_idle(self, is_paused: Callable[[Session], bool]) -> None:
        """Closes the sessions that have been idle too long, and forgets old closed ones."""
        closed = []
        for session in list(self.all.values()):
            held = session.helm or (session.browser and is_paused(session))
            if session.calls or held or self._requests.of_session(session.name):
                session.used_at = time.monotonic()  # a person's time is not idleness
                continue
            idle, limit = time.monotonic() - session.used_at, session.idle_seconds
            implicit = session.kind == "implicit"
            if limit is None and implicit:
                limit = self._config.settings.sessions.idle_minutes * 60
            if session.browser and limit and idle > limit and not session.single_use:
                async with session.turn:
                    why = None if implicit else "The session was closed for idleness."
                    await self.close(session, why, keep=implicit)
            elif not session.browser:
                closed.append(session)
        closed.sort(key=lambda session: -session.used_at)
        for rank, session in enumerate(closed):
            old = rank >= _MAX_CLOSED or time.monotonic() - session.used_at > _FORGET_SECONDS
            if old and not (session.browser or session.calls):
                self._grants.end_session(session.name, may_resume=True)
                self.forget(session)

    async def stop(self, on_progress: Callable[[], object] = lambda: None) -> None:
        """Closes every session, keeping the implicit ones, and stops the browsers.

        `on_progress` is called now and then while states are being saved. Saving has its own time
        limit.
        """

        async def report() -> None:
            while True:
                await anyio.sleep(_PROGRESS_SECONDS)
                if any(save_status_of(session).lock.locked() for session in self.live):
                    on_progress()

        reporting = spawn(report())
        async with anyio.create_task_group() as closing:
            for session in self.live:
                closing.start_soon(partial(self.close, session, keep=session.kind == "implicit"))
        reporting.cancel()
        await self.pool.stop()

    async def _save(self, session: Session, *, keep: bool, closing: bool) -> str | None:
        """Saves the session's cookies and storage. Returns the problem, if there was one."""
        try:
            with untimed():
                await self._restore.save(session, keep=keep, closing=closing)
        except TimeoutError:
            cause = "A page did not answer."
        except Error as error:
            cause = explain(error).message
        except (Failure, OSError) as error:
            cause = str(error)
        else:
            return None
        return f"Its cookies and storage could not be saved: {cause}"

    async def _release(self, browser: SessionBrowser | None) -> None:
        if browser:
            with anyio.CancelScope(shield=True):
                await self.pool.close(browser)
