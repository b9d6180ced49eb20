"""Keeps the pages that a person visited out of the history that an agent can go back through."""

from contextlib import suppress
from typing import Any

from playwright.async_api import CDPSession, Error


class History:
    """Tracks one tab's history across take-overs.

    Chromium can only empty a history, so the agent's own pages are then kept here by URL.
    """

    def __init__(self) -> None:
        self._before: list[str] = []
        self._after: list[str] = []
        self._agent_entries: list[dict[str, Any]] = []  # the entries up to the start of a take-over
        self._newest = 0  # the last entry that the agent made
        self._hidden: set[int] = set()

    async def begin_take_over(self, cdp: CDPSession) -> None:
        """Notes which entries are the agent's."""
        entries, index = await _entries(cdp)
        self._agent_entries, self._newest = (
            entries[: index + 1],
            max(each["id"] for each in entries),
        )

    async def end_take_over(self, cdp: CDPSession) -> None:
        """Drops the person's pages, so that not even a page's own Back button leads to them."""
        entries, index = await _entries(cdp)
        current = entries[index]
        self._hidden |= {e["id"] for e in entries if e["id"] > self._newest and e is not current}
        if any(each["id"] in self._hidden for each in entries):
            self._before += [
                each["url"] for each in self._agent_entries if each["id"] != current["id"]
            ]
            self._after = []
            await _reset(cdp)
        self._agent_entries, self._newest = [], 0

    async def neighbour(self, cdp: CDPSession, offset: int) -> int | str | None:
        """Finds the page before or after: the id of Chromium's entry, or a URL kept here."""
        entries, index = await _entries(cdp)
        if len(entries) > 1 and not self._hidden.issuperset(e["id"] for e in entries[1:]):
            self._after = []  # the agent has gone on from there
        if 0 <= index + offset < len(entries) and entries[index + offset]["id"] not in self._hidden:
            return int(entries[index + offset]["id"])
        kept = self._before if offset < 0 else self._after
        return kept[-1] if kept else None

    async def note_move(self, cdp: CDPSession, offset: int, left: str) -> None:
        """Records that the tab has gone from the URL `left` to a neighbour that was kept here."""
        source, other = (self._before, self._after) if offset < 0 else (self._after, self._before)
        source.pop()
        other.append(left)
        await _reset(cdp)


async def _entries(cdp: CDPSession) -> tuple[list[dict[str, Any]], int]:
    history = await cdp.send("Page.getNavigationHistory")
    return history["entries"], history["currentIndex"]


async def _reset(cdp: CDPSession) -> None:
    with suppress(Error):  # it is refused while a move through the history is under way
        await cdp.send("Page.resetNavigationHistory")
