"""Writes files atomically: to a draft beside the target, which is then renamed over it."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_PREFIX = ".draft-"
_links_folder: Path | None = None  # a folder with a link to each draft that this process has open


def register_drafts(folder: Path) -> None:
    """Remove the drafts that a killed hub left, and list this process's drafts in `folder`."""
    global _links_folder
    folder.mkdir(0o700, exist_ok=True)
    _links_folder = folder
    for link in folder.glob(f"{_PREFIX}*"):
        with suppress(OSError):  # the link stays, for the next hub to try
            link.readlink().with_name(link.name).unlink(missing_ok=True)
            link.unlink()


@contextmanager
def atomic_replace(target: Path, mode: int = 0o600) -> Iterator[Path]:
    """Yield an empty draft file, which replaces `target` unless the block raises."""
    draft = target.absolute().with_name(_PREFIX + secrets.token_hex(8))
    link = _links_folder and _links_folder / draft.name
    if link:
        link.parent.mkdir(0o700, exist_ok=True)
        link.symlink_to(draft)
    try:
        draft.touch(mode, exist_ok=False)
        yield draft
        os.replace(draft, target)
    finally:
        for path in filter(None, (draft, link)):
            with suppress(FileNotFoundError, NotADirectoryError):
                path.unlink()


@contextmanager
def atomic_replace_output(path: Path) -> Iterator[Path]:
    """Replace a file that a caller named, as `atomic_replace` does, and create its folder.

    An existing file keeps its mode, and any symlink that leads to it.
    """
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with atomic_replace(target, 0o666) as draft:
        if target.exists():
            shutil.copymode(target, draft)
        yield draft


def write_private(path: Path, content: bytes) -> None:
    """Write a file atomically, with mode 0600 from its first byte, and sync it to the disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic_replace(path) as draft, draft.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
