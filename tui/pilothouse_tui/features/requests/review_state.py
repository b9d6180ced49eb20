"""One request in front of the operator: what they see of it, and whether they may decide yet."""

import time

from pilothouse.protocol.state import RequestInfo
from pilothouse_tui.features.requests.source import diff_lines, resembles, source_lines, url_styles
from pilothouse_tui.shell.status_text import MUTED, byte_size, one_line
from pilothouse_tui.widgets.lines import Line, reveal, text_lines

GUARD_SECONDS = 0.5
# The page chooses these, and must not be able to push the body off the screen.
_LONGEST_URL = 120
_LONGEST_TITLE = 60


class Reading:
    def __init__(self, request: RequestInfo) -> None:
        self.request = request
        self.end_seen = False
        self.closed = False  # decided from here, or no longer waiting
        self.slipped_in = False  # in place of one that ended elsewhere while it was on display
        self.as_diff = request.denied_body is not None and resembles(
            request.denied_body, request.body
        )
        self._shown_at: float | None = None
        self._lines: dict[bool, list[Line]] = {}

    def note_seen(self, to_the_end: bool) -> None:
        self._shown_at = self._shown_at or time.monotonic()
        self.end_seen |= to_the_end

    def acknowledge(self) -> None:
        """The operator has been told that it slipped in. A doubled key is still too early."""
        self.slipped_in, self._shown_at = False, time.monotonic()

    @property
    def takes_keys(self) -> bool:
        """A key pressed just as a request appears was meant for something else."""
        if self.closed or self._shown_at is None:
            return False
        return time.monotonic() - self._shown_at >= GUARD_SECONDS

    @property
    def lines(self) -> list[Line]:
        if self.as_diff not in self._lines:
            self._lines[self.as_diff] = self._facts() + self._body()
        return self._lines[self.as_diff]

    def _facts(self) -> list[Line]:
        request, lines = self.request, []
        for change in request.changes:
            lines += text_lines(change, "bold $text-error", "changed", "bold $text-error")
        if request.page_url:
            url = _shorten(request.page_url, _LONGEST_URL)
            title = "  " + _shorten(one_line(request.page_title), _LONGEST_TITLE)
            styles = url_styles(url) + [MUTED] * len(title)
            lines.append(Line(*reveal(url + title, styles), "page", MUTED, prose=True))
        for control in request.controls:
            lines += text_lines(control, "", "target")
        for file in request.files:
            content = f"{byte_size(file.size)} · sha256 {file.sha256}"
            lines += text_lines(
                f"{file.path} · {content if file.sha256 else 'missing'}", "", "file"
            )
        if request.needs:
            lines += text_lines(", ".join(request.needs), "$text-warning", "needs")
        if request.denied_body is not None:
            note = "Compared with" if self.as_diff else "Differs from"
            lines += text_lines(f"{note} the source that was denied last.", MUTED, "diff")
        return lines + text_lines("") if lines else []

    def _body(self) -> list[Line]:
        request = self.request
        if request.kind == "approval":
            if self.as_diff and request.denied_body is not None:
                return diff_lines(request.denied_body, request.body, request.language)
            return source_lines(request.body, request.language)
        lines = text_lines(request.body, "bold", "asks")
        for number, choice in enumerate(request.choices, 1):
            lines += text_lines(choice, "", str(number), "bold $text-warning")
        return lines


def _shorten(text: str, length: int) -> str:
    return text if len(text) <= length else text[:length] + "…"
