"""Shows what happened while the operator was away: changes, missed requests and failures."""

import math
import time
from typing import NamedTuple

from textual import on
from textual.app import ComposeResult
from textual.content import Content
from textual.screen import Screen

from pilothouse.protocol.timeline import AwaySummary, Entry
from pilothouse_tui.features.requests.decision_keys import DecisionKeys
from pilothouse_tui.features.requests.review_state import GUARD_SECONDS
from pilothouse_tui.features.timeline import row_text
from pilothouse_tui.features.timeline.lists import ScreenList, when
from pilothouse_tui.features.timeline.row_text import CHANGE, NAME, claim, joined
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

# By the name of a summary's list: its glyph, what it counts, and its style.
_SECTIONS = {
    "changes": ("Δ", "change", CHANGE),
    "missed": ("◇", "missed request", "$text-warning"),
    "failures": ("✕", "failure", "$text-error"),
}
_LABEL_COLUMNS = 8  # as many as a time takes
_LEAST_COLUMNS = 20


class AwayItem(NamedTuple):
    """One row of a summary. The first of each section carries the section's heading."""

    section: str
    entry: Entry
    heading: str = ""


def items_of(summary: AwaySummary) -> list[AwayItem]:
    items = []
    for section in _SECTIONS:
        entries: list[Entry] = getattr(summary, section)
        heading = _count(summary, section)
        if summary.counts.get(section, 0) > len(entries):
            heading += f", the latest {len(entries)} of them here"
        items += [AwayItem(section, e, "" if n else heading) for n, e in enumerate(entries)]
    return items


def _count(summary: AwaySummary, section: str) -> str:
    glyph, noun, _ = _SECTIONS[section]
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
        entry, style = item.entry, _SECTIONS[item.section][2]
        page = one_line(entry.page_title or entry.page_url)
        what = Content.assemble(
            (f"{when(entry.at)} ", FAINT),
            (one_line(entry.what), "bold"),
            (f" on {page}" if page else "", MUTED),
        )
        status = row_text.status_style(entry.status)
        end = Content.styled("" if entry.status == "ok" else status.word, status.style)
        lines = [Content.styled(item.heading, f"bold {style}")] if item.heading else []
        lines.append(justify(what, end, width))
        room = max(width - _LABEL_COLUMNS - 1, _LEAST_COLUMNS)
        for label, fact in _facts(item, room):
            for index, part in enumerate(wrap(fact, room, 2) if fact else ()):
                gutter = f"{'' if index else label:>{_LABEL_COLUMNS}} "
                lines.append(Content.styled(gutter, FAINT) + part)
        return [*lines, Content()]


def _facts(item: AwayItem, width: int) -> list[tuple[str, Content]]:
    """Return what came of a row, by whom it is and why, each after its label."""
    entry = item.entry
    who = Content.styled(one_line(entry.actor), NAME)
    if entry.session:
        who += Content.styled(f" in {row_text.place_of(entry, width // 2)}", MUTED)
    if item.section == "failures":
        problem = Content(one_line(entry.detail)).truncate(width, ellipsis=True)
        return [("problem", problem), ("by", who)]
    reason, goal = claim("says", entry.reason), claim("goal", entry.goal)
    why = both if (both := joined(reason, goal)).cell_length <= width else reason or goal
    if item.section == "missed":
        missed = (each.summary for each in entry.requests[-1:])
        asked = joined(*(Content(one_line(summary)) for summary in missed))
        unsent = row_text.values_of(each for each in entry.changes if each.status != "sent")
        return [("asked", asked), ("not sent", unsent), ("by", who), ("why", why)]
    sent, result = row_text.values_of(row_text.sent_changes(entry)), row_text.page_said(entry)
    if result:  # it says more than a second line of values would
        sent = sent.truncate(width, ellipsis=True)
    allowed = row_text.allowed_by(entry)
    if (both := joined(who, allowed)).cell_length <= width:
        who, allowed = both, Content()
    return [("result", result), ("sent", sent), ("why", why), ("by", who), ("", allowed)]


class AwayScreen(Screen[None]):
    """Shows a summary until the operator closes it. It has no key that decides a request."""

    help_topic = "Coming back"
    AUTO_FOCUS = "AwayList"
    BINDINGS = [
        command("escape", "close", "Seen", id="screen.back", show=True),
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
        since = "So far" if summary.since is None else f"Since {when(summary.since)[:-3]}"
        counts = (
            Content.styled(_count(summary, section), style)
            for section, (_, _, style) in _SECTIONS.items()
            if summary.counts.get(section)
        )
        rows = f"of {format_count(summary.counts.get('rows', 0), 'row')} in the timeline"
        set_border_title(self._list, joined(Content(since), *counts), Content(rows))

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
