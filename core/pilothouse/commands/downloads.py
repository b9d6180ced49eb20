"""Saving a download, and knowing that it is whole."""

import re
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

import anyio
import anyio.to_thread

from pilothouse.browser.host import Download
from pilothouse.commands.outcome import Artifact, Outcome
from pilothouse.commands.stage import Stage
from pilothouse.failures import Category, Failure, NextAction, blocked
from pilothouse.sessions.checkpoint import OWN_FILES

_NEVER_HTML = re.compile(
    r"\.(pdf|zip|gz|png|jpe?g|gif|webp|csv|json|docx|xlsx|pptx)", re.IGNORECASE
)
_HTML = re.compile(rb"(\xef\xbb\xbf)?\s*<(!doctype html|html)", re.IGNORECASE)


async def save_download(
    stage: Stage, path: Path | None, end_ms: int, begin_ms: int, earlier: Sequence[Download] = ()
) -> Outcome:
    """Save the oldest download that is neither saved nor `earlier`, waiting for one if need be."""
    browsing, session = stage.browsing, stage.session
    if not browsing.reports_downloads:
        message = "This browser does not report its downloads. If one began, the browser has it."
        raise Failure(Category.DOWNLOAD_NOT_VERIFIED, message)

    def unsaved() -> list[Download]:
        return [each for each in browsing.downloads if each not in earlier]

    with anyio.move_on_after(end_ms / 1000):
        if not await stage.harbour.beacon.until(unsaved, begin_ms / 1000):
            raise _unverified(f"No download began within {begin_ms} ms.", path)
        download = unsaved()[0]
        problem = await download.failure()
        session.notices = [n for n in session.notices if not n.text.startswith("A download began")]
        if problem:
            browsing.downloads.remove(download)
            raise _failed(stage, download, problem)
        # It may come from another machine, and must not replace a file until all of it is here.
        with tempfile.TemporaryDirectory(prefix="pilothouse-download-") as folder:
            await download.save_as(whole := Path(folder, "file"))
            if path:
                _refuse_web_page(whole, path)
                stage.check_output(path)
            browsing.downloads.remove(download)
            path = path or _default_path(stage, Path(download.suggested_filename))
            path.parent.mkdir(parents=True, exist_ok=True)
            await anyio.to_thread.run_sync(shutil.copyfile, whole, path)
        data = {"path": str(path), "filename": download.suggested_filename, "url": download.url}
        return Outcome(data, f"Saved {path}", artifacts=[Artifact(path, "download")])
    state = "The download has not ended" if unsaved() else "No download began"
    raise _unverified(f"{state} within {end_ms} ms.", path)


def _refuse_web_page(download: Path, path: Path) -> None:
    """A site that wants a sign-in sends its form in the file's place."""
    if _NEVER_HTML.fullmatch(path.suffix):
        with download.open("rb") as file:
            if _HTML.match(file.read(512)):
                raise Failure(
                    Category.DOWNLOAD_NOT_VERIFIED,
                    f"{path} was not written: the download is a web page, perhaps a sign-in "
                    f"form, and not a {path.suffix} file.",
                    NextAction("wait-for-download", "Save it elsewhere.", ("wait", "--download")),
                )


def _failed(stage: Stage, download: Download, problem: str) -> Failure:
    """Chromium says "canceled" whatever the cause, and logs no request for a `download` link."""
    answers = [e.status for e in stage.browsing.logs.exchanges if e.request.url == download.url]
    if answers and (answers[-1] or 0) >= 400:
        problem = f"the server answered HTTP {answers[-1]}"
    elif problem == "canceled":
        problem = "the server refused it or broke off"
    failure = Failure(Category.DOWNLOAD_NOT_VERIFIED, f"The download failed: {problem}.")
    if download.url.startswith(("http:", "https:")):
        reason = "See what the server answers."
        failure.next_actions.append(
            NextAction("open-download", reason, ("tab", "new", download.url))
        )
    return failure


def _unverified(message: str, path: Path | None) -> Failure:
    again = ("wait", "--download", str(path)) if path else ("wait", "--download")
    action = NextAction("wait-for-download", "Wait longer.", again)
    return Failure(Category.DOWNLOAD_NOT_VERIFIED, message, action)


def _default_path(stage: Stage, name: Path) -> Path:
    """The page chose the name, so no existing file is replaced."""
    folder = stage.session.download_folder
    if folder is None:
        return stage.harbour.scratch.path(name.stem, name.suffix)
    path, number = folder / name.name, 1
    while path.exists() or path.is_symlink() or stage.harbour.recordings.is_reserved(path):
        path, number = folder / f"{name.stem} ({number}){name.suffix}", number + 1
    if stage.harbour.home.holds(path):
        raise blocked(OWN_FILES)
    return path
