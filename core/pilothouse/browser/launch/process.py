"""Represents one Chromium that the hub is connected to, wherever it runs."""

import asyncio
import shutil
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from playwright.async_api import Browser, CDPSession

from pilothouse.browser.launch.remote_downloads import RemoteDownloads
from pilothouse.browser.navigation_guard import NavigationGuard
from pilothouse.browser.options import LaunchOptions
from pilothouse.browser.session_browser import SessionBrowser


@dataclass(eq=False)
class BrowserProcess:
    """Holds the connection to one Chromium, and the sessions that run in it."""

    browser: Browser
    options: LaunchOptions
    temp_folder: Path | None = None  # a folder that ends with the process
    place: str | None = None  # for a browser that the hub did not start
    guest: bool = False  # reached over CDP, so it may hold pages of other users
    on_loss: Callable[[], None] = lambda: None  # not called when the hub itself ends it
    key: object = None  # equal for the sessions that may share it
    pid: int | None = None
    sessions: list[SessionBrowser] = field(default_factory=list)
    idle_timer: asyncio.TimerHandle | None = None
    remote_downloads: RemoteDownloads | None = None
    cdp: CDPSession = field(init=False)
    guard: NavigationGuard = field(init=False)

    async def start(self) -> None:
        """Starts the navigation guard.

        It also finds a local pid, or follows a guest's downloads.
        """
        self.cdp = cdp = await self.browser.new_browser_cdp_session()
        self.guard = NavigationGuard(cdp, self.options, self.sessions, guest=self.guest)
        await self.guard.start()
        if self.guest:
            self.remote_downloads = RemoteDownloads(cdp, self.sessions)
            self.temp_folder = self.remote_downloads.folder
        if not self.place:
            running = (await cdp.send("SystemInfo.getProcessInfo"))["processInfo"]
            self.pid = next(each["id"] for each in running if each["type"] == "browser")

    def end(self) -> None:
        """Ends the guard's waits, once the browser has gone or is about to."""
        if hasattr(self, "guard"):  # not if it has failed to start
            self.guard.end()

    async def ping(self) -> None:
        await self.cdp.send("Browser.getVersion")


def remove_temp_folder(folder: Path | None) -> None:
    if folder:
        shutil.rmtree(folder, ignore_errors=True)
