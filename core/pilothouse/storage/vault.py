"""Stores small JSON documents encrypted, such as saved logins and restored sessions."""

import base64
import json
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import unquote

from pydantic import TypeAdapter, ValidationError

from pilothouse.base.atomic_write import write_private
from pilothouse.base.failures import Failure, upstream_error
from pilothouse.storage.clock import Clock
from pilothouse.storage.database import damaged_copy_name

if TYPE_CHECKING:
    from cryptography.fernet import Fernet

FORMAT = 1

Shape = TypeVar("Shape")
_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


class Vault:
    """Reads and writes encrypted documents by collection and name.

    A document that cannot be read raises a `Failure`, stays on disk, and is listed in `problems`.
    """

    def __init__(self, state_folder: str, clock: Clock | None = None) -> None:
        self.clock = clock or Clock(state_folder)
        self._folder = Path(state_folder, "vault")
        self._key_file = self._folder / "key"
        self._key: bytes | None = None  # the last that was good
        self._unreadable: dict[Path, str] = {}
        self._making_key = threading.Lock()  # documents are also written from worker threads

    def put(self, collection: str, name: str, document: Any) -> None:
        """Write a document. If the one it replaces was found unreadable, that is kept aside."""
        path = self.path(collection, name)
        plain = json.dumps({"version": FORMAT, "document": document}).encode()
        content = self._cipher().encrypt(plain)
        if self._unreadable.pop(path, None):
            with suppress(FileNotFoundError):
                path.rename(
                    damaged_copy_name(str(path))
                )  # the right key or release may yet read it
        write_private(path, content)

    def get(self, collection: str, name: str) -> Any:
        """Return a document, or None if there is no such document."""
        from cryptography.fernet import InvalidToken

        path = self.path(collection, name)
        if not path.exists():
            return None
        cipher = self._cipher()
        try:
            stored = json.loads(cipher.decrypt(path.read_bytes()))
            if stored["version"] > FORMAT:
                raise self._failure(path, "was saved by a newer Pilothouse; upgrade this one")
            document = stored["document"]
        except OSError as error:
            raise self._failure(path, f"cannot be read: {error.strerror}") from None
        except (InvalidToken, ValueError, LookupError, TypeError):
            raise self._failure(path, "is damaged, or was saved with another key") from None
        self._unreadable.pop(path, None)
        return document

    def load(self, collection: str, name: str, shape: type[Shape]) -> Shape | None:
        """Return a document as `shape`, or None. A failure quotes nothing of the document."""
        path = self.path(collection, name)
        if not path.exists():
            return None
        try:
            loaded: Shape = _adapter(shape).validate_python(self.get(collection, name))
        except ValidationError:
            raise self._failure(path, "is damaged: it is not what its folder holds") from None
        return loaded

    def load_all(self, collection: str, shape: type[Shape]) -> dict[str, Shape]:
        """Return the collection's readable documents, by name."""
        found = {}
        for name in self.names(collection):
            with suppress(Failure):
                if (document := self.load(collection, name, shape)) is not None:
                    found[name] = document
        return found

    def encrypt(self, plain: bytes) -> bytes:
        """Encrypt bytes that are stored elsewhere, with the vault's key."""
        return base64.urlsafe_b64decode(self._cipher().encrypt(plain))  # a quarter smaller

    def decrypt(self, content: bytes) -> bytes | None:
        """Undo `encrypt`. Returns None if the content is damaged, or is another key's."""
        from cryptography.fernet import InvalidToken

        if not (self._key or self._key_file.exists()):
            return None  # reading must not make a key
        with suppress(InvalidToken):
            return self._cipher().decrypt(base64.urlsafe_b64encode(content))
        return None

    def problems(self) -> list[str]:
        """List what is wrong with the key, or else with the documents that were asked for."""
        try:
            self._stored_key()
        except Failure as failure:
            return [failure.message]
        return [
            f"{message} It is skipped. Restore it, or delete it."
            for path, message in self._unreadable.items()
            if path.exists()
        ]

    def delete(self, collection: str, name: str) -> bool:
        """Delete a document, and return whether it existed."""
        existed = self.path(collection, name).exists()
        self.path(collection, name).unlink(missing_ok=True)
        return existed

    def rename(self, collection: str, old: str, new: str) -> None:
        self.path(collection, old).rename(self.path(collection, new))

    def older_than(self, collection: str, days: float) -> list[str]:
        """List the names of the documents that were last written over `days` ago."""
        limit = self.clock.cutoff(days * 24 * 3600)
        return [
            n for n in self.names(collection) if self.path(collection, n).lstat().st_mtime < limit
        ]

    def collections(self) -> list[str]:
        return sorted({path.parent.name for path in self._folder.glob("*/*.enc")})

    def names(self, collection: str) -> list[str]:
        return sorted(unquote(path.stem) for path in (self._folder / collection).glob("*.enc"))

    def path(self, collection: str, name: str) -> Path:
        stem = name.replace("%", "%25").replace("/", "%2F")
        return self._folder / collection / f"{stem}.enc"

    def _failure(self, path: Path, problem: str) -> Failure:
        self._unreadable[path] = f"{path} {problem}."
        return upstream_error(f"{self._unreadable[path]} `pilothouse doctor` says what to do.")

    def _cipher(self) -> "Fernet":
        from cryptography.fernet import Fernet

        with self._making_key:
            try:
                key = self._stored_key()
            except Failure:
                # A hub that has the key goes on with it, so that its sessions can still be saved.
                if not (key := self._key):
                    raise
            if key is None:
                write_private(self._key_file, key := Fernet.generate_key())
            self._key = key
        return Fernet(key)

    def _stored_key(self) -> bytes | None:
        """Read the key, or raise a `Failure` if it is unusable.

        Returns None if there is neither a key nor a document, so that a new key loses nothing.
        """
        try:
            key = self._key_file.read_bytes()
            if key != self._key:
                from cryptography.fernet import Fernet

                Fernet(key)
            return key
        except FileNotFoundError:
            if not self.collections():
                return None
            problem = "is missing"
        except OSError as error:
            problem = f"cannot be read ({error.strerror})"
        except ValueError:
            problem = "is damaged"
        raise upstream_error(
            f"The key {self._key_file} {problem}, and saved logins and sessions need it. "
            f"Restore it, or move {self._folder} away to begin without them."
        )
