"""Keeps the records of managed sessions and of tasks in the vault, until a day after they end."""

import logging
from typing import Generic, TypeVar

from pydantic import BaseModel

from pilothouse.base.failures import Failure
from pilothouse.storage.vault import Vault

KEPT_SECONDS = 24 * 3600

Record = TypeVar("Record", bound=BaseModel)


class RecordStore(Generic[Record]):
    """One collection of the vault. `label` names what it holds, for the log."""

    def __init__(self, vault: Vault, collection: str, shape: type[Record], label: str) -> None:
        self._vault = vault
        self._collection = collection
        self._shape = shape
        self._label = label

    def load(self) -> dict[str, Record]:
        """Returns the records that can be read, by id."""
        return self._vault.load_all(self._collection, self._shape)

    def save(self, id: str, record: Record) -> None:
        self._vault.put(self._collection, id, record.model_dump())

    def try_save(self, id: str, record: Record) -> None:
        """Saves a record or logs why it could not, since a full disk must not stop the caller."""
        try:
            self.save(id, record)
        except (OSError, Failure) as error:
            logging.getLogger(__name__).error("%s was not saved: %s", self._label, error)

    def saved_at(self, id: str) -> float:
        return self._vault.path(self._collection, id).stat().st_mtime

    def cutoff(self) -> float:
        """Returns the time before which a record must have ended to be due for deletion."""
        return self._vault.clock.cutoff(KEPT_SECONDS)

    def delete(self, id: str) -> None:
        self._vault.delete(self._collection, id)
