"""Stores each recording's record and spool in the state folder."""

import json
import shutil
from contextlib import suppress
from pathlib import Path

from pilothouse.base.atomic_write import write_private
from pilothouse.features.recording import spool
from pilothouse.features.recording.model import Recording


class RecordingStore:
    """Keeps one folder for each recording, with its `recording.json` and its spool."""

    def __init__(self, state_folder: str) -> None:
        self.folder = Path(state_folder, "recordings")
        self._unreadable: list[Path] = []

    @property
    def problems(self) -> list[str]:
        return [
            f"{path} is damaged, or from a newer release. It is skipped. Restore it, or delete it."
            for path in self._unreadable
            if path.exists()
        ]

    def spool(self, recording: Recording) -> Path:
        return self.folder / recording.id / "frames.spool"

    def load(self) -> list[Recording]:
        """Returns the records, oldest first. One that cannot be read is left, and is a problem."""
        found = []
        for path in self.folder.glob("*/recording.json"):
            try:
                found.append(Recording.model_validate(json.loads(path.read_bytes())))
            except (OSError, ValueError):
                self._unreadable.append(path)
        return sorted(found, key=lambda recording: recording.started_at)

    def add(self, recording: Recording) -> None:
        """Creates a recording's folder with an empty spool, or else leaves nothing."""
        try:
            self._write(recording)
            spool.create(self.spool(recording))
        except OSError:
            self.remove(recording)
            raise

    def save(self, recording: Recording) -> None:
        """Saves a record, and then deletes its spool if that is no longer needed.

        On a full disk neither happens, so the next hub comes to the same result.
        """
        with suppress(OSError):
            self._write(recording)
            if not recording.spooled:
                self.spool(recording).unlink(missing_ok=True)

    def remove(self, recording: Recording) -> None:
        shutil.rmtree(self.folder / recording.id, ignore_errors=True)

    def _write(self, recording: Recording) -> None:
        content = json.dumps(recording.model_dump() | {"version": 2}).encode()
        write_private(self.folder / recording.id / "recording.json", content)
