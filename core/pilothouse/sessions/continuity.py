"""Carries a session's cookies and storage from one browser to the next."""

import asyncio
from contextlib import suppress
from pathlib import Path

import anyio
from playwright.async_api import Error
from pydantic import BaseModel

from pilothouse.browser.errors import explain
from pilothouse.browser.launch import LaunchOptions
from pilothouse.browser.state import State, apply, capture, read_state_file
from pilothouse.browser.tab import Tab
from pilothouse.failures import REFRESH_REFS, Failure
from pilothouse.origins import is_site, origin_of
from pilothouse.redaction import Redactor
from pilothouse.sessions.session import Session
from pilothouse.storage.vault import Vault

IDLE_SHELF = "idle"
STATE_SHELF = "states"
KEPT_DAYS = 30
_ANSWER_SECONDS = 2


class Kept(BaseModel):
    """An implicit session that Pilothouse closed, and that its agent may come back to."""

    state: State
    url: str
    options: LaunchOptions
    idle_seconds: float | None
    download_folder: Path | None
    target: str = ""


def namespace_of(session: Session) -> str:
    """The prefix of the names in the session's namespace: `team/`, or nothing."""
    return session.name[: session.name.rfind("/") + 1]


def _identity(options: LaunchOptions) -> tuple[object, ...]:
    return options.profile, options.state, options.restore, options.cdp, options.auto_connect


def _url_to_keep(session: Session) -> str:
    """A form may put a password in the URL, and the next hub would not know to mask it."""
    url = session.last_url
    return url if session.redactor.text(url) == Redactor().text(url) else origin_of(url) + "/"


async def _unblock(tab: Tab) -> None:
    """A page that does not answer would hold up the saving of everything, so it goes first."""
    with suppress(Error):
        await tab.answer_dialog(accept=False)
        with anyio.move_on_after(_ANSWER_SECONDS) as asking:
            await tab.page.evaluate("0")
        if asking.cancelled_caught:
            await tab.page.close()


class Continuity:
    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        for name in vault.older_than(IDLE_SHELF, KEPT_DAYS):
            vault.delete(IDLE_SHELF, name)

    async def save(self, session: Session, *, keep: bool, closing: bool) -> None:
        """Under the session's `--restore` key, and with `keep` for its own return."""
        if not session.browsing or not (keep or session.options.restore):
            return
        attached = session.options.attached  # its cookies are someone else's, and stay with them
        if closing and not attached:
            await asyncio.gather(*map(_unblock, list(session.browsing.tabs)))
        state = State() if attached else await capture(session.browsing)
        if session.options.restore:
            self._vault.put(STATE_SHELF, session.options.restore, state.document())
        if keep:
            kept = Kept(
                state=state,
                url="" if attached else _url_to_keep(session),
                target=session.last_target if attached else "",
                options=session.options,
                idle_seconds=session.idle_seconds,
                download_folder=session.download_folder,
            )
            self._vault.put(IDLE_SHELF, session.name, kept.model_dump(mode="json", by_alias=True))

    def kept(self, session: Session) -> Kept | None:
        if session.kind != "implicit":
            return None
        try:
            document = self._vault.get(IDLE_SHELF, session.name)
        except Failure as failure:
            # Left in place, it would fail every call of the session, `close` included.
            self.discard(session)
            session.notify(f"The session's earlier cookies and storage are lost: {failure.message}")
            return None
        return Kept.model_validate(document) if document else None

    def kept_url(self, session: Session) -> str:
        """Where the session will be once it is restored."""
        kept = self.kept(session)
        return kept.url if kept else ""

    def recall(self, session: Session) -> None:
        """Gives a session that this hub has not seen yet the flags that it was kept with."""
        if kept := self.kept(session):
            session.options, session.last_target = kept.options, kept.target
            session.idle_seconds, session.download_folder = kept.idle_seconds, kept.download_folder

    def discard(self, session: Session) -> None:
        self._vault.delete(IDLE_SHELF, session.name)

    def resumable(self, session: Session, options: LaunchOptions) -> Kept | None:
        """What was kept, unless `options` name other cookies to start with."""
        kept = self.kept(session)
        return kept if kept and _identity(kept.options) == _identity(options) else None

    def stored_state(self, options: LaunchOptions) -> State | None:
        if options.restore and (document := self._vault.get(STATE_SHELF, options.restore)):
            return State.model_validate(document)
        return read_state_file(options.state) if options.state else None


async def load_state(session: Session, state: State) -> list[str]:
    tab = session.require_tab()
    assert session.browsing
    skipped = await apply(session.browsing, tab, state)
    for warning in state.warnings:
        session.notify(warning)
    return skipped


async def resume(session: Session, url: str | None) -> None:
    """Reopens `url`, if there is one, and tells the agent what came back."""
    news = (
        "This session had been closed, for idleness or because the hub stopped. "
        "Its cookies and storage are restored"
    )
    if url and is_site(origin_of(url)):
        page = session.require_tab().page
        try:
            await page.goto(url, wait_until="domcontentloaded")
        except Error as error:
            news += f", but {url} did not reopen. {explain(error).message.rstrip('.')}"
        else:
            where = "is open again" if page.url == url else f"now leads to {page.url}"
            news += f", and {url} {where}; other tabs, typed text and `set` settings are gone"
    session.notify(f"{news}.", REFRESH_REFS)
