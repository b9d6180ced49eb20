"""The states that are kept under `--restore` keys, and what each session may write to them."""

import asyncio
import time
from collections import defaultdict
from dataclasses import dataclass, field

import anyio
import anyio.to_thread

from pilothouse.browser.options import format_flags
from pilothouse.browser.storage_state import StorageState
from pilothouse.sessions.merging import Entries, entries_of, merge, state_of
from pilothouse.sessions.restore_rules import RestoreRules
from pilothouse.sessions.session import Session
from pilothouse.storage.vault import Vault

STATE_SHELF = "states"
_CHECK_SECONDS = 2
_POLL_SECONDS = 0.1


@dataclass
class Restoring:
    """How one browser stands to the state under its session's key."""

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

    def parting_words(self) -> str | None:
        """What to tell the caller that closes the session."""
        newer = "Another session has saved a newer state under this --restore key, which is kept."
        return self.declined or (newer if self.behind else None)

    def follow(self, rules: RestoreRules) -> None:
        if rules.checks != self.rules.checks:
            self.check_due = bool(rules.checks and self.base)
            self.confirmed = not self.check_due
        self.rules = rules

    async def check_loaded(self, session: Session) -> None:
        """Judges the loaded state by the first page that is opened with it."""
        self.check_due, deadline = False, time.monotonic() + _CHECK_SECONDS
        while (unmet := await self.rules.unmet(session)) and time.monotonic() < deadline:
            await anyio.sleep(_POLL_SECONDS)
        self.confirmed = not unmet
        if unmet:
            session.notify(
                f"The restored state may be signed out: {format_flags(unmet[:1])} does not hold."
            )


class RestoreKeys:
    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._locks = defaultdict[str, asyncio.Lock](asyncio.Lock)
        self._entered_at = defaultdict[str, float](float)  # the latest among each key's writers

    def read(self, key: str) -> StorageState | None:
        return self._vault.load(STATE_SHELF, key, StorageState)

    async def save(self, session: Session, key: str, own: Restoring, state: StorageState) -> None:
        """Writes the session's changes, and notes in `own` what came of it."""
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

    def _write(self, key: str, own: Restoring, state: StorageState, unmet: list[str]) -> bool:
        """Returns whether the key holds changes that the session lacks."""
        entries, stored = entries_of(state), self.read(key)
        name, own.declined = key.rpartition("/")[2], None
        if stored is None or own.rules.restore_save == "always":
            self._vault.put(STATE_SHELF, key, state.document())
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
            self._vault.put(STATE_SHELF, key, document)
            self._entered_at[key] = max(own.entered_at, self._entered_at[key])
        own.base = merged.base
        if merged.declined:
            own.declined = (
                f"Changes for {', '.join(merged.declined)} were not saved under {name}, because "
                f"{failed if unmet else 'another session has saved a newer state'}. "
                "`--restore-save always` overwrites it."
            )
        return merged.behind
