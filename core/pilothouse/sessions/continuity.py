"""Carries a session's cookies and storage from one browser to the next."""

import json
from pathlib import Path
from typing import Any

from playwright.async_api import Error

from pilothouse.browser.errors import explain
from pilothouse.failures import REFRESH_REFS, invalid
from pilothouse.sessions.session import Session
from pilothouse.storage.vault import Vault

IDLE_SHELF = "idle"
STATE_SHELF = "states"


def read_state_file(path: Path) -> Any:
    try:
        state = json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError) as error:
        raise invalid(f"{path} is not a saved state: {error}") from None
    if not isinstance(state, dict) or not {"cookies", "origins"} & state.keys():
        raise invalid(f"{path} is not a saved state: it has neither cookies nor origins.")
    return state


class Continuity:
    def __init__(self, vault: Vault) -> None:
        self._vault = vault

    async def save(self, session: Session, *, keep: bool) -> None:
        if not keep:
            self._vault.delete(IDLE_SHELF, session.name)
        if not session.browsing or not (keep or session.options.restore):
            return
        for tab in session.browsing.tabs:
            await tab.answer_dialog(accept=False)  # or the page would not answer
        state = await session.browsing.context.storage_state(indexed_db=True)
        if session.options.restore:
            self._vault.put(STATE_SHELF, session.options.restore, state)
        if keep:
            self._vault.put(IDLE_SHELF, session.name, {"state": state, "url": session.last_url})

    async def restore(self, session: Session, *, resume: bool) -> None:
        """With `resume`, a session that was closed for idleness also gets its page back."""
        assert session.browsing
        options = session.options
        kept = self._vault.get(IDLE_SHELF, session.name) if session.kind == "implicit" else None
        self._vault.delete(IDLE_SHELF, session.name)
        state = kept and kept["state"]
        if not state and options.restore:
            state = self._vault.get(STATE_SHELF, options.restore)
        if not state and options.state:
            state = read_state_file(options.state)
        if state:
            await session.browsing.context.set_storage_state(state)
        if not kept:
            return
        news = "This session had been closed while idle. Its cookies and storage are restored"
        if resume and kept["url"].startswith("http"):
            try:
                await session.require_tab().page.goto(kept["url"], wait_until="domcontentloaded")
                news += f", and {kept['url']} is open again; what was typed there is gone"
            except Error as error:
                news += f", but {kept['url']} did not reopen. {explain(error).message.rstrip('.')}"
        session.notify(f"{news}.", REFRESH_REFS)

    def kept_url(self, session: Session) -> str:
        """Where the session will be once it is restored."""
        kept = self._vault.get(IDLE_SHELF, session.name) if session.kind == "implicit" else None
        return str(kept["url"]) if kept else ""

    def discard(self, session: Session) -> None:
        self._vault.delete(IDLE_SHELF, session.name)
