"""Records which scripts sent a session's requests, which Playwright does not report."""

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

_MAX_FRAMES = 3
_SAME_REQUEST_SECONDS = 2  # between Playwright's event for a request and the one recorded here
_DEPENDENCY = "/node_modules/"


@dataclass(frozen=True)
class _SentRequest:
    url: str
    method: str
    at: float
    frames: list[dict[str, Any]]


class RequestStacks:
    """Keeps the call stacks of a browser's latest requests.

    Listening doubles the events of each request, so it starts only with a session's first lookup.
    """

    def __init__(self) -> None:
        self._requests: deque[_SentRequest] = deque(maxlen=KEPT)
        self._since = math.inf

    async def listen(self, browser: SessionBrowser, may_record: Callable[[], bool]) -> None:
        """Starts recording in every tab, unless it has already.

        Requests are skipped while `may_record` is false.
        """

        def record(event: dict[str, Any]) -> None:
            request = event["request"]
            if may_record() and (frames := _frames(event["initiator"])):
                sent_request = _SentRequest(request["url"], request["method"], time.time(), frames)
                self._requests.append(sent_request)

        async def set_up(tab: Tab) -> None:
            tab.cdp.on("Network.requestWillBeSent", record)
            await tab.cdp.send("Network.enable", {"maxTotalBufferSize": 0})

        if "initiators" not in browser.tab_setups:
            self._since = time.time()
            browser.tab_setups["initiators"] = set_up
            for tab in [each for each in browser.tabs if each.attached.is_set()]:
                with suppress(Error), anyio.move_on_after(1):  # a busy page does it later
                    await set_up(tab)

    def candidates_for(self, entry: NetworkEntry) -> Iterator[SourceCandidate]:
        """Yields the calls that sent a logged request, innermost first."""

        def seconds_apart(sent_request: _SentRequest) -> float:
            return abs(sent_request.at - entry.at)

        sent = urldefrag(entry.request.url).url, entry.request.method
        matching = [each for each in self._requests if (each.url, each.method) == sent]
        nearest = min(matching, key=seconds_apart, default=None)
        if nearest and seconds_apart(nearest) < _SAME_REQUEST_SECONDS and entry.at >= self._since:
            for depth, frame in enumerate(nearest.frames):
                yield _candidate(entry, frame, depth)


def _frames(initiator: dict[str, Any]) -> list[dict[str, Any]]:
    """Returns the innermost calls, leaving out those in libraries unless there are no others."""
    frames = initiator.get("stack", {}).get("callFrames") or [initiator]
    with_url = [each for each in frames if each.get("url")]
    return ([each for each in with_url if _DEPENDENCY not in each["url"]] or with_url)[:_MAX_FRAMES]


def _candidate(entry: NetworkEntry, frame: dict[str, Any], depth: int) -> SourceCandidate:
    # The protocol counts from 0.
    line, column = (frame[k] + 1 if k in frame else None for k in ("lineNumber", "columnNumber"))
    name = frame.get("functionName")
    role = "a caller of the code that sent" if depth else "sent"
    evidence = (f"{role} {entry.id}" + (f", in {name}" if name else ""),)
    confidence: Confidence = "low" if depth else "medium"
    return SourceCandidate("network-initiator", frame["url"], line, column, confidence, evidence)
