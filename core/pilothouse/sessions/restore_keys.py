"""Keeps the states under `--restore` keys, and decides what each session may write to them."""

import asyncio
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

import anyio
import anyio.to_thread
from playwright.async_api import Error
from pydantic import BaseModel

from pilothouse.base.origins import is_site, origin_of
from pilothouse.browser import page_world
from pilothouse.browser.matching import url_matches
from pilothouse.browser.options import format_flags
from pilothouse.browser.rendered.text import shows_text
from pilothouse.browser.scripts import script
from pilothouse.browser.storage_state import StorageState
from pilothouse.browser.tab import Tab
from pilothouse.sessions.merging import Entries, entries_of, merge, state_of
from pilothouse.sessions.session import Session, Viewer
from pilothouse.storage.vault import Vault

STATE_COLLECTION = "states"
_CHECK_SECONDS = 2
_POLL_SECONDS = 0.1
_ANSWER_SECONDS = 2


class RestoreRules(BaseModel):
    """Holds `--restore-save` and the `--restore-check-*` flags, each in the field of its name."""

    restore_save: Literal["auto", "always", "never"] = "auto"
    restore_check_url: str | None = None
    restore_check_text: str | None = None
    restore_check_fn: str | None = None

    @property
    def checks(self) -> dict[str, str]:
        return self.model_dump(exclude={"restore_save"}, exclude_none=True)

    async def unmet(self, session: Session) -> list[str]:
        """Returns the checks that do not hold now. During a take-over none is run, so all fail."""
        unmet = []
        for key, value in self.checks.items():
            holds, tab = False, session.tab
            visible = session.visible_to(Viewer.AGENT)
            if tab and visible and is_site(origin_of(tab.page.url)) and not tab.dialog:
                if key == "restore_check_fn" and session.browser:
                    session.browser.note_code(tab)
                with anyio.move_on_after(_ANSWER_SECONDS), suppress(Error):
                    holds = await _holds(tab, key, value)
            if not holds:
                unmet.append(key)
        return unmet


async def _holds(tab: Tab, key: str, value: str) -> bool:
    if key == "restore_check_url":
        return url_matches(value, tab.page.url)
    if key == "restore_check_text":
        return await shows_text(tab.page.main_frame, value)
    order = {"source": value, "origin": origin_of(tab.page.url), "asTest": True, "longest": 0}
    answer = await page_world.evaluate(tab.page, script("browser/js/evaluate.js"), order)
    return bool(answer.get("holds"))


@dataclass
class RestoreStatus:
    """Tracks how one browser's state relates to the state under its session's key."""

    rules: RestoreRules = field(default_factory=RestoreRules)
    base: Entries = field(default_factory=dict)  # what it loaded, with what it has saved since
    confirmed: bool = True  # the checks have held, or there was no state for them to judge
    check_due: bool = False
    entered_at: float = 0  # when it was last given a secret, as in a sign-in
    declined: str | None = None  # why its last save left something out
    behind: bool = False  # at its last save, the key held changes of another session
    tried_at: float = 0

    @property
    def is_worth_retrying(self) -> bool:
        """Whether a save that was declined may go through now, though the state is the same."""
        return bool(self.declined and (self.rules.checks or self.entered_at > self.tried_at))

    def closing_notice(self) -> str | None:
        """Returns what to tell the caller that closes the session, if anything."""
        newer = "Another session has saved a newer state under this --restore key, which is kept."
        return self.declined or (newer if self.behind else None)

    def follow(self, rules: RestoreRules) -> None:
        """Adopts new rules. If their checks differ, a loaded state must pass them again."""
        if rules.checks != self.rules.checks:
            self.check_due = bool(rules.checks and self.base)
            self.confirmed = not self.check_due
        self.rules = rules

    async def check_loaded(self, session: Session) -> None:
        """Checks the first page opened with the loaded state, and warns if a check fails."""
        self.check_due, deadline = False, time.monotonic() + _CHECK_SECONDS
        while (unmet := await self.rules.unmet(session)) and time.monotonic() < deadline:
            await anyio.sleep(_POLL_SECONDS)
        self.confirmed = not unmet
        if unmet:
            session.notify(
                f"The restored state may be signed out: {format_flags(unmet[:1])} does not hold."
            )


class RestoreKeys:
    """Reads the state under each key, and merges sessions' changes into it."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._locks = defaultdict[str, asyncio.Lock](asyncio.Lock)
        self._entered_at = defaultdict[str, float](float)  # the latest among each key's writers

    def read(self, key: str) -> StorageState | None:
        return self._vault.load(STATE_COLLECTION, key, StorageState)

    async def save(
        self, session: Session, key: str, own: RestoreStatus, state: StorageState
    ) -> None:
        """Writes the session's changes under the key, and records the result in `own`."""
        policy = own.rules.restore_save
        if policy == "never":
            return
        unmet = await own.rules.unmet(session) if policy == "auto" else []
        if not (unmet or own.confirmed):
            own.confirmed, own.entered_at = True, time.monotonic()
        own.tried_at = time.monotonic()
        # A write cannot be cancelled, and the session must know of each one that was made.
        with anyio.CancelScope(shield=True):
            async with self._locks[key]:
                own.behind = await anyio.to_thread.run_sync(self._write, key, own, state, unmet)

    def _write(self, key: str, own: RestoreStatus, state: StorageState, unmet: list[str]) -> bool:
        """Merges and stores the state.

        Returns whether the key has changes that the session lacks.
        """
        entries, stored = entries_of(state), self.read(key)
        name, own.declined = key.rpartition("/")[2], None
        if stored is None or own.rules.restore_save == "always":
            self._vault.put(STATE_COLLECTION, key, state.document())
            own.base = entries
            self._entered_at[key] = own.entered_at
            return False
        failed = f"{format_flags(unmet[:1])} does not hold"
        if not own.confirmed:
            own.declined = f"The session was not saved under {name}, because {failed}."
            return False
        before, wins = entries_of(stored), own.entered_at > self._entered_at[key]
        base = entries_of(state_of(own.base, None))  # less the cookies that have expired since
        merged = merge(base, entries, before, wins=wins, doubted=bool(unmet))
        if merged.entries != before or state.not_kept not in (None, stored.not_kept):
            document = state_of(merged.entries, state.not_kept).document()
            self._vault.put(STATE_COLLECTION, key, document)
            self._entered_at[key] = max(own.entered_at, self._entered_at[key])
        own.base = merged.base
        if merged.declined:
            own.declined = (
                f"Changes for {', '.join(merged.declined)} were not saved under {name}, because "
                f"{failed if unmet else 'another session has saved a newer state'}. "
                "`--restore-save always` overwrites it."
            )
        return merged.behind
