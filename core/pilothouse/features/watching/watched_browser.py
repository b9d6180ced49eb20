"""Follows the tabs of a watched session, and opens, closes, guards or logs none of them."""

from contextlib import suppress

from playwright.async_api import BrowserContext, Dialog, Error

from pilothouse.base.concurrency import spawn
from pilothouse.base.origins import scheme_of
from pilothouse.browser.options import LaunchOptions
from pilothouse.browser.owner import BrowserOwner
from pilothouse.browser.session_browser import SessionBrowser
from pilothouse.browser.tab import Tab
from pilothouse.features.watching.cdp_relay import PASS_THROUGH
from pilothouse.features.watching.daemons import Chromium


class WatchedBrowser(SessionBrowser):
    """A `SessionBrowser` that only observes.

    In a browser that the daemon did not start, a tab is foreign until the agent has been in it.
    """

    def __init__(self, context: BrowserContext, browser: Chromium, host: BrowserOwner) -> None:
        super().__init__(context, LaunchOptions(), None, host)
        self._borrowed = browser.borrowed
        self._focused_tab: Tab | None = None
        self.place = f"attached 127.0.0.1:{browser.port}" if browser.borrowed else None
        self.logs.only_known_pages = True
        self._listen()
        context.on("dialogclosed", self._on_dialog_closed)
        for page in context.pages:
            self._adopt(page)

    def follow(self, target_id: str) -> None:
        """Makes the agent's tab active.

        agent-browser names its tab only after a command, so the named one may have closed.
        """
        named = next((tab for tab in self.all_tabs if tab.target_id == target_id), None)
        if target_id and named:
            self._show(named)
        elif not self.active:
            self.active = next((tab for tab in self.tabs if tab.attached.is_set()), None)

    def emulate_focus(self, tab: Tab | None) -> None:
        """Emulates focus on this tab alone, or on none.

        A tab in the background draws nothing, so it would take seconds to follow the mouse.
        """
        tab = tab if tab and tab.attached.is_set() else None
        if tab is not self._focused_tab:
            for each in filter(None, (self._focused_tab, tab)):
                spawn(_set_focus_emulation(each, each is tab))
            self._focused_tab = tab

    def activate(self, tab: Tab) -> None:
        self._show(tab)
        self._owner.changed()

    def may_close(self, tab: Tab) -> bool:
        return False

    async def close(self) -> None:
        self._detach_tabs()

    def _show(self, tab: Tab) -> None:
        if tab in self.foreign_tabs:
            self.foreign_tabs.remove(tab)
            self._keep(tab)
        self.active = tab

    def _receive(self, tab: Tab) -> None:
        self.logs.ignored_pages.add(tab.page)
        # Chrome starts with a page of its own, which agent-browser does not list either.
        if self._borrowed or scheme_of(tab.page.url) == "chrome":
            self.foreign_tabs.append(tab)
        else:
            self._keep(tab)
        spawn(self._attach(tab))

    def _on_dialog_closed(self, dialog: Dialog) -> None:
        """Clears a tab's dialog. agent-browser may answer one before a new tab listens for that."""
        for tab in self.all_tabs:
            if tab.dialog is dialog:
                tab.dialog = None
                self._owner.changed()


async def _set_focus_emulation(tab: Tab, enabled: bool) -> None:
    with suppress(Error):
        await tab.cdp.send(
            "Emulation.setFocusEmulationEnabled", {"enabled": enabled, PASS_THROUGH: True}
        )
