"""Keeps a private temp folder, for spilled output and for files that were given no path."""

import itertools
import tempfile
from contextlib import suppress
from pathlib import Path


class TempFiles:
    """Names files in the hub's temp folder, and keeps the spills within their budget."""

    def __init__(self) -> None:
        self._folder: Path | None = None
        self._numbers = itertools.count(1)
        self._spills: dict[Path, int] = {}

    def path(self, stem: str, suffix: str) -> Path:
        """Return a new path in the folder, without creating the file."""
        # Temp cleaners remove folders under a hub that runs for weeks.
        if self._folder is None or not self._folder.is_dir():
            self._folder = Path(tempfile.mkdtemp(prefix="pilothouse-"))
        return self._folder / f"{stem}-{next(self._numbers)}{suffix}"

    def spill(self, text: str, budget_bytes: float) -> Path:
        """Write a text to a new file, and delete older spills until all fit the budget.

        The newest always stays, and a budget of 0 keeps them all.
        """
        path = self.path("output", ".txt")
        path.touch(0o600)
        self._spills[path] = path.write_bytes(text.encode(errors="backslashreplace"))
        while budget_bytes and len(self._spills) > 1 and sum(self._spills.values()) > budget_bytes:
            oldest = next(iter(self._spills))
            del self._spills[oldest]
            oldest.unlink(missing_ok=True)
        return path

    def close(self) -> None:
        """Delete the spills, and the folder if it is then empty.

        Screenshots and downloads are the user's, so they stay.
        """
        for path in self._spills:
            path.unlink(missing_ok=True)
        if self._folder:
            with suppress(OSError):
                self._folder.rmdir()
