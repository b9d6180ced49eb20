"""What people have typed on each site, kept in the vault so that it stays masked for good."""

import asyncio
import logging
from collections.abc import Callable, Iterable, Sequence
from typing import Any
from weakref import WeakKeyDictionary

import anyio
import anyio.to_thread
from pydantic import BaseModel

from pilothouse.base.concurrency import spawn
from pilothouse.base.failures import Failure, upstream_error
from pilothouse.redaction.session_secrets import MOST_VALUES, distinct, is_same_entry, worth
from pilothouse.redaction.typed import TypedValue
from pilothouse.storage.vault import Vault

MASK_SHELF = "masks"
_SAVE_DELAY = 0.1  # gathers a burst of keys into one write
_RETRY_SECONDS = 5
_EARLIER = ""  # stands for the sessions of earlier hubs


class StoredMasks(BaseModel, hide_input_in_errors=True):
    values: list[TypedValue]


class SecretStore:
    """By site, so that a value is masked in every session that comes there, by whatever way."""

    def __init__(self, vault: Vault) -> None:
        # Each listener is told of a site whose values have changed.
        self.listeners = WeakKeyDictionary[object, Callable[[Any, str], None]]()
        self._vault = vault
        self._sites: dict[str, dict[str, Sequence[TypedValue]]] = {}  # by the session that typed
        self._unsaved: set[str] = set()
        self._saving: asyncio.Task[object] | None = None
        self._writing = anyio.Lock()

    def values(self, site: str, but: str | None = None) -> list[TypedValue]:
        """Those of every owner `but` one. Raises if the site's file cannot be read."""
        groups = (group for owner, group in self._groups(site).items() if owner != but)
        values = distinct(value for group in groups for value in group)
        kept = set(sorted(values, key=worth)[-MOST_VALUES:])  # among equals, the newest
        return [value for value in values if value in kept]

    def put(self, site: str, owner: str, values: Sequence[TypedValue]) -> None:
        if self._groups(site).get(owner, []) != values:
            self._groups(site)[owner] = values
            self._changed(site)

    def forget(self, site: str, released: Iterable[TypedValue]) -> None:
        """Drops the same text in the same field, whenever it was typed."""
        for entry in released:
            for owner, group in self._groups(site).items():
                self.put(site, owner, [each for each in group if not is_same_entry(each, entry)])

    async def save(self) -> None:
        """Writes what has changed. A site that cannot be written now stays owed."""
        with anyio.CancelScope(shield=True):
            async with self._writing:
                for site in list(self._unsaved):
                    self._unsaved.discard(site)
                    document = StoredMasks(values=self.values(site)).model_dump(mode="json")
                    try:
                        await anyio.to_thread.run_sync(self._vault.put, MASK_SHELF, site, document)
                    except (OSError, Failure) as error:
                        self._unsaved.add(site)
                        logging.getLogger(__name__).warning("Masks are not saved yet: %s", error)

    def _groups(self, site: str) -> dict[str, Sequence[TypedValue]]:
        if site not in self._sites:
            try:
                stored = self._vault.load(MASK_SHELF, site, StoredMasks)
            except Failure as failure:
                raise upstream_error(
                    f"What a person typed on {site} cannot be masked, so agents stay off that "
                    f"site. {failure.message} Deleting {self._vault.path(MASK_SHELF, site)} gives "
                    "up its masks."
                ) from None
            self._sites[site] = {_EARLIER: stored.values if stored else []}
        return self._sites[site]

    def _changed(self, site: str) -> None:
        self._unsaved.add(site)
        for listener, tell in list(self.listeners.items()):
            tell(listener, site)
        if not self._saving or self._saving.done():
            self._saving = spawn(self._keep_saving())

    async def _keep_saving(self) -> None:
        delay = _SAVE_DELAY
        while self._unsaved:
            await anyio.sleep(delay)
            owed = set(self._unsaved)
            await self.save()
            delay = _SAVE_DELAY if self._unsaved != owed else min(2 * delay, _RETRY_SECONDS)
