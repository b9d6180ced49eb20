"""Remembers on disk which sessions have had a page, so that the next hub can tell it is gone."""

import hashlib
from contextlib import suppress
from pathlib import Path

from pilothouse.base.home import Home

_MAX_MARKS = 2_000


class PageMarks:
    """Keeps one file for each session that has had a page, holding its `--restore` key.

    The files are not synced, since they need only outlast a process.
    """

    def __init__(self, home: Home) -> None:
        self._folder = Path(home.state_folder, "opened-v1")

    def has(self, session: str) -> bool:
        return self._path(session).exists()

    def restore_key(self, session: str) -> str:
        with suppress(OSError, ValueError):
            return self._path(session).read_text("utf-8")
        return ""

    def add(self, session: str, restore_key: str) -> None:
        with suppress(OSError):
            self._folder.mkdir(mode=0o700, exist_ok=True)
            self._path(session).touch(0o600)
            self._path(session).write_text(restore_key, "utf-8")

    def remove(self, session: str) -> None:
        with suppress(OSError):
            self._path(session).unlink()

    def prune(self) -> None:
        """Deletes all but the newest marks."""
        marks = sorted(self._folder.glob("*"), key=lambda path: -path.stat().st_mtime)
        for path in marks[_MAX_MARKS:]:
            path.unlink()

    def _path(self, session: str) -> Path:
        return self._folder / hashlib.sha256(session.encode()).hexdigest()[:32]
