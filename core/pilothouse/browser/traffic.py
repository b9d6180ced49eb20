"""Tells whether a page's network is idle now."""

import time
from contextlib import suppress

from playwright.async_api import Error, Page, Request, Response

QUIET_SECONDS = 0.5
_LONGEST_SECONDS = 10  # a request that stays open for longer is waiting for news, not loading
_HELD_SECONDS = 2  # and so is one that is sent again as soon as it is answered, after this long
_ENDLESS_KINDS = ("eventsource", "media", "websocket")
_ENDLESS_TYPES = ("text/event-stream", "multipart/x-mixed-replace")
_KEPT = 1000


class Traffic:
    """Follows the open requests of a page and its frames.

    Streams and long polls never end, so they are told apart from the requests that load something.
    """

    def __init__(self, page: Page) -> None:
        self.active_at = 0.0  # when a request that loads something last began or ended
        self._open: dict[Request, tuple[float, bool]] = {}  # when sent, and whether it is endless
        self._held: dict[str, float] = {}  # when a slow answer last came, by its address
        page.on("request", self._note_request)
        page.on("response", self._note_response)
        page.on("requestfinished", self._note_end)
        page.on("requestfailed", self._note_end)

    def count_open(self) -> tuple[int, int]:
        """Returns how many open requests are loading, and how many are streams or long polls."""
        self._open = {each: state for each, state in self._open.items() if not _is_orphan(each)}
        oldest = time.monotonic() - _LONGEST_SECONDS
        loading = sum(sent > oldest and not endless for sent, endless in self._open.values())
        return loading, len(self._open) - loading

    def forget_document(self) -> None:
        """Drops the requests of the page that has been left, whose ends may never be reported."""
        self._open = {r: state for r, state in self._open.items() if r.is_navigation_request()}
        self._held.clear()

    def _note_request(self, request: Request) -> None:
        now, answered = time.monotonic(), self._held.pop(_address(request), None)
        polls = answered is not None and now - answered < QUIET_SECONDS
        endless = polls or request.resource_type in _ENDLESS_KINDS
        self._open[request] = now, endless
        if len(self._open) > _KEPT:
            del self._open[next(iter(self._open))]
        if not endless:
            self.active_at = now

    def _note_response(self, response: Response) -> None:
        if not (state := self._open.get(response.request)):
            return
        self._note_answer(response.request, state[0])  # the page may ask again before the end
        if response.headers.get("content-type", "").lower().startswith(_ENDLESS_TYPES):
            self._open[response.request] = state[0], True

    def _note_end(self, request: Request) -> None:
        if not (state := self._open.pop(request, None)):
            return
        sent, endless = state
        self._note_answer(request, sent)
        if not endless:
            self.active_at = time.monotonic()

    def _note_answer(self, request: Request, sent: float) -> None:
        if (now := time.monotonic()) - sent > _HELD_SECONDS:
            self._held = {key: at for key, at in self._held.items() if now - at < QUIET_SECONDS}
            self._held[_address(request)] = now


def _address(request: Request) -> str:
    """Returns a request's URL without its query, in which a long poll keeps its position."""
    return request.url.partition("?")[0]


def _is_orphan(request: Request) -> bool:
    with suppress(Error):  # not every request has a frame
        return request.frame.is_detached()
    return False
