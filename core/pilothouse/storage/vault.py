"""Small JSON documents, encrypted at rest: saved logins and restored sessions."""

import json
import os
import tempfile
import time
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from pilothouse.failures import refused

if TYPE_CHECKING:
    from cryptography.fernet import Fernet

FORMAT = 1


def write_private(path: Path, content: bytes) -> None:
    """Mode 0600 from the first byte, and whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=".draft-")
    try:
        with open(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(descriptor)
        os.replace(draft, path)
    except OSError:
        os.unlink(draft)
        raise


class Vault:
    def __init__(self, state_folder: str) -> None:
        self._folder = Path(state_folder, "vault")

    def put(self, shelf: str, name: str, document: Any) -> None:
        plain = json.dumps({"version": FORMAT, "document": document}).encode()
        write_private(self.path(shelf, name), self._cipher.encrypt(plain))

    def get(self, shelf: str, name: str) -> Any:
        """None if there is no such document."""
        from cryptography.fernet import InvalidToken

        path = self.path(shelf, name)
        if not path.exists():
            return None
        try:
            stored = json.loads(self._cipher.decrypt(path.read_bytes()))
        except InvalidToken:
            raise refused(f"{path} is damaged, or was saved with another key.") from None
        if stored["version"] > FORMAT:
            raise refused(f"{path} was saved by a newer Pilothouse; upgrade this one.")
        return stored["document"]

    def delete(self, shelf: str, name: str) -> bool:
        existed = self.path(shelf, name).exists()
        self.path(shelf, name).unlink(missing_ok=True)
        return existed

    def rename(self, shelf: str, old: str, new: str) -> None:
        self.path(shelf, old).rename(self.path(shelf, new))

    def older_than(self, shelf: str, days: float) -> list[str]:
        limit = time.time() - days * 24 * 3600
        return [n for n in self.names(shelf) if self.path(shelf, n).stat().st_mtime < limit]

    def names(self, shelf: str) -> list[str]:
        return sorted(unquote(path.stem) for path in (self._folder / shelf).glob("*.enc"))

    def path(self, shelf: str, name: str) -> Path:
        stem = name.replace("%", "%25").replace("/", "%2F")
        return self._folder / shelf / f"{stem}.enc"

    @cached_property
    def _cipher(self) -> "Fernet":
        from cryptography.fernet import Fernet

        key = self._folder / "key"
        if not key.exists():
            write_private(key, Fernet.generate_key())
        try:
            return Fernet(key.read_bytes())
        except ValueError:
            raise refused(f"The key {key} is damaged. Restore it, or delete it.") from None
