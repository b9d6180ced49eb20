"""Shows the current request in full, and the queue of the others."""

from collections.abc import Callable

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.geometry import clamp

from pilothouse.protocol.state import RequestInfo
from pilothouse_tui.features.requests.commit import commit_state, is_commit
from pilothouse_tui.features.requests.lasting_keys import NO, YES, lasting_keys
from pilothouse_tui.features.requests.review_state import ReviewState
from pilothouse_tui.keymap.keyed_app import keymap_of
from pilothouse_tui.shell.status_text import (
    MUTED,
    REQUEST_KINDS,
    column,
    format_size,
    format_time,
    name_column,
    one_line,
)
from pilothouse_tui.widgets.document import DocumentView
from pilothouse_tui.widgets.key_bar import Hint, KeyBar, hint_line
from pilothouse_tui.widgets.label import StableLabel, set_border_title
from pilothouse_tui.widgets.row_list import RowList

_OTHER = "$text-warning"
_FRAME_ROWS = 4  # the border, the agent's line and the keys
_QUEUE_ROWS = 4
_MARGIN_COLUMNS = 6  # the border, and the space on both sides of the keys


def _is_hashed(request: RequestInfo) -> bool:
    """Whether to show one hash for the request. Several files are each listed with their own."""
    if request.commit or (is_commit(request) and request.language == "text"):
        return False
    has_one = bool(request.sha256) and len(request.files) < 2
    return request.kind == "approval" and request.language != "url" and has_one


class RequestQueue(RowList[RequestInfo]):
    """Draws a one-line preview of each waiting request."""

    def show_position(self, other_session_selected: bool) -> None:
        """Show the position and the queue's keys in the border. A queue of one is hidden."""
        self.display = len(self.items) > 1
        keys = [Hint("{queue.previous}", "Previous", "queue(-1)")]
        if not other_session_selected:
            keys.append(Hint("{queue.next}", "Next", "queue(1)"))
        position = Content(f"{self.cursor + 1} of {len(self.items)}")
        set_border_title(self, subtitle=position + "  " + hint_line(self, keys))

    def identify(self, item: RequestInfo) -> str:
        return item.id

    def draw(self, item: RequestInfo, width: int) -> list[Content]:
        who = name_column(item.session or item.agent, clamp(width // 5, 12, 20), "$text-secondary")
        kind = column(REQUEST_KINDS[item.kind].lower(), 9, MUTED)
        about = (
            " · ".join([item.commit.control, *item.commit.context]) if item.commit else item.body
        )
        return [Content(" ").join([who, kind, Content(one_line(about))])]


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
        facts = [f"expires {format_time(request.expires_at)[:5]}"]
        if _is_hashed(request):
            facts = [format_size(request.size), f"sha256 {request.sha256[:12]}", *facts]
        subtitle = Content(" · ".join(facts))
        if request.commit:
            state = (commit_state(request.commit), "bold $text-warning")
            subtitle = Content.assemble(state, " · ", subtitle)
        self.border_subtitle = subtitle
        self.document.show(review.lines, self._note_seen)
        self.document.scroll_to(y=0, animate=False, force=True)
        self.show_keys()

    def fit(self, room: int) -> int:
        """Shrink the previews so that the request fits in `room`, and return the height needed."""
        height = _FRAME_ROWS + self._lasting_rows
        height += 0 if self.folded else self.document.virtual_size.height
        if not self.queue.display:
            return height
        previews = min(clamp(room - height - 1, 1, _QUEUE_ROWS), len(self.queue.items))
        self.queue.styles.max_height = previews + 1
        return height + previews + 1

    def show_keys(self) -> None:
        """Redraw the line with the agent's name, and the key hints."""
        if self.review:
            self.query_one("#who", StableLabel).update(self._who(self.review.request))
            self.query_one(KeyBar).show(())
            self.document.display = not self.folded
            width = (self.outer_size.width or self.app.size.width) - _MARGIN_COLUMNS
            rows = [] if self.folded else lasting_keys(self, self.review.request, width)
            self._lasting.update(Content("\n").join(rows))
            self._lasting.display, self._lasting_rows = bool(rows), len(rows)

    def on_resize(self) -> None:
        self.show_keys()

    def _who(self, request: RequestInfo) -> Content:
        who = Content.assemble(
            (one_line(request.agent), "bold $text-secondary"),
            (" in session " if request.session else "", MUTED),
            one_line(request.session),
        )
        if self.other_session_selected and request.kind != "handoff" and not self.folded:
            who += "  " + hint_line(self, [Hint("{queue.next}", "Show its page", "queue(1)")])
        if self._full_screen and _is_hashed(request):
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
            take_over = [
                Hint.for_key("session.take-helm", "Take the helm", "$text-accent"),
                Hint.for_key("link.live", "Live link", "$text-accent"),
            ]
            go_to_session = Hint("{queue.next}", "Go to its session", "queue(1)", "$text-accent")
            return [
                *([go_to_session] if self.other_session_selected else take_over),
                Hint("{request.no}", "Decline", "deny", NO),
                Hint("{request.reason}", "Fail with a reason", "deny_with_reason", NO),
            ]
        if request.kind == "question":
            last = min(len(request.choices), 9)
            keys = "{request.choice-1}" + (f"–{{request.choice-{last}}}" if last > 1 else "")
            return [
                *([Hint(keys, "Choose", "reply", YES)] if last else []),
                Hint("{request.reply}", "Reply in words", "reply", YES),
                Hint("{request.no}", "Decline", "deny", NO),
                Hint("{request.reason}", "Decline with a reason", "deny_with_reason", NO),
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
