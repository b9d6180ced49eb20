"""Draws journal rows, for the activity feed and the history."""

from collections.abc import Collection

from textual.cache import LRUCache
from textual.content import Content
from textual.geometry import clamp

from pilothouse.protocol.timeline import Entry
from pilothouse_tui.shell.status_text import (
    FAINT,
    MUTED,
    format_datetime,
    format_time,
    justify,
    name_column,
    one_line,
    outcome_status,
)
from pilothouse_tui.widgets.detail import DetailScreen, describe
from pilothouse_tui.widgets.row_list import RowList

_WIDE_COLUMNS = 100
_STYLES = {"call": "", "task": "bold"}


class EntryList(RowList[Entry]):
    """Draws one line for each journal row."""

    def __init__(self, empty: str = "") -> None:
        super().__init__(empty)
        self._drawn: LRUCache[tuple[str, int], Content] = LRUCache(200)

    def identify(self, item: Entry) -> int:
        return item.id

    def text_of(self, item: Entry) -> str:
        """Return the same columns that the hub searches for the history."""
        e = item
        return " ".join([e.kind, e.agent, e.session, e.summary, e.outcome, e.detail, e.by or ""])

    def when(self, entry: Entry) -> str:
        """Format the time of a row."""
        return format_datetime(entry.at)[5:]

    def draw(self, item: Entry, width: int) -> list[Content]:
        key = item.model_dump_json(), width
        if (row := self._drawn.get(key)) is None:
            self._drawn[key] = row = self._row(item, width)
        return [row]

    def _row(self, item: Entry, width: int) -> Content:
        status = outcome_status(item.outcome)
        agent, columns = item.agent or item.by or "", clamp(width // 9, 12, 20)
        if width >= _WIDE_COLUMNS:
            who = name_column(agent, columns, "$text-secondary")
            who += " " + name_column(item.session, clamp(width // 7, 18, 28), MUTED)
        else:  # many agents may have one name
            who = name_column(item.session or agent, columns, "$text-secondary")
        left = Content.assemble(
            (f"{self.when(item)} ", FAINT),
            who,
            ("   ↳ " if item.parent else " ", FAINT),
            (f"{status.glyph} ", status.style),
            (one_line(item.summary), _STYLES.get(item.kind, f"italic {MUTED}")),
        )
        if item.kind in _STYLES and item.ended_at and item.outcome != "ok" and item.detail:
            left += Content.styled(f"  {one_line(item.detail)}", FAINT)
        outcome = Content.styled(status.word, FAINT if item.outcome == "ok" else status.style)
        return justify(left, outcome, width)


class ActivityFeed(EntryList):
    """Shows the latest journal rows on the main screen, and follows new ones."""

    BORDER_TITLE = "Activity"
    FOLLOWS_TAIL = True

    def when(self, entry: Entry) -> str:
        return format_time(entry.at)

    def show_feed(self, entries: Collection[Entry]) -> None:
        """Show rows oldest first, with a script's or task's requests and calls right under it."""
        calls = {entry.id for entry in entries if entry.kind == "call"}
        scripts = {entry.session: entry.parent for entry in entries if entry.parent in calls}
        # A task runs for long, so it moves down to its latest row, where it stays visible.
        latest = {e.parent: e.id for e in entries if e.parent and e.parent not in calls}

        def place(entry: Entry) -> tuple[int, int]:
            head = entry.parent or scripts.get(entry.session) or entry.id
            return latest.get(head, head), entry.id

        self.show(sorted(entries, key=place))


class BriefFeed(ActivityFeed, can_focus=False):
    """The feed in few columns: each row's session, outcome glyph and summary."""

    def _row(self, item: Entry, width: int) -> Content:
        status = outcome_status(item.outcome)
        who = name_column(
            item.session or item.agent or item.by or "", width // 4, "$text-secondary"
        )
        row = Content.assemble(who, (f" {status.glyph} ", status.style), one_line(item.summary))
        return row.truncate(width, ellipsis=True)


def describe_entry(entry: Entry) -> DetailScreen:
    """Make the dialog that shows a journal row in full."""
    status = outcome_status(entry.outcome)
    return describe(
        f"{entry.kind.capitalize()} {entry.id}",
        when=format_datetime(entry.at),
        took=None if entry.ended_at is None else f"{entry.ended_at - entry.at:.2f} s",
        agent=entry.agent,
        session=entry.session,
        under=f"entry {entry.parent}" if entry.parent else None,
        outcome=f"{status.glyph} {status.word}",
        by=entry.by,
        what=entry.summary,
        detail=entry.detail,
    )
