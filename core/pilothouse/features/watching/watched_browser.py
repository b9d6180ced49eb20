"""The tabs of a watched session. None is opened, closed, guarded or logged."""

import base64
from contextlib import suppress

from playwright.async_api import BrowserContext, Dialog, Error

from pilothouse.base.concurrency import spawn
from pilothouse.base.origins import scheme_of
from pilothouse.browser.options import LaunchOptions
from pilothouse.browser.owner import BrowserOwner
from pilothouse.browser.session_browser import SessionBrowser
from pilothouse.browser.tab import Tab
from pilothouse.features.watching.cdp_relay import MEANT
from pilothouse.features.watching.daemons import Chromium


class WatchedBrowser(SessionBrowser):
    """In a borrowed browser, a tab is a bystander until the agent has been in it."""

    def __init__(self, context: BrowserContext, browser: Chromium, host: BrowserOwner) -> None:
        super().__init__(context, LaunchOptions(), None, host)
        self._borrowed = browser.borrowed
        self._woken: Tab | None = None
        self.place = f"attached 127.0.0.1:{browser.port}" if browser.borrowed else None
        self.logs.only_known_pages = True
        self._listen()
        context.on("dialogclosed", self._on_dialog_closed)
        for page in context.pages:
            self._adopt(page)

    def follow(self, target_id: str) -> None:
        """agent-browser names its tab only after a command, so the named one may have closed."""
        named = next((tab for tab in self.all_tabs if tab.target_id == target_id), None)
        if target_id and named:
            self._show(named)
        elif not self.active:
            self.active = next((tab for tab in self.tabs if tab.attached.is_set()), None)

    def keep_awake(self, tab: Tab | None) -> None:
        """A tab in the background draws nothing, so it takes seconds to follow the mouse."""
        tab = tab if tab and tab.attached.is_set() else None
        if tab is not self._woken:
            for each in filter(None, (self._woken, tab)):
                spawn(_emulate_focus(each, each is tab))
            self._woken = tab

    def activate(self, tab: Tab) -> None:
        self._show(tab)
        self._host.changed()

    def may_close(self, tab: Tab) -> bool:
        return False

    async def close(self) -> None:
        self._let_go()

    def _show(self, tab: Tab) -> None:
        if tab in self.bystanders:
            self.bystanders.remove(tab)
            self._keep(tab)
        self.active = tab

    def _receive(self, tab: Tab) -> None:
        self.logs.unheard.add(tab.page)
        # Chrome starts with a page of its own, which agent-browser does not list either.
        if self._borrowed or scheme_of(tab.page.url) == "chrome":
            self.bystanders.append(tab)
        else:
            self._keep(tab)
        spawn(self._attach(tab))

    def _on_dialog_closed(self, dialog: Dialog) -> None:
        """agent-browser answers an alert sooner than a new tab can listen for that."""
        for tab in self.all_tabs:
            if tab.dialog is dialog:
                tab.dialog = None
                self._host.changed()


async def _emulate_focus(tab: Tab, enabled: bool) -> None:
    with suppress(Error):
        await tab.cdp.send("Emulation.setFocusEmulationEnabled", {"enabled": enabled, MEANT: True})


async def screenshot_as_it_is(tab: Tab) -> bytes:
    """Playwright's own screenshot would undo the device that the agent emulates."""
    await tab.attached.wait()
    return base64.b64decode((await tab.cdp.send("Page.captureScreenshot"))["data"])
