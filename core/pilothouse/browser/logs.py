"""Records the console messages, errors and requests of a session's pages, in bounded buffers.

Nothing is recorded while a person has the helm. A page may log or send each keystroke by itself,
and no mask could find a password that is spread over a dozen messages.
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
_FAILURES_KEPT = 100
_STOPPED = ("net::ERR_BLOCKED_BY_CLIENT", "net::ERR_ABORTED")


@dataclass
class ConsoleEntry:
    """Holds one console message or uncaught error."""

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
    """Holds one request, and its response or failure once that has come."""

    id: str
    request: Request
    page_url: str
    response: Response | None = None
    failure: str | None = None
    ended_at: float = 0
    at: float = field(default_factory=time.time)

    @property
    def ended(self) -> bool:
        return bool(self.ended_at)

    @property
    def status(self) -> int | None:
        return self.response.status if self.response else None

    @property
    def failed(self) -> bool:
        return bool(self.failure) or (self.status or 0) >= 400


Entry = TypeVar("Entry", ConsoleEntry, NetworkEntry)


class Buffer(Generic[Entry]):
    """Keeps the latest entries, and the failures among older ones, so that noise hides no error."""

    def __init__(self) -> None:
        self._latest: deque[Entry] = deque()
        self._old_failures: deque[Entry] = deque(maxlen=_FAILURES_KEPT)
        self._characters = 0
        self.overflowed = False
        self.flooded = False  # entries came too fast for all to be recorded
        self.interrupted = False  # by a take-over

    def __iter__(self) -> Iterator[Entry]:
        return iter(list(self._old_failures) + list(self._latest))

    def append(self, entry: Entry) -> None:
        self._latest.append(entry)
        self._characters += _size(entry)
        while len(self._latest) > KEPT or self._characters > _CHARACTERS_KEPT:
            self.overflowed = True
            self._characters -= _size(oldest := self._latest.popleft())
            if oldest.failed:
                self._old_failures.append(oldest)

    def clear(self) -> None:
        self._latest.clear()
        self._old_failures.clear()
        self._characters = 0
        self.overflowed = self.flooded = self.interrupted = False


def _size(entry: ConsoleEntry | NetworkEntry) -> int:
    return len(entry.text) if isinstance(entry, ConsoleEntry) else 0


class Logs:
    """Records what the pages of one context log and request."""

    def __init__(self, context: BrowserContext, owner: BrowserOwner, *, shares_clock: bool) -> None:
        """Starts to listen. `shares_clock` says whether the browser runs on the hub's machine."""
        self.console: Buffer[ConsoleEntry] = Buffer()
        self.errors: Buffer[ConsoleEntry] = Buffer()
        self.network: Buffer[NetworkEntry] = Buffer()
        self.request_count = 0
        # Called as a request begins, and again as it ends.
        self.on_network_entry: Callable[[NetworkEntry], None] | None = None
        # How to stop each other thing that listens to the page, such as a trace.
        self.listeners: dict[str, Callable[[], Awaitable[None]]] = {}
        self.ignored_pages = WeakSet[Page]()  # Pilothouse's own pages, and other people's
        self.only_known_pages = False  # where a worker or a new popup may be someone else's
        self._context = context
        self._owner = owner
        self._shares_clock = shares_clock
        self._draining = WeakKeyDictionary[Page, asyncio.Task[object]]()
        self._open: dict[Request, NetworkEntry] = {}
        self.console_throttle = ConsoleThrottle(
            context, self._on_console, self._on_sample, self._on_flood
        )
        context.on("weberror", self._on_error)
        context.on("request", self._on_request)
        context.on("response", self._on_response)
        context.on("requestfinished", self._on_end)
        context.on("requestfailed", self._on_end)

    async def pause(self) -> None:
        """Marks the gap in each log, and stops the other listeners. Call it before a take-over."""
        self.console.interrupted = self.errors.interrupted = self.network.interrupted = True
        for pause_listener in list(self.listeners.values()):
            await pause_listener()

    def resume(self) -> None:
        """Starts recording again after a take-over.

        What a page sent meanwhile may still be on its way, so each page is ignored until that has
        arrived.
        """
        for page in self._context.pages:
            if page not in self.ignored_pages:
                self._draining[page] = spawn(_drain(page))

    def _is_recording(self, page: Page | None) -> bool:
        if page and page in self._draining and not self._draining[page].done():
            return False
        ignored = page in self.ignored_pages if page else self.only_known_pages
        return not (ignored or self._owner.helm_taken)

    def _on_console(self, message: ConsoleMessage) -> None:
        # A sample of a flood reaches back into the past.
        if (
            self._is_recording(message.page)
            and message.timestamp > self._owner.private_until * 1000
        ):
            text, where = _bounded(message.text), message.location
            line = ConsoleEntry(
                message.type, text, _url_of(message.page, where["url"]), where["url"]
            )
            line.about_request = text.startswith("Failed to load resource") and not message.args
            self.console.append(line)

    def _on_sample(self, message: ConsoleMessage) -> None:
        # Another machine's clock cannot prove that the message came after a take-over.
        if self._shares_clock or not self._owner.private_until:
            self._on_console(message)

    def _on_flood(self) -> None:
        self.console.flooded = True

    def _on_error(self, event: WebError) -> None:
        if self._is_recording(event.page):
            text, where = _bounded(event.error.stack or event.error.message), event.location
            place = (where["url"], where["line"], where["column"])
            self.errors.append(
                ConsoleEntry("error", text, _url_of(event.page, where["url"]), *place)
            )

    def _on_request(self, request: Request) -> None:
        if not self._is_recording(page_of(request)):
            return
        self.request_count += 1
        entry = NetworkEntry(f"r{self.request_count}", request, page_url_of(request))
        self.network.append(entry)
        self._open[request] = entry
        if len(self._open) > KEPT:  # a request whose page has gone may never end
            del self._open[next(iter(self._open))]
        if self.on_network_entry:
            self.on_network_entry(entry)

    def _on_response(self, response: Response) -> None:
        if entry := self._open.get(response.request):
            entry.response = response

    def _on_end(self, request: Request) -> None:
        if entry := self._open.pop(request, None):
            entry.ended_at = time.time()
            # Chromium says the same of a 204, a download, and a body that the page did not read.
            if not (entry.response and request.failure == "net::ERR_ABORTED"):
                entry.failure = self._failure_of(request)
            if self.on_network_entry:
                self.on_network_entry(entry)

    def _failure_of(self, request: Request) -> str | None:
        """Returns Chromium's error for a request, with the reason if Pilothouse stopped it."""
        failure = request.failure
        if failure and failure.startswith(_STOPPED) and is_site(origin_of(request.url)):
            refusal = self._owner.check_request(
                PageRequest(request.url, request.method, None, False)
            )
            if isinstance(refusal, Failure):
                return f"{failure}: {refusal.message}"
        return failure


async def _drain(page: Page) -> None:
    """Returns once all that a page has sent has arrived, since its answer comes behind that."""
    with suppress(Error):
        await page.evaluate("0")


def is_for_tab(request: Request) -> bool:
    """Says whether a request is for a tab's own document."""
    with suppress(Error):  # a popup's first request has no frame yet, and a worker's has none
        if request.frame.parent_frame:
            return False
    return request.is_navigation_request()


def page_of(request: Request) -> Page | None:
    with suppress(Error):  # not every request has a frame
        return request.frame.page
    return None


def page_url_of(request: Request) -> str:
    """Returns the URL of a request's page or, for a tab's document, the request's own."""
    with suppress(Error):
        if not is_for_tab(request):
            return request.frame.page.url
    return request.url


def _url_of(page: Page | None, script_url: str) -> str:
    return page.url if page else script_url  # a service worker has no page


def _bounded(text: str) -> str:
    return text if len(text) <= LINE_LIMIT else f"(a message of {len(text):,} characters)"
