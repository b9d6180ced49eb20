"""The browser side of one session: a context, its tabs, and what happens in them."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

import anyio
from playwright.async_api import BrowserContext, Dialog, Download, Error, Page

from pilothouse.browser.launch import LaunchOptions
from pilothouse.browser.logs import Logs
from pilothouse.browser.scripts import script
from pilothouse.browser.tab import Tab
from pilothouse.concurrency import spawn
from pilothouse.effects import Need
from pilothouse.failures import Category, Failure, NextAction, invalid
from pilothouse.origins import BLANK, origin_of

OPERATION_MS = 25_000
LIST_TABS = NextAction("list-tabs", "See the open tabs.", ("tab", "list"))

Fitting = TypeVar("Fitting")


@dataclass(frozen=True)
class Passage:
    """A document or a local file that a page is about to request."""

    url: str
    method: str
    target_id: str | None  # of the tab; None for a frame or a subresource
    document: bool = True


@dataclass(frozen=True)
class Stop:
    passage: Passage
    reason: Failure | Need  # refused, or not yet approved


class Host(Protocol):
    """What a context needs of the session that owns it."""

    def changed(self) -> None: ...
    def next_tab_id(self) -> str: ...
    def notify(self, text: str, *next_actions: NextAction) -> None: ...
    def checkpoint(self, passage: Passage) -> Failure | Need | None: ...
    def dialog_opened(self, tab: Tab) -> None: ...
    def browser_lost(self, browsing: "Browsing") -> None: ...
    @property
    def steered(self) -> bool: ...


class Browsing:
    def __init__(
        self, context: BrowserContext, options: LaunchOptions, pid: int | None, host: Host
    ) -> None:
        self.context = context
        self.options = options
        self.pid = pid
        self.context_id: str | None = None
        self.tabs: list[Tab] = []
        self.active: Tab | None = None
        self.logs = Logs(context, lambda: host.steered)
        self.downloads: list[Download] = []  # those that no command has saved yet
        self.stops: list[Stop] = []
        self.origins: set[str] = set()  # all that may have stored something
        self.popups_seen = 0
        self.shared_with_client = False  # whose tabs come and go without the agent
        self.dismisses_dialogs = False  # when nobody will come back to answer one
        self.checkpoint = host.checkpoint
        self.tab_setups: dict[str, Callable[[Tab], Awaitable[object]]] = {}
        self._host = host
        self._fittings: dict[type, Any] = {}
        self._closing = False
        self._backstage: dict[str, asyncio.Future[Page]] = {}  # by the URL that each opens at

    def fitting(self, kind: type[Fitting]) -> Fitting:
        """State that a group of verbs keeps for as long as this context lives."""
        if kind not in self._fittings:
            self._fittings[kind] = kind()
        fitting: Fitting = self._fittings[kind]
        return fitting

    async def start(self) -> None:
        self.context.set_default_timeout(OPERATION_MS)
        self.context.on("page", self._on_page)
        self.context.on("dialog", self._on_dialog)
        self.context.on("close", lambda _: self.lose())
        for source in (script("witness"), script("guard"), *self.options.init_script):
            await self.context.add_init_script(source)
        stock = list(self.context.pages)  # a profile's browser starts with a page of its own
        self.context_id = (await self.new_tab()).context_id
        for page in stock:
            await page.close()

    async def close(self) -> None:
        self._closing = True
        for tab in self.tabs:
            tab.detach()
        with suppress(Error):
            await self.context.close()

    def lose(self) -> None:
        if not self._closing:
            self._closing = True
            for tab in self.tabs:
                tab.detach()
            self._host.browser_lost(self)

    async def new_tab(self) -> Tab:
        tab = self._adopt(await self.context.new_page())
        await tab.attached.wait()
        self.activate(tab)
        return tab

    @asynccontextmanager
    async def backstage(self) -> AsyncIterator[Page]:
        """A page for Pilothouse's own use, which never becomes a tab."""
        assert self.context.browser
        url = f"{BLANK}#{secrets.token_hex(8)}"
        self._backstage[url] = opened = asyncio.Future[Page]()
        # A profile's context is the default one, which cannot be named.
        where = {} if self.options.persistent else {"browserContextId": self.context_id}
        cdp = await self.context.browser.new_browser_cdp_session()
        try:
            await cdp.send("Target.createTarget", {"url": url, "background": True, **where})
            yield await asyncio.shield(opened)
        finally:
            with suppress(Error), anyio.move_on_after(2, shield=True):
                await (await asyncio.shield(opened)).close()
                await cdp.detach()

    def activate(self, tab: Tab) -> None:
        self.active = tab
        self._host.changed()

    def find_tab(self, name: str) -> Tab:
        for tab in self.tabs:
            if name.lower() == tab.id or name in (tab.label, tab.target_id):
                return tab
        if name.isdigit():
            raise invalid(f"Tabs are named like t{name}, not {name}.", LIST_TABS)
        raise Failure(Category.TAB_GONE, f"There is no tab {name}.", LIST_TABS)

    def admits(self, passage: Passage) -> bool:
        reason = self.checkpoint(passage)
        if reason and passage.target_id:
            self.stops = [*self.stops[-9:], Stop(passage, reason)]
            self._host.changed()
        return reason is None

    def _on_page(self, page: Page) -> None:
        if opened := self._backstage.pop(page.url, None):
            self.logs.unheard.add(page)
            opened.set_result(page)
        else:
            self._adopt(page)

    def _adopt(self, page: Page) -> Tab:
        if known := next((tab for tab in self.tabs if tab.page is page), None):
            return known
        tab = Tab(self._host.next_tab_id(), page, self._host.changed)
        self.tabs.append(tab)
        page.on("close", lambda _: self._drop(tab))
        page.on("crash", lambda _: self._on_crash(tab))
        page.on("download", self._on_download)
        page.on("framenavigated", lambda frame: self.origins.add(origin_of(frame.url)))
        self.origins.update(origin_of(frame.url) for frame in page.frames)
        spawn(self._attach(tab))
        return tab

    async def _attach(self, tab: Tab) -> None:
        opener_page = await tab.page.opener()
        opener = next((each for each in self.tabs if each.page is opener_page), None)
        if opener and self._host.steered:
            self.activate(tab)  # as in a browser window, a person follows a popup
        elif opener:
            self._host.notify(
                f"The page opened a new tab, {tab.id}, at {tab.page.url}",
                NextAction("switch-to-new-tab", "Work in the new tab.", ("tab", tab.id)),
            )
        try:
            with suppress(Error), anyio.move_on_after(5):  # it may close or hang at once
                await tab.attach(opener)
                for setup in list(self.tab_setups.values()):
                    await setup(tab)
        finally:
            self.popups_seen += bool(opener)
            tab.attached.set()
            self._host.changed()

    def _drop(self, tab: Tab) -> None:
        tab.detach()
        self.tabs.remove(tab)
        # For an agent nothing takes its place, because the next step was meant for this page.
        if self.active is tab:
            falls_back = self.tabs and (self._host.steered or self.shared_with_client)
            self.active = self.tabs[-1] if falls_back else None
            if self.active:
                self._host.notify(f"Tab {tab.id} has closed, and {self.active.id} is active.")
        self._host.changed()

    def _on_crash(self, tab: Tab) -> None:
        tab.crashed = True
        self._host.notify(f"Tab {tab.id} crashed at {tab.page.url}")
        spawn(tab.page.close())

    def _on_dialog(self, dialog: Dialog) -> None:
        if dialog.page:
            tab = self._adopt(dialog.page)
            tab.dialog = dialog
            if dialog.type == "beforeunload" and tab.leaving:
                self._host.notify("The last page warned of unsaved changes, and was left anyway.")
                spawn(tab.answer_dialog(accept=True))
            elif dialog.type == "alert" and tab.passes_alerts:
                self._host.notify(f'The page\'s alert dialog "{dialog.message}" was dismissed.')
                spawn(tab.answer_dialog(accept=False))
            elif self.dismisses_dialogs:
                spawn(tab.answer_dialog(accept=False))
            else:
                self._host.dialog_opened(tab)

    def _on_download(self, download: Download) -> None:
        self.downloads = [*self.downloads[-19:], download]
        self._host.changed()
        self._host.notify(
            f"A download began: {download.suggested_filename}",
            NextAction("wait-for-download", "Save the file.", ("wait", "--download")),
        )
