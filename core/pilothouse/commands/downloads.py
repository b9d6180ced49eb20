"""Saving a download, and knowing that it is whole."""

from pathlib import Path

import anyio

from pilothouse.commands.outcome import Artifact, Outcome
from pilothouse.commands.stage import Stage
from pilothouse.failures import Category, Failure, NextAction, blocked
from pilothouse.sessions.checkpoint import OWN_FILES


async def save_download(stage: Stage, path: Path | None, patience_ms: float) -> Outcome:
    """Save the oldest download that no command has saved yet, waiting for one if need be."""
    browsing, session = stage.browsing, stage.session
    with anyio.move_on_after(patience_ms / 1000):
        await stage.harbour.beacon.until(lambda: browsing.downloads)
        download = browsing.downloads[0]
        problem = await download.failure()
        browsing.downloads.remove(download)
        if problem:
            raise Failure(Category.DOWNLOAD_NOT_VERIFIED, f"The download failed: {problem}.")
        path = path or _default_path(stage, Path(download.suggested_filename))
        await download.save_as(path)
        path.touch()  # its date may be that of the download's start
        session.notices = [n for n in session.notices if not n.text.startswith("A download began")]
        data = {"path": str(path), "filename": download.suggested_filename, "url": download.url}
        return Outcome(data, f"Saved {path}", artifacts=[Artifact(path, "download")])
    state = "The download has not ended" if browsing.downloads else "No download began"
    raise Failure(
        Category.DOWNLOAD_NOT_VERIFIED,
        f"{state} within {patience_ms:.0f} ms.",
        NextAction(
            "wait-for-download",
            "Wait longer.",
            ("wait", "--download", *map(str, filter(None, [path]))),
        ),
    )


def _default_path(stage: Stage, name: Path) -> Path:
    """The page chose the name, so no existing file is replaced."""
    folder = stage.session.download_folder
    if folder is None:
        return stage.harbour.scratch.path(name.stem, name.suffix)
    path, number = folder / name.name, 1
    while path.exists() or path.is_symlink():
        path, number = folder / f"{name.stem} ({number}){name.suffix}", number + 1
    if stage.harbour.home.holds(path):
        raise blocked(OWN_FILES)
    return path
