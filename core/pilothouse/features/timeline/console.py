"""Handles the consoles' orders about the timeline."""

from collections.abc import Callable
from typing import Any

import anyio.to_thread

from pilothouse.features.timeline.away import Away
from pilothouse.pipeline.console_context import ConsoleContext
from pilothouse.protocol import orders
from pilothouse.storage.journal_file import read_journal
from pilothouse.storage.journal_reader import JournalQuery, JournalReader

_LISTED_SESSIONS = 500


async def search(console: ConsoleContext, order: orders.SearchJournal) -> dict[str, Any]:
    query = JournalQuery(
        words=order.words,
        exact_session=order.session,
        only="changes" if order.changes_only else None,
    )
    found = await console.core.journal.search(query, order.limit, order.before, order.after)
    return {"entries": found}


async def list_sessions(console: ConsoleContext, _: orders.ListPastSessions) -> dict[str, Any]:
    return {
        "past_sessions": await _in_thread(console, lambda rows: rows.sessions(_LISTED_SESSIONS))
    }


async def get_picture(console: ConsoleContext, order: orders.GetPicture) -> dict[str, Any]:
    return {"picture": await anyio.to_thread.run_sync(console.core.pictures.get, order.picture)}


async def delete_pictures(console: ConsoleContext, order: orders.DeletePictures) -> dict[str, Any]:
    count = await anyio.to_thread.run_sync(console.core.pictures.delete, order.session)
    console.record("", order.session, f"Deleted the session's pictures ({count})")
    return {"count": count}


async def summarize_away(console: ConsoleContext, _: orders.SummarizeAway) -> dict[str, Any]:
    return {"away": await _in_thread(console, console.core.service(Away).summarize)}


async def mark_seen(console: ConsoleContext, order: orders.MarkSeen) -> None:
    console.core.service(Away).mark_seen(order.revision)


async def _in_thread(console: ConsoleContext, query: Callable[[JournalReader], object]) -> object:
    """Runs a query that may read every row, so that no agent waits for it."""

    def run() -> object:
        with read_journal(console.core.home) as journal:
            return query(journal)

    return await anyio.to_thread.run_sync(run)
