"""The files of an upload that a person is asked about. The approval holds for their content."""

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
class Content:
    size: int
    sha256: str  # empty if there is no file to read
    stamp: str | None = field(default=None, compare=False)


def uploads_of(steps: list[Step]) -> list[Path]:
    """Not the files that an earlier step writes, which nobody can be shown beforehand."""
    found: list[Path] = []
    written: set[object] = set()
    for step in steps:
        found += [path for path in step.with_role("upload") if not identities(path) & written]
        written = written.union(*map(identities, step.with_role("output")))
    return found


async def read_content(path: Path, known: Content | None = None) -> Content:
    if known and known.stamp == stamp_of(path):
        return known
    return await anyio.to_thread.run_sync(_read, path, abandon_on_cancel=True)


def _read(path: Path) -> Content:
    stamp = stamp_of(path)
    with suppress(OSError):
        if path.is_file():  # a pipe would never end
            with path.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()
                return Content(file.tell(), digest, stamp)
    return Content(0, "", stamp)


async def give_copies(session: Session, step: Step, approved: dict[Path, Content]) -> list[Path]:
    """Has the step upload copies, since a browser reads a file only when the form is sent.

    Gives the files whose content is not the approved one.
    """
    files, changed = [], []
    for path in step.with_role("upload"):
        content, copy = approved.get(path), path
        if content and path.is_file():
            folder = tempfile.TemporaryDirectory(prefix="pilothouse-upload-")
            session.closers.append(partial(anyio.to_thread.run_sync, folder.cleanup))
            copy = Path(folder.name, path.name)
            await anyio.to_thread.run_sync(shutil.copy2, path, copy)
            changed += [path] * (await read_content(copy) != content)
        files.append(copy)
    if files:
        step.values["files"] = files
    return changed
