"""Rows of the journal: the live feed and the history."""

from collections.abc import Collection

from textual.cache import LRUCache
from textual.content import Content
from textual.geometry import clamp

from pilothouse.protocol.state import Entry
from pilothouse_tui.shell.status_text import (
    FAINT,
    MUTED,
    clock,
    moment,
    name_column,
    one_line,
    outcome_mark,
    spread,
)
from pilothouse_tui.widgets.row_list import RowList

_ROOMY = 100
_STYLES = {"call": "", "task": "bold"}


class EntryList(RowList[Entry]):
    def __init__(self, empty: str = "") -> None:
        super().__init__(empty)
        self._drawn: LRUCache[tuple[Entry, int], Content] = LRUCache(200)

    def identify(self, item: Entry) -> int:
        return item.id

    def text_of(self, item: Entry) -> str:
        """The same as the history searches."""
        e = item
        return " ".join([e.kind, e.agent, e.session, e.summary, e.outcome, e.detail, e.by or ""])

    def when(self, entry: Entry) -> str:
        return moment(entry.at)[5:]

    def draw(self, item: Entry, width: int) -> list[Content]:
        if (row := self._drawn.get((item, width))) is None:
            self._drawn[item, width] = row = self._row(item, width)
        return [row]

    def _row(self, item: Entry, width: int) -> Content:
        mark = outcome_mark(item.outcome)
        agent, columns = item.agent or item.by or "", clamp(width // 9, 12, 20)
        if width >= _ROOMY:
            who = name_column(agent, columns, "$text-secondary")
            who += " " + name_column(item.session, clamp(width // 7, 18, 28), MUTED)
        else:  # many agents may have one name
            who = name_column(item.session or agent, columns, "$text-secondary")
        left = Content.assemble(
            (f"{self.when(item)} ", FAINT),
            who,
            ("   ↳ " if item.parent else " ", FAINT),
            (f"{mark.glyph} ", mark.style),
            (one_line(item.summary), _STYLES.get(item.kind, f"italic {MUTED}")),
        )
        if item.kind in _STYLES and item.ended_at and item.outcome != "ok" and item.detail:
            left += Content.styled(f"  {one_line(item.detail)}", FAINT)
        outcome = Content.styled(mark.word, FAINT if item.outcome == "ok" else mark.style)
        return spread(left, outcome, width)


class ActivityFeed(EntryList):
    BORDER_TITLE = "Activity"
    FOLLOWS_TAIL = True

    def when(self, entry: Entry) -> str:
        return clock(entry.at)

    def show_feed(self, entries: Collection[Entry]) -> None:
        """Oldest first, but with the requests and calls of a script or a task right under it."""
        calls = {entry.id for entry in entries if entry.kind == "call"}
        scripts = {entry.session: entry.parent for entry in entries if entry.parent in calls}
        # A task runs for long, so it moves down to its latest row, where it stays in sight.
        latest = {e.parent: e.id for e in entries if e.parent and e.parent not in calls}

        def place(entry: Entry) -> tuple[int, int]:
            head = entry.parent or scripts.get(entry.session) or entry.id
            return latest.get(head, head), entry.id

        self.show(sorted(entries, key=place))
