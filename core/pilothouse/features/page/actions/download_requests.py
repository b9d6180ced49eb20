"""Keeps a download in the reply of the action that asked for it.

The browser reports a download only once its server has answered, which may be after the action
has ended. The page knows as soon as it asks.
"""

import time
from contextlib import suppress
from dataclasses import replace

from playwright.async_api import Error

from pilothouse.base.concurrency import spawn
from pilothouse.browser import isolated_world
from pilothouse.browser.scripts import script
from pilothouse.browser.session_browser import SAVE_DOWNLOAD
from pilothouse.browser.tab import Tab
from pilothouse.features.page.actions.rest import seconds_left
from pilothouse.pipeline.step_context import StepContext
from pilothouse.sessions.session import Session

_NEXT_DOWNLOAD = script("features/page/js/next-download.js")
_BEGINNING_SECONDS = 3
_EARLIER = "Before this call: "


class DownloadRequests:
    """Notes when the tabs of one browser ask for a download."""

    def __init__(self) -> None:
        self._watched: set[tuple[str, int]] = set()  # tabs' ids, with their documents
        self._asked_at: dict[str, float] = {}

    def watch(self, tab: Tab) -> None:
        """Starts to listen in the tab's document, unless it does already. It does not wait."""
        if (document := (tab.id, tab.document)) not in self._watched:
            self._watched.add(document)
            spawn(self._listen(tab, document))

    async def await_beginning(self, ctx: StepContext) -> None:
        """Waits for a download that the step has asked for, or says that it is yet to begin."""
        tab, browser = ctx.session.tab, ctx.browser
        if not (tab and browser.reports_downloads and self._asked_at.pop(tab.id, 0) > ctx.began):
            return
        if not await ctx.core.changes.wait_until(
            lambda: browser.download_began_at > ctx.began, seconds_left(ctx, _BEGINNING_SECONDS)
        ):
            ctx.session.notify(
                "The page asked for a download, which is yet to begin.", SAVE_DOWNLOAD
            )

    async def _listen(self, tab: Tab, document: tuple[str, int]) -> None:
        with suppress(Error):  # which is how its document ends
            await isolated_world.evaluate(tab.page, _NEXT_DOWNLOAD)
            self._asked_at[tab.id] = time.monotonic()
        self._watched.discard(document)


def mark_earlier_downloads(session: Session) -> None:
    """Keeps a download that began between two calls from looking like the second one's."""
    session.notices = [
        replace(notice, text=_EARLIER + notice.text.removeprefix(_EARLIER))
        if SAVE_DOWNLOAD in notice.next_actions
        else notice
        for notice in session.notices
    ]
