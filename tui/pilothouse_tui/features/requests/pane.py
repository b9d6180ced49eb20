"""The request on display, whole, and the queue behind it."""

from collections.abc import Callable

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.geometry import clamp

from pilothouse.protocol.state import RequestInfo
from pilothouse_tui.features.requests.review_state import Reading
from pilothouse_tui.keymap.keyed_app import keymap_of
from pilothouse_tui.shell.status_text import (
    KINDS,
    MUTED,
    byte_size,
    clock,
    column,
    name_column,
    one_line,
)
from pilothouse_tui.widgets.document import Document
from pilothouse_tui.widgets.key_bar import Hint, KeyBar, hint_line
from pilothouse_tui.widgets.label import Label, entitle
from pilothouse_tui.widgets.row_list import RowList

_YES, _NO, _OTHER = "$text-success", "$text-error", "$text-warning"
_FRAME_ROWS = 4  # the border, the agent's line and the keys
_QUEUE_ROWS = 4


def _is_hashed(request: RequestInfo) -> bool:
    """Several files have no one hash, so each is listed with its own."""
    has_one = bool(request.sha256) and len(request.files) < 2
    return request.kind == "approval" and request.language != "url" and has_one


class Queue(RowList[RequestInfo]):
    def show_position(self, astray: bool) -> None:
        self.display = len(self.items) > 1
        keys = [
            Hint("{queue.previous}", "Previous", "queue(-1)"),
            *[Hint("{queue.next}", "Next", "queue(1)")] * (not astray),
        ]
        position = Content(f"{self.cursor + 1} of {len(self.items)}")
        entitle(self, subtitle=position + "  " + hint_line(self, keys))

    def identify(self, item: RequestInfo) -> str:
        return item.id

    def draw(self, item: RequestInfo, width: int) -> list[Content]:
        who = name_column(item.session or item.agent, clamp(width // 5, 12, 20), "$text-secondary")
        kind = column(KINDS[item.kind].lower(), 9, MUTED)
        return [Content(" ").join([who, kind, Content(one_line(item.body))])]


class _Choices(KeyBar):
    """Worded as it is painted, so that a short script comes with its `y` in the first frame."""

    def __init__(self, hints: Callable[[], list[Hint]]) -> None:
        super().__init__()
        self._current_hints = hints

    def line(self) -> Content:
        return hint_line(self, self._current_hints(), self.size.width)


class RequestPane(Vertical):
    def __init__(self, *, full_screen: bool = False) -> None:
        super().__init__()
        self._full_screen = full_screen
        self.reading: Reading | None = None
        self.astray = False  # a session other than the request's is selected
        self.document = Document()
        self.queue = Queue()

    def compose(self) -> ComposeResult:
        self.queue.display = False
        yield self.queue
        who = Label(id="who")
        who.auto_links = False
        yield who
        yield self.document
        yield _Choices(self._hints)

    def show(self, reading: Reading | None) -> None:
        self.reading = reading
        if reading is None:
            self.document.show([])
            return
        request = reading.request
        title = f"◆ {KINDS[request.kind]} · {one_line(request.title)}"
        self.border_title = Content(title)
        facts = [f"expires {clock(request.expires_at)[:5]}"]
        if _is_hashed(request):
            facts = [byte_size(request.size), f"sha256 {request.sha256[:12]}", *facts]
        self.border_subtitle = Content(" · ".join(facts))
        self.document.show(reading.lines, self._note_seen)
        self.document.scroll_to(y=0, animate=False, force=True)
        self.show_keys()

    def fit(self, room: int) -> int:
        """The height that it wants. Previews of the others give way to the request on display."""
        height = _FRAME_ROWS + self.document.virtual_size.height
        if not self.queue.display:
            return height
        previews = min(clamp(room - height - 1, 1, _QUEUE_ROWS), len(self.queue.items))
        self.queue.styles.max_height = previews + 1
        return height + previews + 1

    def show_keys(self) -> None:
        if self.reading:
            self.query_one("#who", Label).update(self._who(self.reading.request))
            self.query_one(KeyBar).show(())

    def _who(self, request: RequestInfo) -> Content:
        who = Content.assemble(
            (one_line(request.agent), "bold $text-secondary"),
            (" in session " if request.session else "", MUTED),
            one_line(request.session),
        )
        if self.astray and request.kind != "handoff":
            who += "  " + hint_line(self, [Hint("{queue.next}", "Show its page", "queue(1)")])
        if self._full_screen and _is_hashed(request):
            who += Content.styled(f"\nsha256 {request.sha256}", MUTED)
        return who

    def _note_seen(self, to_the_end: bool) -> None:
        if self.reading:
            if not self.reading.end_seen:
                self.call_later(self.show_keys)
            self.reading.note_seen(to_the_end)

    def _hints(self) -> list[Hint]:
        if (reading := self.reading) is None:
            return []
        request, read = reading.request, reading.end_seen or self.document.shows_its_end()
        if keymap_of(self.app).read_only:
            return [
                Hint("", "Read-only: an operator decides.", "app.help"),
                *[Hint("{request.page-down}", "Read on", "read('page_down')")] * (not read),
                *[Hint("{request.full}", "Full view", "review")] * (not self._full_screen),
            ]
        if request.kind == "handoff":
            ways = [
                Hint("{session.take-helm}", "Take the helm", "take_helm", "$text-accent"),
                Hint("{link.live}", "Live link", "link('live')", "$text-accent"),
            ]
            way_back = Hint("{queue.next}", "Go to its session", "queue(1)", "$text-accent")
            return [
                *([way_back] if self.astray else ways),
                Hint("{request.no}", "Decline", "deny", _NO),
                Hint("{request.reason}", "Fail with a reason", "deny_with_reason", _NO),
            ]
        if request.kind == "question":
            last = min(len(request.choices), 9)
            keys = "{request.choice-1}" + f"–{{request.choice-{last}}}" * (last > 1)
            return [
                *([Hint(keys, "Choose", "reply", _YES)] * bool(last)),
                Hint("{request.reply}", "Reply in words", "reply", _YES),
                Hint("{request.no}", "Decline", "deny", _NO),
                Hint("{request.reason}", "Decline with a reason", "deny_with_reason", _NO),
            ]
        hints = [
            Hint("{request.yes}", "Approve", "approve('once')", _YES)
            if read
            else Hint("{request.page-down}", "Read on to approve ↓", "read('page_down')", _OTHER),
            Hint("{request.no}", "Deny", "deny", _NO),
            Hint("{request.reason}", "Deny, say why", "deny_with_reason", _NO),
        ]
        if request.grantable and read:
            hints.append(Hint("{request.session}", "Session", "approve('session')", _YES))
            hints.append(Hint("{request.always}", "Always", "approve('always')", _YES))
        if request.denied_body is not None:
            hints.append(
                Hint("{request.compare}", "Source" if reading.as_diff else "Diff", "compare")
            )
        if not self._full_screen:
            hints.append(Hint("{request.full}", "Full view", "review"))
        return hints
