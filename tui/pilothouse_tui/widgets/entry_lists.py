"""Rows of the journal: the live feed and the history."""

from collections.abc import Collection

from textual.content import Content

from pilothouse.wire.state import Entry
from pilothouse_tui.widgets.row_list import RowList
from pilothouse_tui.wording import (
    FAINT,
    MUTED,
    clock,
    column,
    moment,
    one_line,
    outcome_mark,
    spread,
)

_ROOMY = 100


class EntryList(RowList[Entry]):
    def identify(self, item: Entry) -> int:
        return item.id

    def when(self, entry: Entry) -> str:
        return moment(entry.at)[5:]

    def draw(self, item: Entry, width: int) -> list[Content]:
        mark = outcome_mark(item.outcome)
        who = column(item.agent or item.by or "", 12, "$text-secondary")
        if width >= _ROOMY:
            who += " " + column(item.session, 16, MUTED)
        left = Content.assemble(
            (f"{self.when(item)} ", FAINT),
            who,
            ("   ↳ " if item.parent else " ", FAINT),
            (f"{mark.glyph} ", mark.style),
            (one_line(item.summary), "" if item.kind == "call" else f"italic {MUTED}"),
        )
        if item.kind == "call" and item.ended_at and item.outcome != "ok" and item.detail:
            left += Content.styled(f"  {one_line(item.detail)}", FAINT)
        outcome = Content.styled(mark.word, FAINT if item.outcome == "ok" else mark.style)
        return [spread(left, outcome, width)]


class ActivityFeed(EntryList):
    BORDER_TITLE = "Activity"
    FOLLOWS_TAIL = True

    def when(self, entry: Entry) -> str:
        return clock(entry.at)

    def show_feed(self, entries: Collection[Entry]) -> None:
        """Oldest first, but with a script's requests and calls right under it."""
        scripts = {entry.session: entry.parent for entry in entries if entry.parent}
        self.show(sorted(entries, key=lambda each: (scripts.get(each.session, each.id), each.id)))
