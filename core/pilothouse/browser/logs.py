"""What a session's pages have said and requested, in bounded buffers."""

import time
from collections import deque
from dataclasses import dataclass, field

from playwright.async_api import BrowserContext, ConsoleMessage, Request, Response, WebError

KEPT = 1000
# Longer lines are dropped whole: a cut could split a secret, and then nothing would mask it.
LINE_LIMIT = 100_000


@dataclass
class Line:
    level: str
    text: str
    url: str = ""  # of the script or resource that it is about
    at: float = field(default_factory=time.time)


@dataclass(eq=False)
class Exchange:
    id: str
    request: Request
    response: Response | None = None
    failure: str | None = None
    at: float = field(default_factory=time.time)

    @property
    def status(self) -> int | None:
        return self.response.status if self.response else None

    @property
    def failed(self) -> bool:
        return bool(self.failure) or (self.status or 0) >= 400


class Logs:
    def __init__(self, context: BrowserContext) -> None:
        self.console: deque[Line] = deque(maxlen=KEPT)
        self.errors: deque[Line] = deque(maxlen=KEPT)
        self.exchanges: deque[Exchange] = deque(maxlen=KEPT)
        self.request_count = 0
        context.on("console", self._on_console)
        context.on("weberror", self._on_error)
        context.on("request", self._on_request)
        context.on("response", self._on_response)
        context.on("requestfailed", self._on_failure)

    def _on_console(self, message: ConsoleMessage) -> None:
        self.console.append(Line(message.type, _bounded(message.text), message.location["url"]))

    def _on_error(self, event: WebError) -> None:
        self.errors.append(Line("error", _bounded(event.error.stack or event.error.message)))

    def _on_request(self, request: Request) -> None:
        self.request_count += 1
        self.exchanges.append(Exchange(f"r{self.request_count}", request))

    def _on_response(self, response: Response) -> None:
        if exchange := self._find(response.request):
            exchange.response = response

    def _on_failure(self, request: Request) -> None:
        if exchange := self._find(request):
            exchange.failure = request.failure

    def _find(self, request: Request) -> Exchange | None:
        return next((each for each in reversed(self.exchanges) if each.request is request), None)


def _bounded(text: str) -> str:
    return text if len(text) <= LINE_LIMIT else f"(a message of {len(text):,} characters)"
