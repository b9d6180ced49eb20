"""Remembers which sessions have had a page, for the hub that follows a dead one."""

import hashlib
from contextlib import suppress
from pathlib import Path

from pilothouse.home import Home

_MOST_MARKS = 2_000


class PageMarks:
    """An empty file for each. It is not synced, since it has only to outlast a process."""

    def __init__(self, home: Home) -> None:
        self._folder = Path(home.state_folder, "opened-v1")

    def has(self, session: str) -> bool:
        return self._path(session).exists()

    def add(self, session: str) -> None:
        with suppress(OSError):
            self._folder.mkdir(mode=0o700, exist_ok=True)
            self._path(session).touch(0o600)

    def remove(self, session: str) -> None:
        with suppress(OSError):
            self._path(session).unlink()

    def prune(self) -> None:
        marks = sorted(self._folder.glob("*"), key=lambda path: -path.stat().st_mtime)
        for path in marks[_MOST_MARKS:]:
            path.unlink()

    def _path(self, session: str) -> Path:
        return self._folder / hashlib.sha256(session.encode()).hexdigest()[:32]
