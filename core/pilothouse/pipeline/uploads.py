"""Binds the approval of an upload to the content of its files."""

import hashlib
import shutil
import tempfile
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import anyio.to_thread

from pilothouse.pipeline.verbs.step import Step
from pilothouse.sessions.session import Session
from pilothouse.storage.outputs import stamp_of
from pilothouse.storage.same_file import identities


@dataclass(frozen=True)
class FileContent:
    """Identifies a file's content. `stamp` spares hashing a file that has not changed."""

    size: int
    sha256: str  # empty if there is no file to read
    stamp: str | None = field(default=None, compare=False)


def uploads_of(steps: list[Step]) -> list[Path]:
    """Returns the files that the steps upload, except those that an earlier step writes.

    Nobody can be shown those beforehand.
    """
    found: list[Path] = []
    written: set[object] = set()
    for step in steps:
        found += [path for path in step.with_role("upload") if not identities(path) & written]
        written = written.union(*map(identities, step.with_role("output")))
    return found


async def read_content(path: Path, known: FileContent | None = None) -> FileContent:
    """Hashes a file in a thread, or returns `known` if the file's stamp is unchanged."""
    if known and known.stamp == stamp_of(path):
        return known
    return await anyio.to_thread.run_sync(_read, path, abandon_on_cancel=True)


def _read(path: Path) -> FileContent:
    stamp = stamp_of(path)
    with suppress(OSError):
        if path.is_file():  # a pipe would never end
            with path.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()
                return FileContent(file.tell(), digest, stamp)
    return FileContent(0, "", stamp)


async def copy_uploads(
    session: Session, step: Step, approved: dict[Path, FileContent]
) -> list[Path]:
    """Has the step upload copies of the approved files, and returns the files that have changed.

    A browser reads a file only when the form is sent, by which time the original could differ.
    """
    files, changed = [], []
    for path in step.with_role("upload"):
        content, copy = approved.get(path), path
        if content and path.is_file():
            folder = tempfile.TemporaryDirectory(prefix="pilothouse-upload-")
            session.closers.append(partial(anyio.to_thread.run_sync, folder.cleanup))
            copy = Path(folder.name, path.name)
            await anyio.to_thread.run_sync(shutil.copy2, path, copy)
            if await read_content(copy) != content:
                changed.append(path)
        files.append(copy)
    if files:
        step.values["files"] = files
    return changed
