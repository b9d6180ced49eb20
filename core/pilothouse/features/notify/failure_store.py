"""Keeps why each service's last notice failed, so that `doctor` and the next hub know it."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress

from pilothouse.base.failures import Failure
from pilothouse.storage.vault import Vault

COLLECTION = "notice-failures"


class FailureStore:
    """Stores a problem for each entry of `urls` that has one. A loss costs only that message."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault

    def get(self, source: str) -> str | None:
        with suppress(Failure, OSError):
            return self._vault.load(COLLECTION, _name(source), str)
        return None

    def put(self, source: str, problem: str | None) -> None:
        with suppress(Failure, OSError):
            if problem:
                self._vault.put(COLLECTION, _name(source), problem)
            else:
                self._vault.delete(COLLECTION, _name(source))

    def keep_only(self, sources: Iterable[str]) -> None:
        with suppress(OSError):
            for name in set(self._vault.names(COLLECTION)) - set(map(_name, sources)):
                self._vault.delete(COLLECTION, name)


def _name(source: str) -> str:
    return hashlib.sha256(source.encode()).hexdigest()
