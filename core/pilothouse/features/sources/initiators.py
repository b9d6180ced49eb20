"""The scripts that sent a session's requests, which Playwright does not report."""

import math
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import urldefrag

import anyio
from playwright.async_api import Error

from pilothouse.browser.logs import KEPT, NetworkEntry
from pilothouse.browser.session_browser import SessionBrowser
from pilothouse.browser.tab import Tab
from pilothouse.features.sources.candidates import Confidence, SourceCandidate

_MOST_FRAMES = 3
_SAME_REQUEST_SECONDS = 2  # between Playwright's news of a request and our own
_DEPENDENCY = "/node_modules/"


@dataclass(frozen=True)
class _Sending:
    url: str
    method: str
    at: float
    frames: list[dict[str, Any]]


class RequestStacks:
    """Listening doubles the events of each request, so a session begins it on demand."""

    def __init__(self) -> None:
        self._sendings: deque[_Sending] = deque(maxlen=KEPT)
        self._since = math.inf

    async def listen(self, browser: SessionBrowser, helm_taken: Callable[[], bool]) -> None:
        def note(event: dict[str, Any]) -> None:
            request = event["request"]
            if not helm_taken() and (frames := _frames(event["initiator"])):
                sending = _Sending(request["url"], request["method"], time.time(), frames)
                self._sendings.append(sending)

        async def set_up(tab: Tab) -> None:
            tab.cdp.on("Network.requestWillBeSent", note)
            await tab.cdp.send("Network.enable", {"maxTotalBufferSize": 0})

        if "initiators" not in browser.tab_setups:
            self._since = time.time()
            browser.tab_setups["initiators"] = set_up
            for tab in [each for each in browser.tabs if each.attached.is_set()]:
                with suppress(Error), anyio.move_on_after(1):  # a busy page does it later
                    await set_up(tab)

    def of(self, exchange: NetworkEntry) -> Iterator[SourceCandidate]:
        def apart(sending: _Sending) -> float:
            return abs(sending.at - exchange.at)

        sent = urldefrag(exchange.request.url).url, exchange.request.method
        alike = [each for each in self._sendings if (each.url, each.method) == sent]
        nearest = min(alike, key=apart, default=None)
        if nearest and apart(nearest) < _SAME_REQUEST_SECONDS and exchange.at >= self._since:
            for depth, frame in enumerate(nearest.frames):
                yield _candidate(exchange, frame, depth)


def _frames(initiator: dict[str, Any]) -> list[dict[str, Any]]:
    """The innermost calls, with the page's own code before its libraries'."""
    frames = initiator.get("stack", {}).get("callFrames") or [initiator]
    placed = [each for each in frames if each.get("url")]
    return ([each for each in placed if _DEPENDENCY not in each["url"]] or placed)[:_MOST_FRAMES]


def _candidate(exchange: NetworkEntry, frame: dict[str, Any], depth: int) -> SourceCandidate:
    # The protocol counts from 0.
    line, column = (frame[k] + 1 if k in frame else None for k in ("lineNumber", "columnNumber"))
    name = frame.get("functionName")
    role = "a caller of the code that sent" if depth else "sent"
    evidence = (f"{role} {exchange.id}" + (f", in {name}" if name else ""),)
    confidence: Confidence = "low" if depth else "medium"
    return SourceCandidate("network-initiator", frame["url"], line, column, confidence, evidence)
