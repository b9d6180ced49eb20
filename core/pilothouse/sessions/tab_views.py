"""Provides the frames and descriptions of tabs that consoles and live links show."""

from collections.abc import Awaitable, Callable, Hashable, Set
from dataclasses import dataclass
from typing import TypeVar

import anyio

from pilothouse.base.concurrency import ChangeSignal
from pilothouse.base.text import shorten
from pilothouse.browser.live.image_stream import ImageStream
from pilothouse.browser.live.view_stream import PixelStream, TextStream
from pilothouse.browser.tab import Tab
from pilothouse.protocol import state
from pilothouse.sessions.session import Session

Subject = TypeVar("Subject", bound=Hashable)


@dataclass(frozen=True)
class TabView:
    """Streams one tab's frames: as text or pixels for consoles, and as plain images for links."""

    text: TextStream
    pixels: PixelStream
    images: ImageStream

    def refresh_text(self) -> None:
        """Reads the page again at once, since input can change its layer and not one pixel."""
        self.text.refresh_layer()
        self.pixels.refresh_layer()


class TabViews:
    """Keeps one `TabView` for each tab, which all of the tab's viewers share."""

    def __init__(self, changes: ChangeSignal) -> None:
        self._changes = changes
        self._views: dict[Tab, TabView] = {}

    def of(self, tab: Tab) -> TabView:
        if tab not in self._views:
            self._views = {t: view for t, view in self._views.items() if not t.page.is_closed()}
            page = tab.page
            self._views[tab] = TabView(TextStream(page), PixelStream(page), ImageStream(page))
        return self._views[tab]

    async def follow(
        self, subjects: Callable[[], Set[Subject]], stream: Callable[[Subject], Awaitable[None]]
    ) -> None:
        """Runs `stream` for each of a viewer's `subjects`, for as long as it is among them.

        `subjects` is asked again at each change in the hub, so a stream ends as soon as its viewer
        may no longer see the tab.
        """
        running: dict[Subject, anyio.CancelScope] = {}

        async def run(subject: Subject, scope: anyio.CancelScope) -> None:
            with scope:
                await stream(subject)

        async with anyio.create_task_group() as group:
            while await self._changes.wait_until(lambda: subjects() != running.keys()):
                wanted = subjects()
                for ended in running.keys() - wanted:
                    running.pop(ended).cancel()
                for subject in wanted - running.keys():
                    running[subject] = anyio.CancelScope()
                    group.start_soon(run, subject, running[subject])


def tab_info(session: Session, tab: Tab) -> state.TabInfo:
    """Describes a tab for a person, with the session's private values masked."""
    dialog = None
    if tab.dialog:
        dialog = state.DialogInfo(
            kind=tab.dialog.type,
            message=masked_excerpt(session, tab.dialog.message),
            default_text=masked_excerpt(session, tab.dialog.default_value),
        )
    return state.TabInfo(
        id=tab.id,
        title=masked_excerpt(session, tab.title),
        url=masked_excerpt(session, tab.page.url),
        active=tab is session.tab,
        label=tab.label,
        dialog=dialog,
    )


def masked_excerpt(session: Session, text: str, limit: int = 2000) -> str:
    """Masks a page's text, and cuts it to `limit` characters."""
    # Cut wide first, so that a huge title costs little and the last cut splits no secret.
    return shorten(session.redactor.text(text[: limit * 5]), limit)
