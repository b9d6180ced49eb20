"""Defines what passes between a browser context and the session that owns it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from pilothouse.base.effects import Permission
from pilothouse.base.failures import Failure, NextAction
from pilothouse.base.origins import Blocklist, OriginPattern
from pilothouse.browser.tab import Tab


@dataclass(frozen=True)
class PageRequest:
    """Describes a request that a page is about to make."""

    url: str
    method: str
    target_id: str | None  # of the tab; None for a frame or a subresource
    document: bool = True


@dataclass(frozen=True)
class BlockedNavigation:
    """Records a tab's navigation that was stopped, and why."""

    page_request: PageRequest
    reason: Failure | Permission  # refused, or not yet approved


class Download(Protocol):
    """Has what commands use of a download, whether Playwright's or a remote browser's."""

    @property
    def url(self) -> str: ...
    @property
    def suggested_filename(self) -> str: ...
    async def failure(self) -> str | None: ...
    async def save_as(self, path: Path) -> None: ...


class Restrictions(Protocol):
    """Gives what `check_request` will refuse as patterns that a browser can take in advance."""

    def blocklist(self, owner: "BrowserOwner") -> Blocklist: ...
    def own_addresses(self) -> list[OriginPattern]: ...


class BrowserOwner(Protocol):
    """Has what a context needs of the session that owns it."""

    private_until: float

    def changed(self) -> None: ...
    def next_tab_id(self) -> str: ...
    def notify(self, text: str, *next_actions: NextAction) -> None: ...
    def check_request(self, page_request: PageRequest) -> Failure | Permission | None: ...
    def dialog_opened(self, tab: Tab) -> None: ...
    def browser_lost(self, browser: object) -> None: ...
    @property
    def helm_taken(self) -> bool: ...
    @property
    def acting(self) -> bool: ...
