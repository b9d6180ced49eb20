"""Stores the timeline's pictures encrypted, one to a file, in a folder for each session."""

import base64
import errno
import hashlib
import json
import os
import re
import shutil
import struct
import time
import zlib
from contextlib import suppress
from pathlib import Path

from pilothouse.base.atomic_write import write_private
from pilothouse.base.failures import Failure
from pilothouse.protocol.timeline import StepPicture
from pilothouse.storage.vault import Vault

RESERVE_BYTES = 64 * 2**20  # of the disk, left to the journal
_HEADER = b"pilothouse picture 1\n"
_LENGTH = struct.Struct("<I")
_ID = re.compile(r"[0-9a-f]{16}/\d{19}")  # the session's folder, and the time in nanoseconds


class Pictures:
    """Writes, reads and deletes pictures by id. Its methods may run in a worker thread."""

    def __init__(self, state_folder: str, vault: Vault) -> None:
        self._state_folder = state_folder
        self._folder = Path(state_folder, "pictures")
        self._vault = vault
        self._bytes = 0  # as of the last pruning, with what has been put since

    def put(self, session: str, picture: StepPicture, limit: int) -> str:
        """Stores a picture and returns its id. Older ones go if all are over `limit` bytes.

        Raises `OSError` if the disk is almost full, and a `Failure` if there is no usable key.
        """
        if shutil.disk_usage(self._state_folder).free < RESERVE_BYTES:
            raise OSError(errno.ENOSPC, "The disk is almost full")
        facts = zlib.compress(
            picture.model_dump_json(exclude={"webp"}, exclude_defaults=True).encode()
        )
        plain = _LENGTH.pack(len(facts)) + facts + base64.b64decode(picture.webp)
        id, content = f"{_folder_of(session)}/{time.time_ns():019}", self._vault.encrypt(plain)
        write_private(self._folder / id, _HEADER + content)
        self._bytes += len(_HEADER + content)
        if self._bytes > limit:
            self.prune(limit * 9 // 10)  # so that not every picture has to list the folders
        return id

    def get(self, id: str) -> StepPicture | None:
        """Returns a picture, or None if it has been deleted or cannot be read."""
        with suppress(OSError, Failure):
            content = (self._folder / id).read_bytes() if _ID.fullmatch(id) else b""
            if content.startswith(_HEADER) and (
                plain := self._vault.decrypt(content[len(_HEADER) :])
            ):
                end = _LENGTH.size + _LENGTH.unpack_from(plain)[0]
                facts = json.loads(zlib.decompress(plain[_LENGTH.size : end]))
                return StepPicture(webp=base64.b64encode(plain[end:]).decode(), **facts)
        return None

    def exists(self, id: str) -> bool:
        return (self._folder / id).is_file()

    def delete(self, session: str) -> int:
        """Deletes a session's pictures, and returns how many there were."""
        paths = list((self._folder / _folder_of(session)).glob("*"))
        for path in paths:
            path.unlink(missing_ok=True)
        return len(paths)

    def prune(self, limit: int, cutoff: float = 0) -> None:
        """Deletes pictures, oldest first, until the rest fit `limit` bytes and follow `cutoff`."""
        files = self._files()
        total = sum(status.st_size for _, status in files)
        for path, status in files:
            if total > limit or status.st_mtime < cutoff:
                path.unlink(missing_ok=True)
                total -= status.st_size
        self._bytes = total
        for folder in self._folder.glob("*"):
            with suppress(OSError):  # unless it is empty, and has been for a while
                if folder.stat().st_mtime < cutoff:
                    folder.rmdir()

    def make_room(self) -> bool:
        """Deletes the oldest few megabytes of pictures, and says whether there were any."""
        if total := sum(status.st_size for _, status in self._files()):
            with suppress(OSError):
                self.prune(max(0, total - 4 * 2**20))
                return True
        return False

    def _files(self) -> list[tuple[Path, os.stat_result]]:
        files = []
        for path in sorted(self._folder.glob("*/[0-9]*"), key=lambda path: path.name):
            with suppress(OSError):
                files.append((path, path.stat()))
        return files


def _folder_of(session: str) -> str:
    return hashlib.sha256(session.encode(errors="replace")).hexdigest()[:16]
