"""Tells when two paths are one file."""

import os
import unicodedata
from contextlib import suppress
from pathlib import Path


def identities(path: Path) -> set[object]:
    """Return a path's identities. Two paths are the same file if they share one.

    That covers symlinks, hard links and letter case, and works before the file exists.
    """
    found: set[object] = {unicodedata.normalize("NFD", os.path.realpath(path).casefold())}
    with suppress(OSError):
        status = path.stat()
        found.add((status.st_dev, status.st_ino))
    return found
