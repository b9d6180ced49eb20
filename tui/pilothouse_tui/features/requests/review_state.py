"""Tracks what the operator has seen of a request, and whether a key may decide it yet."""

import math
import time

from pilothouse.protocol.state import CommitInfo, RequestInfo, ScriptMentions
from pilothouse_tui.features.requests.commit import commit_lines
from pilothouse_tui.features.requests.source import diff_lines, resembles, source_lines
from pilothouse_tui.shell.hub_client import HubClient
from pilothouse_tui.shell.status_text import MUTED, format_size, one_line
from pilothouse_tui.widgets.lines import StyledLine, mark_invisible, text_lines, url_styles

GUARD_SECONDS = 0.5
# The page chooses its URL and title, and must not be able to push the body off the screen.
_LONGEST_URL = 120
_LONGEST_TITLE = 60
_MOST_MENTIONS = 12
_BUILDS_MORE = "It puts more together as it runs. Only the source shows what."
# After a longer gap the operator has seen that their request is gone.
_GAP_SECONDS = 5


class ReviewState:
    """The state of one request on display, and the lines that show it."""

    def __init__(self, request: RequestInfo) -> None:
        self.request = request
        self.end_seen = False
        self.closed = False  # decided from here, or no longer waiting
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

    @property
    def takes_keys(self) -> bool:
        """Whether the request is open and has been visible for `GUARD_SECONDS`.

        A key pressed just as a request appears was meant for something else.
        """
        if self.closed or self._shown_at is None:
            return False
        return time.monotonic() - self._shown_at >= GUARD_SECONDS

    @property
    def lines(self) -> list[StyledLine]:
        if self.as_diff not in self._lines:
            commit = self.request.commit
            lines = self._commit(commit) if commit else self._facts() + self._body()
            self._lines[self.as_diff] = lines
        return self._lines[self.as_diff]

    def _commit(self, commit: CommitInfo) -> list[StyledLine]:
        request, lines = self.request, self._page() + commit_lines(commit)
        for file in request.files:
            lines += text_lines(file.path, "", "file")
        needs = zip(request.needs, request.effects, strict=True)
        if others := [effect for need, effect in needs if not need.startswith("commit")]:
            lines += text_lines("; ".join(others), "$text-warning", "asks to")
        # The body repeats the facts, and after an empty line has any other steps of the call.
        if others and (steps := request.body.partition("\n\n")[2]):
            lines += text_lines("") + source_lines(steps, request.language)
        return lines

    def _page(self) -> list[StyledLine]:
        request, lines = self.request, []
        for change in request.changes:
            lines += text_lines(change, "bold $text-error", "changed", "bold $text-error")
        if request.page_url:
            url = _shorten(request.page_url, _LONGEST_URL)
            title = "  " + _shorten(one_line(request.page_title), _LONGEST_TITLE)
            styles = url_styles(url) + [MUTED] * len(title)
            lines.append(
                StyledLine(*mark_invisible(url + title, styles), "page", MUTED, prose=True)
            )
        return lines

    def _facts(self) -> list[StyledLine]:
        request, lines = self.request, self._page()
        for control in request.controls:
            lines += text_lines(control, "", "control")
        for file in request.files:
            content = f"{format_size(file.size)} · sha256 {file.sha256}"
            lines += text_lines(
                f"{file.path} · {content if file.sha256 else 'missing'}", "", "file"
            )
        if request.effects:
            lines += text_lines("; ".join(request.effects), "$text-warning", "asks to")
        if request.mentions:
            lines += _mention_lines(request.mentions)
        if self.denied_body is not None:
            note = "Compared with" if self.as_diff else "Differs from"
            lines += text_lines(f"{note} the source that was denied last.", MUTED, "diff")
        return lines + text_lines("") if lines else []

    def _body(self) -> list[StyledLine]:
        request = self.request
        if request.kind == "approval":
            if self.as_diff and self.denied_body is not None:
                return diff_lines(self.denied_body, request.body, request.language)
            return source_lines(request.body, request.language)
        lines = text_lines(request.body, "bold", "asks")
        for number, choice in enumerate(request.choices, 1):
            lines += text_lines(choice, "", str(number), "bold $text-warning")
        return lines


def _mention_lines(mentions: ScriptMentions) -> list[StyledLine]:
    """List the sites and the verbs that a script's source names."""
    lines = []
    for label, names in (("sites", mentions.sites), ("verbs", mentions.verbs)):
        shown = ", ".join(_shorten(one_line(name), _LONGEST_URL) for name in names[:_MOST_MENTIONS])
        if more := len(names[_MOST_MENTIONS:]):
            shown += f" and {more} more"
        lines += text_lines(shown or "none named", "" if names else MUTED, label)
    return lines + (text_lines(_BUILDS_MORE, "$text-warning") if mentions.builds_more else [])


def _shorten(text: str, length: int) -> str:
    return text if len(text) <= length else text[:length] + "…"


class KeypressGuard:
    """Stops a key that was meant for a request which has just gone from deciding the next one."""

    def __init__(self, hub: HubClient) -> None:
        self._hub = hub
        self._lost_at = -math.inf

    def next_review(
        self, before: ReviewState | None, request: RequestInfo | None
    ) -> ReviewState | None:
        """Make the review that follows `before`. It is `just_replaced` if that ended elsewhere."""
        if before and not before.closed and self._hub.ended_elsewhere(before.request):
            self._lost_at = time.monotonic()
        if request is None:
            return None
        review = ReviewState(request)
        review.just_replaced = time.monotonic() - self._lost_at < _GAP_SECONDS
        self._lost_at = -math.inf
        return review
