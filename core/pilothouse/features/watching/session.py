"""Represents one session of agent-browser, for as long as its daemon runs."""

import math
from collections.abc import Callable
from functools import partial

from pilothouse.base.concurrency import ChangeSignal
from pilothouse.base.error_log import log_internal_error
from pilothouse.base.failures import Category, Failure
from pilothouse.browser.launch.connect import Unreachable, connect_over_cdp
from pilothouse.browser.launch.driver import Driver
from pilothouse.browser.screenshots import cdp_screenshot
from pilothouse.browser.tab import Tab
from pilothouse.features.watching.cdp_relay import CdpRelay
from pilothouse.features.watching.daemons import Chromium, Daemon
from pilothouse.features.watching.watched_browser import WatchedBrowser
from pilothouse.sessions.session import Session

AGENT = "agent-browser"
_RETRY_SECONDS = 2
_NO_BROWSER = "It has no browser open, or one that cannot be watched."
_CONNECTING = "Waiting for its browser. An open dialog holds that up."


class WatchedSession(Session):
    """A session whose browser belongs to agent-browser, and is reached through a `CdpRelay`."""

    def __init__(self, name: str, daemon: Daemon, changes: ChangeSignal) -> None:
        super().__init__(name, "watched", AGENT, changes, lambda *_: None)
        self.daemon = daemon
        self._problem: str | None = None

    @property
    def unseen(self) -> str | None:
        """Says why it shows no tabs, if it has no connection to a browser."""
        if self.browser:
            return None
        return (self._problem or _CONNECTING) if self.daemon.browser else _NO_BROWSER

    def changed(self) -> None:
        if isinstance(self.browser, WatchedBrowser):
            if not self.helm:  # the rest of a password must not follow the agent to another tab
                self.browser.follow(self.daemon.target)
            self.browser.emulate_focus(self.tab if self.helm else None)
        super().changed()

    async def screenshot(self, tab: Tab) -> bytes:
        return await cdp_screenshot(tab)

    def loss(self) -> Failure:
        return Failure(Category.TAB_GONE, self.unseen or _NO_BROWSER)

    def browser_lost(self, browser: object) -> None:
        if browser is self.browser:
            self.detach_browser(None)

    async def stay_connected(
        self, driver: Driver, consoles: set[str], on_loss: Callable[[], None]
    ) -> None:
        """Connects to the daemon's browser once there is a console, and again after each loss."""
        while True:
            await self._changes.wait_until(lambda: consoles and self.daemon.browser)
            browser = self.daemon.browser
            assert browser
            try:
                await self._connect(browser, driver)
            except Unreachable as problem:
                self._problem = f"Its browser cannot be seen: {problem}."
            except Exception as error:  # such as a driver that does not start
                self._problem = "Its browser cannot be seen."
                log_internal_error("Watching a session", error)
            self.changed()
            on_loss()
            if await self._changes.wait_until(
                partial(self._daemon_has_left, browser), _RETRY_SECONDS
            ):
                self._problem = None

    def _daemon_has_left(self, browser: Chromium) -> bool:
        return self.daemon.browser != browser

    async def _connect(self, browser: Chromium, driver: Driver) -> None:
        """Connects to a browser, and returns when the connection breaks or the daemon leaves it."""
        relay = CdpRelay(lambda: self.helm_taken, self._changes.notify)
        chromium = (await driver.running()).chromium
        async with relay.connected_to(browser.port):
            connected = await connect_over_cdp(chromium, relay.url, math.inf)
            self.browser = watched = WatchedBrowser(connected.contexts[0], browser, self)
            self._problem = None
            self.changed()
            try:
                await self._changes.wait_until(
                    lambda: relay.broken or self._daemon_has_left(browser)
                )
            finally:
                self.detach_browser(None)
                await watched.close()
