"""Shows files and links in the desktop's own viewers."""

import asyncio
import base64
import os
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

from textual.app import App

from pilothouse.protocol.orders import TakeScreenshot
from pilothouse_tui.shell.hub_client import HubClient

# An opener runs some kinds of file, and a download is whatever the page made it.
_VIEWABLE = {".png", ".jpg", ".jpeg", ".gif", ".webp", ".pdf", ".webm", ".mp4"}
_VIEWABLE |= {".txt", ".md", ".log", ".json", ".har"}
_FAILS_WITHIN_SECONDS = 2


class Opener:
    """Opens files, URLs and screenshots, and keeps the screenshots in a temporary folder."""

    def __init__(self, app: App[None], hub: HubClient) -> None:
        self._app = app
        self._hub = hub
        self._folder: tempfile.TemporaryDirectory[str] | None = None

    async def open_screenshot(self, session: str, tab: str | None = None) -> None:
        """Fetch a screenshot of a tab from the hub, and open it."""
        reply = await self._hub.ask(TakeScreenshot(session=session, tab=tab))
        if reply is None or reply.png is None:
            return
        await self.open_file(self.save(base64.b64decode(reply.png), ".png"))

    def save(self, content: bytes, suffix: str) -> Path:
        """Write a file that only this user can read, and that is removed when the console ends."""
        self._folder = self._folder or tempfile.TemporaryDirectory(prefix="pilothouse-")
        descriptor, path = tempfile.mkstemp(suffix, "page-", self._folder.name)
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
        return Path(path)

    async def open_file(self, path: Path) -> None:
        """Open a file, or its folder if opening that kind of file might run it."""
        path = path.resolve()
        if not path.exists():
            self._app.notify(str(path), title="The file is gone", severity="error")
            return
        viewable = path.suffix.lower() in _VIEWABLE
        if await _launch(path if viewable else path.parent):
            self._app.notify(str(path), title="Opened" if viewable else "Opened the folder of")
        else:
            self._app.notify(str(path), title="No viewer here. The file is at", timeout=30)

    async def open_url(self, url: str) -> bool:
        """Open a URL in the user's browser, and return whether that worked."""
        return await _launch(url)

    def remove_screenshots(self) -> None:
        if self._folder:
            self._folder.cleanup()


async def _launch(target: Path | str) -> bool:
    try:
        opener = subprocess.Popen(
            ["open" if sys.platform == "darwin" else "xdg-open", target],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
    except OSError:
        return False
    # Some openers last as long as their viewer, so one that is still running has succeeded.
    waiting = threading.Thread(target=opener.wait, daemon=True)
    waiting.start()
    await asyncio.to_thread(waiting.join, _FAILS_WITHIN_SECONDS)
    return not opener.returncode
