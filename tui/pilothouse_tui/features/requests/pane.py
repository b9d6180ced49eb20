"""Shows the current request in full, and the queue of the others."""

from collections.abc import Callable

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.geometry import clamp

from pilothouse.protocol.request_words import REQUEST_KINDS, commit_state, is_hashed
from pilothouse.protocol.state import RequestInfo
from pilothouse_tui.features.requests.facts import is_commit
from pilothouse_tui.features.requests.lasting_keys import NO, YES, lasting_keys
from pilothouse_tui.features.requests.queue import RequestQueue
from pilothouse_tui.features.requests.review_state import ReviewState
from pilothouse_tui.keymap.keyed_app import keymap_of
from pilothouse_tui.shell.purpose import claim_rows, folder_path
from pilothouse_tui.shell.status_text import (
    MUTED,
    format_size,
    format_time,
    one_line,
)
from pilothouse_tui.widgets.document import DocumentView
from pilothouse_tui.widgets.key_bar import Hint, KeyBar, hint_line
from pilothouse_tui.widgets.label import StableLabel

_OTHER = "$text-warning"
_FRAME_ROWS = 4  # the border, the agent's line and the keys
_MOST_CLAIM_ROWS = 6
_LARGE_ROOM = 20  # from here on, even a long script leaves the queue and the claims more than a row
_LEAST_IF_LARGE = (2, 3)  # rows of claims, and of previews
_MARGIN_COLUMNS = 6  # the border, and the space on both sides of the keys


class _DecisionKeyBar(KeyBar):
    """Works out its hints as it is painted, so that a short script has `y` in its first frame."""

    def __init__(self, hints: Callable[[], list[Hint]]) -> None:
        super().__init__()
        self._current_hints = hints

    def line(self) -> Content:
        return hint_line(self, self._current_hints(), self.size.width)


class RequestPane(Vertical):
    """Shows one request with the keys that decide it, and records how much of it was seen."""

    def __init__(self, *, full_screen: bool = False) -> None:
        super().__init__()
        self._full_screen = full_screen
        self.review: ReviewState | None = None
        self.other_session_selected = False  # than the request's
        self.document = DocumentView()
        self.queue = RequestQueue()
        self._lasting = StableLabel(id="lasting")
        self._lasting.auto_links = False
        self._lasting_rows = 0
        self._claims = StableLabel(id="claims")
        self._claim_room = 1  # in rows

    @property
    def folded(self) -> bool:
        """Whether only the heading shows, so that no commit is read under another's page."""
        return self.other_session_selected and bool(self.review and is_commit(self.review.request))

    def compose(self) -> ComposeResult:
        self.queue.display = False
        yield self.queue
        who = StableLabel(id="who")
        who.auto_links = False
        yield who
        yield self._claims
        yield self.document
        yield self._lasting
        yield _DecisionKeyBar(self._hints)

    def show(self, review: ReviewState | None) -> None:
        self.review = review
        if review is None:
            self.document.show([])
            return
        request = review.request
        title = f"◆ {REQUEST_KINDS[request.kind]} · {one_line(request.title)}"
        self.border_title = Content(title)
        facts = [f"waits until {format_time(request.expires_at)[:5]}"]
        if is_hashed(request):
            facts = [format_size(request.size), f"sha256 {request.sha256[:12]}", *facts]
        subtitle = Content(" · ".join(facts))
        if request.commit:
            state = (commit_state(request.commit), "bold $text-warning")
            subtitle = Content.assemble(state, " · ", subtitle)
        self.border_subtitle = subtitle
        self.document.show(review.lines, self._note_seen)
        self.document.scroll_to(y=0, animate=False, force=True)
        self.show_keys()

    def fit(self, room: int) -> tuple[int, int]:
        """Share `room` out. Return the height needed, and by how much that may exceed `room`.

        The request's own rows come first, and the agent's claims and the previews get what is left.
        The least that those need comes on top of `room`, so that they push nothing out.
        """
        height = _FRAME_ROWS + self._lasting_rows
        height += 0 if self.folded else self.document.virtual_size.height
        least_claims, least_previews = _LEAST_IF_LARGE if room >= _LARGE_ROOM else (1, 1)
        previews = min(len(self.queue.items), least_previews) if self.queue.display else 0
        claims = clamp(room - height - previews - bool(previews), least_claims, _MOST_CLAIM_ROWS)
        self._claim_room = _MOST_CLAIM_ROWS if self._full_screen else claims
        height += (claims := self._show_claims())
        if previews:
            height += self.queue.fit(max(room - height - 1, previews)) + 1
        return height, min(claims, least_claims) + max(previews - 1, 0)

    @property
    def _width(self) -> int:
        return (self.outer_size.width or self.app.size.width) - _MARGIN_COLUMNS

    def show_keys(self) -> None:
        """Redraw the line with the agent's name, its claims, and the key hints."""
        if self.review:
            self.query_one("#who", StableLabel).update(self._who(self.review.request))
            self._show_claims()
            self.query_one(KeyBar).show(())
            self.document.display = not self.folded
            rows = [] if self.folded else lasting_keys(self, self.review.request, self._width)
            self._lasting.update(Content("\n").join(rows))
            self._lasting.display, self._lasting_rows = bool(rows), len(rows)

    def _show_claims(self) -> int:
        """Draw the goal and the reason, and return how many rows they take."""
        review = self.review
        rows = claim_rows(review.request, self._width + 2, self._claim_room) if review else []
        self._claims.update(Content("\n").join(rows))
        self._claims.display = bool(rows)
        return len(rows)

    def on_resize(self) -> None:
        self.show_keys()

    def _who(self, request: RequestInfo) -> Content:
        who = Content.assemble(
            (one_line(request.agent), "bold $text-secondary"),
            (" in session " if request.session else "", MUTED),
            one_line(request.session),
        )
        key = Content()
        if self.other_session_selected and request.kind != "handoff" and not self.folded:
            key = "  " + hint_line(self, [Hint("{queue.next}", "Show its page", "queue(1)")])
        room = self._width + 2 - key.cell_length
        if request.folder:
            folder = folder_path(request.folder, max(room - who.cell_length - 3, room // 3))
            who = who.truncate(room - folder.cell_length - 3, ellipsis=True)
            who += Content.styled(" · ", MUTED) + folder
        who = who.truncate(room, ellipsis=True) + key
        if self._full_screen and is_hashed(request):
            who += Content.styled(f"\nsha256 {request.sha256}", MUTED)
        return who

    def _note_seen(self, to_the_end: bool) -> None:
        if self.review:
            if not self.review.end_seen:
                self.call_later(self.show_keys)
            self.review.note_seen(to_the_end)

    def _hints(self) -> list[Hint]:
        if (review := self.review) is None:
            return []
        if self.folded:
            return [Hint("{queue.next}", "Show it, with its page", "queue(1)", _OTHER)]
        request, read = review.request, review.end_seen or self.document.shows_its_end()
        if keymap_of(self.app).read_only:
            hints = [Hint("", "Read-only: an operator decides.", "app.help")]
            if not read:
                hints.append(Hint("{request.page-down}", "Read on", "read('page_down')"))
            if not self._full_screen:
                hints.append(Hint("{request.full}", "Full view", "review"))
            return hints
        if request.kind == "handoff":
            helm_keys = [
                Hint.for_key("session.take-helm", "Take the helm", "$text-accent"),
                Hint.for_key("link.live", "Live link", "$text-accent"),
            ]
            go_to_session = Hint("{queue.next}", "Go to its session", "queue(1)", "$text-accent")
            return [
                *([go_to_session] if self.other_session_selected else helm_keys),
                Hint("{request.no}", "Deny", "deny", NO),
                Hint("{request.reason}", "Deny, say why", "deny_with_reason", NO),
            ]
        if request.kind == "question":
            last = min(len(request.choices), 9)
            keys = "{request.choice-1}" + (f"–{{request.choice-{last}}}" if last > 1 else "")
            return [
                *([Hint(keys, "Choose", "reply", YES)] if last else []),
                Hint("{request.reply}", "Reply in words", "reply", YES),
                Hint("{request.no}", "Deny", "deny", NO),
                Hint("{request.reason}", "Deny, say why", "deny_with_reason", NO),
            ]
        hints = [
            Hint("{request.yes}", "Approve", "approve('once')", YES)
            if read
            else Hint("{request.page-down}", "Read on to approve ↓", "read('page_down')", _OTHER),
            Hint("{request.no}", "Deny", "deny", NO),
            Hint("{request.reason}", "Deny, say why", "deny_with_reason", NO),
        ]
        if review.denied_body is not None:
            hints.append(
                Hint("{request.compare}", "Source" if review.as_diff else "Diff", "compare")
            )
        if not self._full_screen:
            hints.append(Hint("{request.full}", "Full view", "review"))
        return hints
