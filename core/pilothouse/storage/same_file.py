"""Tells when two paths are one file."""

import os
import unicodedata
from contextlib import suppress
from pathlib import Path


def identities(path: Path) -> set[object]:
    """Two paths share one if they meet by symlink, hard link or case, even before a file does."""
    found: set[object] = {unicodedata.normalize("NFD", os.path.realpath(path).casefold())}
    with suppress(OSError):
        status = path.stat()
        found.add((status.st_dev, status.st_ino))
    return found
