"""Shows what happened while the operator was away: changes, requests not granted, and failures."""

import math
import time
from typing import NamedTuple

from textual import on
from textual.app import ComposeResult
from textual.content import Content
from textual.screen import Screen

from pilothouse.protocol.timeline import AwaySummary, Change, Entry
from pilothouse.protocol.timeline_words import (
    allowed_names,
    change_problems,
    changes_of,
    requests_of,
    shown_status,
    why_unanswered,
)
from pilothouse_tui.features.requests.decision_keys import DecisionKeys
from pilothouse_tui.features.requests.review_state import GUARD_SECONDS
from pilothouse_tui.features.timeline import row_text
from pilothouse_tui.features.timeline.lists import ScreenList, when
from pilothouse_tui.features.timeline.row_text import CHANGE, CLAIM, NAME, joined
from pilothouse_tui.features.timeline.screen import TimelineScreen
from pilothouse_tui.keymap.key_labels import format_keys
from pilothouse_tui.keymap.shared_bindings import HELP, NEXT_REQUEST, QUIT, command
from pilothouse_tui.shell.hub_client import HubClient
from pilothouse_tui.shell.opener import Opener
from pilothouse_tui.shell.purpose import wrap
from pilothouse_tui.shell.status_text import FAINT, MUTED, format_count, justify, one_line
from pilothouse_tui.widgets.footer import Footer
from pilothouse_tui.widgets.label import StableLabel, set_border_title
from pilothouse_tui.widgets.row_list import RowList
from pilothouse_tui.widgets.top_bar import TopBar

# By the name of a summary's list: its glyph, what it counts, the end of its heading, and its style.
_SECTIONS = {
    "changes": ("Δ", "change", " sent", CHANGE),
    "missed": ("◇", "missed request", ": nobody answered", "$text-warning"),
    "denied": ("⊖", "denial", "", "$text-warning"),
    "failures": ("✕", "failure", "", "$text-error"),
}
_SENT_LABELS = {"sent": "sent", "failed": "tried"}
_LABEL_COLUMNS = 14
_CONTEXT_LINES = 8  # enough for the list on a page that confirms a deletion
_LEAST_COLUMNS = 20


class AwayItem(NamedTuple):
    """One row of a summary. The first of each section carries the section's heading."""

    section: str
    entry: Entry
    heading: str = ""


class _Fact(NamedTuple):
    """Holds what is said about a row after one label, and how many lines that may take."""

    label: str
    text: Content
    most_lines: int = 2


def items_of(summary: AwaySummary) -> list[AwayItem]:
    items = []
    for section in _SECTIONS:
        entries: list[Entry] = getattr(summary, section)
        heading = _count(summary, section) + _SECTIONS[section][2]
        if summary.counts.get(section, 0) > len(entries):
            heading += f", the latest {len(entries)} of them here"
        items += [AwayItem(section, e, "" if n else heading) for n, e in enumerate(entries)]
    return items


def _count(summary: AwaySummary, section: str) -> str:
    glyph, noun, *_ = _SECTIONS[section]
    return f"{glyph} {format_count(summary.counts.get(section, 0), noun)}"


class AwayList(ScreenList[AwayItem]):
    """Draws each row in a few lines, which say what happened, by whom and why."""

    def identify(self, item: AwayItem) -> tuple[str, int]:
        return item.section, item.entry.id

    def height_of(self, item: AwayItem) -> int:
        return len(self.draw(item, self.row_width - 2))

    def on_resize(self) -> None:
        self.show(self.items)  # the lines wrap

    def draw(self, item: AwayItem, width: int) -> list[Content]:
        entry, style = item.entry, _SECTIONS[item.section][3]
        page = one_line(entry.page_title or entry.page_url)
        what = Content.assemble(
            (f"{when(entry.at)} ", FAINT),
            (one_line(entry.what), "bold"),
            (f" on {page}" if page else "", MUTED),
        )
        status = row_text.status_style(shown_status(entry))
        end = Content.styled("" if status.word == "ok" else status.word, status.style)
        lines = [Content.styled(item.heading, f"bold {style}")] if item.heading else []
        lines.append(justify(what, end, width))
        room = max(width - _LABEL_COLUMNS, _LEAST_COLUMNS)
        for label, text, most_lines in _facts(item, room):
            for index, part in enumerate(wrap(text, room, most_lines) if text else ()):
                gutter = "" if index else f"{label}: "
                lines.append(Content.styled(gutter.rjust(_LABEL_COLUMNS), MUTED) + part)
        return [*lines, Content()]


def _facts(item: AwayItem, width: int) -> list[_Fact]:
    """Return what came of a row, what it sent, by whom it is and why."""
    entry = item.entry
    who = Content.styled(one_line(entry.actor), NAME)
    if entry.session:
        who += Content.styled(f" in {row_text.place_of(entry, width // 2)}", MUTED)
    if item.section == "changes":
        changes = changes_of(entry, "sent")
    elif item.section == "failures":
        changes = changes_of(entry, "failed", "stopped")
    else:
        changes = changes_of(entry, "held", "stopped")
    was_allowed = any(change.allowed_by for change in changes)
    allowed = ", ".join(allowed_names(entry)) if was_allowed else ""
    return [
        *_outcome_facts(item),
        *(fact for change in changes for fact in _change_facts(change)),
        _Fact("agent", who),
        _Fact("its reason", _quoted(entry.reason, CLAIM)),
        _Fact("its goal", _quoted(entry.goal, CLAIM), 1),
        _Fact("allowed by", Content.styled(one_line(allowed), CHANGE)),
    ]


def _outcome_facts(item: AwayItem) -> list[_Fact]:
    entry = item.entry
    said = _Fact("page said", _quoted(entry.page_said, "bold"))
    if item.section == "changes":
        return [said]
    if item.section == "failures":
        detail = entry.detail if row_text.has_failed(entry) else ""
        return [_Fact("problem", Content(one_line(change_problems(entry) or detail)), 1), said]
    facts = []
    for request in requests_of(entry)[-1:]:
        if item.section == "denied":
            by = joined(Content(one_line(request.by or "")), _quoted(request.said))
            facts.append(_Fact("denied by", by, 3))
        else:
            facts.append(_Fact("outcome", Content(why_unanswered(request, entry))))
        # The summary of a change's request only repeats that change.
        if not changes_of(entry, "held", "stopped") and request.summary != entry.what:
            facts.append(_Fact("asked", Content(one_line(request.summary))))
    return facts


def _change_facts(change: Change) -> list[_Fact]:
    context, label = row_text.context_of(change), _SENT_LABELS.get(change.status, "not sent")
    return [
        _Fact("page before", context, _CONTEXT_LINES),
        _Fact(label, row_text.values_of(change), 1 if context else 3),
    ]


def _quoted(text: str, style: str = "") -> Content:
    return Content.styled(text and f"“{one_line(text)}”", style)


class AwayScreen(Screen[None]):
    """Shows a summary until the operator closes it. It has no key that decides a request."""

    help_topic = "Coming back"
    AUTO_FOCUS = "AwayList"
    BINDINGS = [
        command("escape", "close", "Close and mark as seen", id="screen.back", show=True),
        NEXT_REQUEST,
        command("enter", "open_row", "Show in the timeline", id="list.choose", show=True),
        HELP,
        QUIT,
    ]

    def __init__(self, hub: HubClient, opener: Opener, summary: AwaySummary) -> None:
        super().__init__()
        self._hub, self._opener = hub, opener
        self.summary = summary
        self._list = AwayList("Nothing is left that no operator has seen.")
        self._waiting = StableLabel(id="waiting")
        self._shown_at = math.inf

    @property
    def takes_keys(self) -> bool:
        """Whether it has been there for a moment. An earlier key was meant for something else."""
        return time.monotonic() - self._shown_at >= GUARD_SECONDS

    def compose(self) -> ComposeResult:
        yield TopBar(self._hub, "While you were away")
        yield self._waiting
        yield self._list.add_class("pane")
        yield Footer(self._hub)

    def on_mount(self) -> None:
        self._shown_at = time.monotonic()
        self._hub.changed.subscribe(self, self._show_waiting)
        self._show_waiting(None)
        self.show(self.summary)

    def show(self, summary: AwaySummary) -> None:
        self.summary = summary
        self._list.show(items_of(summary))
        since = (
            "Since the timeline began"
            if summary.since is None
            else f"Since {when(summary.since)[:-3]}"
        )
        counts = (
            Content.styled(_count(summary, section), style)
            for section, (*_, style) in _SECTIONS.items()
            if summary.counts.get(section)
        )
        set_border_title(self._list, joined(*counts), Content(since))

    def _show_waiting(self, _: None) -> None:
        count = len(self._hub.requests)
        text = "◆ 1 request waits now." if count == 1 else f"◆ {count} requests wait now."
        self._waiting.update(Content(format_keys(self.app, text + " Press {queue.next} to read.")))
        self._waiting.display = bool(count)

    def action_close(self) -> None:
        if self.takes_keys and self.is_active:
            # A request that comes into view again takes no key at first, as a new one does not.
            below = self.app.screen_stack[-2]
            review = below.pane.review if isinstance(below, DecisionKeys) else None
            if review and not review.just_replaced:
                review.acknowledge()
            self.dismiss()

    @on(RowList.Chosen)
    async def action_open_row(self) -> None:
        if self.takes_keys and (item := self._list.current):
            await self.app.push_screen(TimelineScreen(self._hub, self._opener, item.entry))
