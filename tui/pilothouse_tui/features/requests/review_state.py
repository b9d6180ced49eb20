"""Tracks what the operator has seen of a request, and whether a key may decide it yet."""

import math
import time

from pilothouse.protocol.request_words import body_of
from pilothouse.protocol.state import RequestInfo
from pilothouse_tui.features.requests.facts import fact_lines
from pilothouse_tui.features.requests.source import diff_lines, resembles, source_lines
from pilothouse_tui.shell.hub_client import HubClient
from pilothouse_tui.shell.status_text import MUTED
from pilothouse_tui.widgets.lines import StyledLine, text_lines

GUARD_SECONDS = 0.5
# After a longer gap the operator has seen that their request is gone.
_GAP_SECONDS = 5


class ReviewState:
    """The state of one request on display, and the lines that show it."""

    def __init__(self, request: RequestInfo) -> None:
        self.request = request
        self.end_seen = False
        self.decided = False  # from this console
        self.gone = False  # no longer waiting, as the full view has heard
        self.just_replaced = False  # it took the place of a request that ended elsewhere
        # A commit is shown by its facts, so there is no source to compare.
        self.denied_body = None if request.commit else request.denied_body
        self.as_diff = self.denied_body is not None and resembles(self.denied_body, request.body)
        self._shown_at: float | None = None
        self._lines: dict[bool, list[StyledLine]] = {}

    def note_seen(self, to_the_end: bool) -> None:
        """Record that the request was painted, and whether its last row was visible."""
        self._shown_at = self._shown_at or time.monotonic()
        self.end_seen |= to_the_end

    def acknowledge(self) -> None:
        """Record that the operator was told of the replacement, and restart the guard time."""
        self.just_replaced, self._shown_at = False, time.monotonic()

    def note_key(self) -> None:
        """Restart a guard time that is running, so that no key of a run decides the request."""
        if self._shown_at and not self.takes_keys:
            self._shown_at = time.monotonic()

    @property
    def takes_keys(self) -> bool:
        """Whether the request is open and has been visible for `GUARD_SECONDS`.

        A key pressed just as a request appears was meant for something else.
        """
        if self.decided or self.gone or self._shown_at is None:
            return False
        return time.monotonic() - self._shown_at >= GUARD_SECONDS

    @property
    def lines(self) -> list[StyledLine]:
        if self.as_diff not in self._lines:
            facts, body = self._facts(), body_of(self.request)
            below = [] if body is None else self._body(body)
            self._lines[self.as_diff] = facts + (text_lines("") if facts and below else []) + below
        return self._lines[self.as_diff]

    def _facts(self) -> list[StyledLine]:
        lines = fact_lines(self.request)
        if self.denied_body is not None:
            note = "Compared with" if self.as_diff else "Differs from"
            lines += text_lines(f"{note} the source that was denied last.", MUTED, "diff")
        return lines

    def _body(self, body: str) -> list[StyledLine]:
        request = self.request
        if request.kind == "approval":
            if self.as_diff and self.denied_body is not None:
                return diff_lines(self.denied_body, body, request.language)
            return source_lines(body, request.language)
        lines = text_lines(body, "bold", "asks")
        for number, choice in enumerate(request.choices, 1):
            lines += text_lines(choice, "", str(number), "bold $text-warning")
        return lines


class KeypressGuard:
    """Stops a key that was meant for a request which has just gone from deciding the next one."""

    def __init__(self, hub: HubClient) -> None:
        self._hub = hub
        self._lost_at = -math.inf

    def next_review(
        self, before: ReviewState | None, request: RequestInfo | None
    ) -> ReviewState | None:
        """Make the review that follows `before`. It is `just_replaced` if that ended elsewhere."""
        if before and not before.decided and self._hub.ended_elsewhere(before.request):
            self._lost_at = time.monotonic()
        if request is None:
            return None
        review = ReviewState(request)
        review.just_replaced = time.monotonic() - self._lost_at < _GAP_SECONDS
        self._lost_at = -math.inf
        return review
