"""Holds the part of the timeline that is near the cursor, and fetches more of it."""

from collections.abc import Iterable
from dataclasses import dataclass

from pilothouse.protocol.orders import SearchJournal
from pilothouse.protocol.timeline import Entry
from pilothouse_tui.shell.hub_client import HubClient

PAGE = 100
_MOST_PAGES = 5


@dataclass(frozen=True)
class RowScope:
    """Says which rows the timeline screen shows."""

    session: str | None = None  # None: all
    changes_only: bool = False
    words: str = ""

    def includes(self, entry: Entry) -> bool:
        """Whether the hub would find this row."""
        if self.session not in (None, entry.session) or (self.changes_only and not entry.changes):
            return False
        text = entry.text.casefold() if self.words else ""
        return all(word in text for word in self.words.casefold().split())


class RowWindow:
    """Consecutive rows of one scope. Its fetches raise `OrderRefused`, and must not overlap."""

    def __init__(self, hub: HubClient, scope: RowScope) -> None:
        self._hub = hub
        self.scope = scope
        self.rows: list[Entry] = []  # by position
        self.has_older = self.has_newer = False

    async def load_first(self) -> None:
        await self._add_newer(0)

    async def load_last(self) -> None:
        await self._add_older(None)

    async def load_around(self, position: int) -> None:
        self.has_newer = True
        await self._add_older(position)
        await self._add_newer(position - 1)

    async def extend(self, *, older: bool) -> None:
        """Add a page at one end. Rows at the other end go if there are too many."""
        most = PAGE * _MOST_PAGES
        if older:
            await self._add_older(self.rows[0].position)
            self.has_newer |= len(self.rows) > most
            del self.rows[most:]
        else:
            await self._add_newer(self.rows[-1].position)
            self._drop_oldest()

    def apply(self, changed: Iterable[Entry]) -> None:
        """Take in new and changed rows, as far as they lie within the window."""
        rows = {row.id: row for row in self.rows}
        for entry in changed:
            if self._spans(entry.position) and (entry.id in rows or self.scope.includes(entry)):
                rows[entry.id] = entry
            else:
                rows.pop(entry.id, None)  # it may have moved to the end
        self.rows = sorted(rows.values(), key=lambda row: row.position)

    def make_room(self, following: bool) -> None:
        """Drop rows that `apply` has added beyond the limit, at the end where the cursor is not."""
        if following:
            self._drop_oldest()
        elif len(self.rows) > (most := PAGE * (_MOST_PAGES + 1)):
            self.has_newer = True
            del self.rows[most:]

    def _drop_oldest(self) -> None:
        most = PAGE * _MOST_PAGES
        self.has_older |= len(self.rows) > most
        del self.rows[:-most]

    def _spans(self, position: int) -> bool:
        if not self.rows:
            return not (self.has_older or self.has_newer)
        is_older, is_newer = position < self.rows[0].position, position > self.rows[-1].position
        return not ((is_older and self.has_older) or (is_newer and self.has_newer))

    async def _add_older(self, before: int | None) -> None:
        found = await self._search(before=before)
        self.has_older = len(found) == PAGE
        self._add(found)

    async def _add_newer(self, after: int) -> None:
        found = await self._search(after=after)
        self.has_newer = len(found) == PAGE
        self._add(found)

    def _add(self, found: list[Entry]) -> None:
        rows = {row.id: row for row in (*self.rows, *found)}
        self.rows = sorted(rows.values(), key=lambda row: row.position)
        # A row may have changed while the reply was on its way.
        self.apply(self._hub.feed.values())

    async def _search(self, before: int | None = None, after: int | None = None) -> list[Entry]:
        scope = self.scope
        order = SearchJournal(
            words=scope.words,
            session=scope.session,
            changes_only=scope.changes_only,
            before=before,
            after=after,
            limit=PAGE,
        )
        return (await self._hub.send(order)).entries
