"""Asks for the files that a page's chooser wants, and reads them on the console's own machine.

The hub is sent each file's name and content. No path leaves the console.
"""

import asyncio
import base64
import mimetypes
import os
import stat

from pilothouse.protocol.client.console_connection import OrderRefused
from pilothouse.protocol.file_types import is_accepted
from pilothouse.protocol.live_view import KeyPress, Paste
from pilothouse.protocol.orders import (
    MAX_FILE_MEGABYTES,
    MAX_FILES,
    CancelChooser,
    FilePart,
    OfferedFile,
    OfferFiles,
    Order,
)
from pilothouse.protocol.state import ChooserInfo
from pilothouse_tui.features.helm.line_editor import LineEditor
from pilothouse_tui.features.helm.paths import Completion, complete, paths_in
from pilothouse_tui.features.helm.prompt import HelmPrompt, OrderSender, step_of

_PART_BYTES = 512 * 1024
_NO_FOLDER = "The page asks for a whole folder, which cannot be given from here."


class FilePrompt(HelmPrompt):
    """Takes one path or several, with completion."""

    verb = "Give"
    tab_label = "Complete"
    progress = "Sending…"

    def __init__(self, session: str, info: ChooserInfo) -> None:
        title = "Choose files" if info.multiple else "Choose a file"
        super().__init__(session, info.id, title, LineEditor("Path"))
        self._info = info
        self._completion: Completion | None = None
        count = "one file or several" if info.multiple else "one file"
        self.about = f"The page takes {count}{f': {info.accept}' if info.accept else ''}."
        self.about += " The agent can see names, not paths."
        if info.folder:
            self.title, self.about, self.fields = "Choose a folder", _NO_FOLDER, ()
            self.verb = self.tab_label = ""

    def handle(self, gesture: KeyPress | Paste) -> bool:
        if not (self.fields and (step := step_of(gesture))):
            self._completion, self.candidates, self.chosen = None, [], None
            return super().handle(gesture)
        if self._completion:
            self.fields[0].replace(self._completion.line(self.candidates[self.step(step)]))
        else:
            self._complete()
        return False

    def _complete(self) -> None:
        """Fill in what all candidates share, and list them if there are several."""
        [field] = self.fields
        found = complete(field.text, lambda name: is_accepted(self._info.accept, name, ""))
        if not found.names:
            self.problem = "No folder, and no file that the page takes, starts with that."
            return
        field.replace(found.line(found.shared))
        if len(found.names) > 1:
            self._completion, self.candidates = found, found.names

    async def answer(self, send: OrderSender) -> None:
        if not self.fields:
            await send(self.cancellation())
            return
        files = await asyncio.to_thread(_read_all, self.fields[0].text, self._info.multiple)
        offered = [each for each, _ in files]
        await send(OfferFiles(session=self.session, chooser=self.id, files=offered))
        content = b"".join(each for _, each in files)
        for start in range(0, len(content), _PART_BYTES):
            part = base64.b64encode(content[start : start + _PART_BYTES])
            await send(FilePart(session=self.session, data=part))

    def cancellation(self) -> Order:
        return CancelChooser(session=self.session, chooser=self.id)


def _read_all(line: str, multiple: bool) -> list[tuple[OfferedFile, bytes]]:
    if not (paths := paths_in(line)):
        raise OrderRefused("Type a file's path, or drag the file here.")
    if len(paths) > (MAX_FILES if multiple else 1):
        limit = f"at most {MAX_FILES} files" if multiple else "only one file"
        raise OrderRefused(f"That is {len(paths)} paths, and the page can be given {limit}.")
    files, room = [], MAX_FILE_MEGABYTES * 1_000_000
    for path in paths:
        content = _read(path, room)
        room -= len(content)
        name = os.fsencode(os.path.basename(path)).decode(errors="replace")
        media_type, packing = mimetypes.guess_type(f"./{name}")
        media_type = (not packing and media_type) or "application/octet-stream"
        files.append((OfferedFile(name=name, type=media_type, size=len(content)), content))
    return files


def _read(path: str, room: int) -> bytes:
    try:
        mode = os.stat(path).st_mode
        if not stat.S_ISREG(mode):  # a pipe or a device may never end
            kind = "a folder" if stat.S_ISDIR(mode) else "no ordinary file"
            raise OrderRefused(f"That is {kind}: {path}")
        with open(path, "rb") as file:
            content = file.read(room + 1)
    except (FileNotFoundError, ValueError):
        raise OrderRefused(f"There is no such file: {path}") from None
    except OSError as error:
        raise OrderRefused(f"That cannot be read ({error.strerror}): {path}") from None
    if len(content) > room:
        raise OrderRefused(f"That is over the limit of {MAX_FILE_MEGABYTES} MB in all: {path}")
    return content
