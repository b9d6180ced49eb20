"""Keeps what people have typed on each site in the vault, so that it stays masked for good."""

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
from pilothouse.redaction.session_secrets import MAX_VALUES, distinct, eviction_rank, is_same_entry
from pilothouse.redaction.typed import TypedValue
from pilothouse.storage.vault import Vault

MASK_COLLECTION = "masks"
_SAVE_DELAY = 0.1  # gathers a burst of keys into one write
_RETRY_SECONDS = 5
_EARLIER_HUBS = ""  # stands for the sessions of earlier hubs


class StoredMasks(BaseModel, hide_input_in_errors=True):
    """Defines the vault's document for one site."""

    values: list[TypedValue]


class SecretStore:
    """Holds typed values by site, so that they are masked in every session that visits it."""

    def __init__(self, vault: Vault) -> None:
        # Each function is called with its key and a site whose values have changed.
        self.listeners = WeakKeyDictionary[object, Callable[[Any, str], None]]()
        self._vault = vault
        self._sites: dict[str, dict[str, Sequence[TypedValue]]] = {}  # by the session that typed
        self._unsaved: set[str] = set()
        self._saving: asyncio.Task[object] | None = None
        self._writing = anyio.Lock()

    def values(self, site: str, but: str | None = None) -> list[TypedValue]:
        """Return a site's values, without those of the owner `but`.

        Raises a `Failure` if the site's file cannot be read.
        """
        groups = (group for owner, group in self._groups(site).items() if owner != but)
        values = distinct(value for group in groups for value in group)
        kept = set(sorted(values, key=eviction_rank)[-MAX_VALUES:])  # among equals, the newest
        return [value for value in values if value in kept]

    def put(self, site: str, owner: str, values: Sequence[TypedValue]) -> None:
        """Replace the values that one session, the `owner`, has typed on a site."""
        if self._groups(site).get(owner, []) != values:
            self._groups(site)[owner] = values
            self._changed(site)

    def forget(self, site: str, released: Iterable[TypedValue]) -> None:
        """Drop every value with the text and field of a released one, whenever it was typed."""
        for entry in released:
            for owner, group in self._groups(site).items():
                self.put(site, owner, [each for each in group if not is_same_entry(each, entry)])

    async def save(self) -> None:
        """Write the sites that have changed. One that cannot be written now stays unsaved."""
        with anyio.CancelScope(shield=True):
            async with self._writing:
                for site in list(self._unsaved):
                    self._unsaved.discard(site)
                    document = StoredMasks(values=self.values(site)).model_dump(mode="json")
                    try:
                        await anyio.to_thread.run_sync(
                            self._vault.put, MASK_COLLECTION, site, document
                        )
                    except (OSError, Failure) as error:
                        self._unsaved.add(site)
                        logging.getLogger(__name__).warning("Masks are not saved yet: %s", error)

    def _groups(self, site: str) -> dict[str, Sequence[TypedValue]]:
        if site not in self._sites:
            try:
                stored = self._vault.load(MASK_COLLECTION, site, StoredMasks)
            except Failure as failure:
                file = self._vault.path(MASK_COLLECTION, site)
                raise upstream_error(
                    f"What a person typed on {site} cannot be masked, so agents stay off that "
                    f"site. {failure.message} Deleting {file} gives up its masks."
                ) from None
            self._sites[site] = {_EARLIER_HUBS: stored.values if stored else []}
        return self._sites[site]

    def _changed(self, site: str) -> None:
        self._unsaved.add(site)
        for listener, callback in list(self.listeners.items()):
            callback(listener, site)
        if not self._saving or self._saving.done():
            self._saving = spawn(self._keep_saving())

    async def _keep_saving(self) -> None:
        delay = _SAVE_DELAY
        while self._unsaved:
            await anyio.sleep(delay)
            unsaved_before = set(self._unsaved)
            await self.save()
            delay = (
                _SAVE_DELAY if self._unsaved != unsaved_before else min(2 * delay, _RETRY_SECONDS)
            )
