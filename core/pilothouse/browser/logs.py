"""What a session's pages have said and requested, in bounded buffers.

Nothing is recorded while a person has the helm. A page may log or send each keystroke by
itself, and no mask could find a password that is spread over a dozen messages.
"""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Generic, TypeVar
from weakref import WeakKeyDictionary, WeakSet

from playwright.async_api import (
    BrowserContext,
    ConsoleMessage,
    Error,
    Page,
    Request,
    Response,
    WebError,
)

from pilothouse.base.concurrency import spawn
from pilothouse.base.failures import Failure
from pilothouse.base.origins import is_site, origin_of
from pilothouse.browser.console_throttle import ConsoleThrottle
from pilothouse.browser.owner import BrowserOwner, PageRequest

KEPT = 1000
_CHARACTERS_KEPT = 2_000_000
# Longer lines are dropped whole: a cut could split a secret, and then nothing would mask it.
LINE_LIMIT = 100_000
_FAULTS_KEPT = 100
_STOPPED = ("net::ERR_BLOCKED_BY_CLIENT", "net::ERR_ABORTED")


@dataclass
class ConsoleEntry:
    level: str
    text: str
    page_url: str
    url: str = ""  # of the script or resource that it is about
    line: int = 0
    column: int = 0
    about_request: bool = False  # Chromium's own remark on a request that failed
    at: float = field(default_factory=time.time)

    @property
    def failed(self) -> bool:
        return self.level in ("error", "assert")


@dataclass(eq=False)
class NetworkEntry:
    id: str
    request: Request
    page_url: str
    response: Response | None = None
    failure: str | None = None
    ended: bool = False
    at: float = field(default_factory=time.time)

    @property
    def status(self) -> int | None:
        return self.response.status if self.response else None

    @property
    def failed(self) -> bool:
        return bool(self.failure) or (self.status or 0) >= 400


Entry = TypeVar("Entry", ConsoleEntry, NetworkEntry)


class Buffer(Generic[Entry]):
    """The latest entries, and the faults among older ones: chatter must not hide an error."""

    def __init__(self) -> None:
        self._latest: deque[Entry] = deque()
        self._old_faults: deque[Entry] = deque(maxlen=_FAULTS_KEPT)
        self._characters = 0
        self.overflowed = False
        self.flooded = False  # entries came too fast for all to be recorded
        self.interrupted = False  # by a take-over

    def __iter__(self) -> Iterator[Entry]:
        return iter(list(self._old_faults) + list(self._latest))

    def append(self, entry: Entry) -> None:
        self._latest.append(entry)
        self._characters += _size(entry)
        while len(self._latest) > KEPT or self._characters > _CHARACTERS_KEPT:
            self.overflowed = True
            self._characters -= _size(oldest := self._latest.popleft())
            if oldest.failed:
                self._old_faults.append(oldest)

    def clear(self) -> None:
        self._latest.clear()
        self._old_faults.clear()
        self._characters = 0
        self.overflowed = self.flooded = self.interrupted = False


def _size(entry: ConsoleEntry | NetworkEntry) -> int:
    return len(entry.text) if isinstance(entry, ConsoleEntry) else 0


class Logs:
    def __init__(self, context: BrowserContext, host: BrowserOwner, *, shares_clock: bool) -> None:
        self.console: Buffer[ConsoleEntry] = Buffer()
        self.errors: Buffer[ConsoleEntry] = Buffer()
        self.exchanges: Buffer[NetworkEntry] = Buffer()
        self.request_count = 0
        self.on_exchange: Callable[[NetworkEntry], None] | None = (
            None  # as it begins, and as it ends
        )
        # How to quieten each other thing that listens to the page, such as a trace.
        self.listeners: dict[str, Callable[[], Awaitable[None]]] = {}
        self.unheard = WeakSet[Page]()  # Pilothouse's own pages, and other people's
        self.only_known_pages = False  # where a worker or a new popup may be someone else's
        self._context = context
        self._host = host
        self._shares_clock = shares_clock
        self._draining = WeakKeyDictionary[Page, asyncio.Task[object]]()
        self._open: dict[Request, NetworkEntry] = {}
        self.console_feed = ConsoleThrottle(
            context, self._on_console, self._on_sample, self._on_flood
        )
        context.on("weberror", self._on_error)
        context.on("request", self._on_request)
        context.on("response", self._on_response)
        context.on("requestfinished", self._on_end)
        context.on("requestfailed", self._on_end)

    async def hush(self) -> None:
        """Call before a person starts to type."""
        self.console.interrupted = self.errors.interrupted = self.exchanges.interrupted = True
        for quieten in list(self.listeners.values()):
            await quieten()

    def resume(self) -> None:
        """Call when the person has gone. What a page sent meanwhile may still be on its way."""
        for page in self._context.pages:
            if page not in self.unheard:
                self._draining[page] = spawn(_drain(page))

    def _hears(self, page: Page | None) -> bool:
        if page and page in self._draining and not self._draining[page].done():
            return False
        ignored = page in self.unheard if page else self.only_known_pages
        return not (ignored or self._host.helm_taken)

    def _on_console(self, message: ConsoleMessage) -> None:
        # A sample of a flood reaches back into the past.
        if self._hears(message.page) and message.timestamp > self._host.private_until * 1000:
            text, where = _bounded(message.text), message.location
            line = ConsoleEntry(
                message.type, text, _url_of(message.page, where["url"]), where["url"]
            )
            line.about_request = text.startswith("Failed to load resource") and not message.args
            self.console.append(line)

    def _on_sample(self, message: ConsoleMessage) -> None:
        # Another machine's clock cannot prove that the message came after a take-over.
        if self._shares_clock or not self._host.private_until:
            self._on_console(message)

    def _on_flood(self) -> None:
        self.console.flooded = True

    def _on_error(self, event: WebError) -> None:
        if self._hears(event.page):
            text, where = _bounded(event.error.stack or event.error.message), event.location
            place = (where["url"], where["line"], where["column"])
            self.errors.append(
                ConsoleEntry("error", text, _url_of(event.page, where["url"]), *place)
            )

    def _on_request(self, request: Request) -> None:
        if not self._hears(page_of(request)):
            return
        self.request_count += 1
        exchange = NetworkEntry(f"r{self.request_count}", request, page_url_of(request))
        self.exchanges.append(exchange)
        self._open[request] = exchange
        if len(self._open) > KEPT:  # a request whose page has gone may never end
            del self._open[next(iter(self._open))]
        if self.on_exchange:
            self.on_exchange(exchange)

    def _on_response(self, response: Response) -> None:
        if exchange := self._open.get(response.request):
            exchange.response = response

    def _on_end(self, request: Request) -> None:
        if exchange := self._open.pop(request, None):
            exchange.ended = True
            # Chromium says the same of a 204, a download, and a body that the page did not read.
            if not (exchange.response and request.failure == "net::ERR_ABORTED"):
                exchange.failure = self._explain(request)
            if self.on_exchange:
                self.on_exchange(exchange)

    def _explain(self, request: Request) -> str | None:
        """Chromium's error, and why, if it was Pilothouse that stopped the request."""
        failure = request.failure
        if failure and failure.startswith(_STOPPED) and is_site(origin_of(request.url)):
            refusal = self._host.check_request(
                PageRequest(request.url, request.method, None, False)
            )
            if isinstance(refusal, Failure):
                return f"{failure}: {refusal.message}"
        return failure


async def _drain(page: Page) -> None:
    """A page's answer arrives behind all that it has sent before."""
    with suppress(Error):
        await page.evaluate("0")


def is_for_tab(request: Request) -> bool:
    """Whether it asks for a tab's own document."""
    with suppress(Error):  # a popup's first request has no frame yet, and a worker's has none
        if request.frame.parent_frame:
            return False
    return request.is_navigation_request()


def page_of(request: Request) -> Page | None:
    with suppress(Error):  # not every request has a frame
        return request.frame.page
    return None


def page_url_of(request: Request) -> str:
    with suppress(Error):
        if not is_for_tab(request):
            return request.frame.page.url
    return request.url


def _url_of(page: Page | None, script_url: str) -> str:
    return page.url if page else script_url  # a service worker has no page


def _bounded(text: str) -> str:
    return text if len(text) <= LINE_LIMIT else f"(a message of {len(text):,} characters)"
