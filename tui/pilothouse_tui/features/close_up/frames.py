"""Gets a tab's frames at full resolution, for as long as a screen is active."""

import asyncio
from collections.abc import Callable
from typing import Any

from textual.screen import Screen

from pilothouse.protocol.events import Frame
from pilothouse.protocol.orders import NextFrame, Watch
from pilothouse_tui.features.close_up.pictures import PagePictures
from pilothouse_tui.liveview.pane import placeholder_text, shown_tab
from pilothouse_tui.shell.hub_client import HubClient

_FULL_SIZE = (4096, 4096)


class FullSizeFrames:
    """Passes on each frame's pictures, or else None and the reason why there are none."""

    def __init__(self, hub: HubClient, session: str, tab: str | None) -> None:
        self._hub, self._session, self._tab = hub, session, tab
        self._watch: Watch | None = None
        self._latest: Frame | None = None

    def start(self, screen: Screen[Any], show: Callable[[PagePictures | None, str], None]) -> None:
        """Begin to watch, once the screen is mounted."""
        self._screen, self._show = screen, show
        self._hub.frame_received.subscribe(screen, self._receive)
        self._hub.changed.subscribe(screen, self._update)
        screen.app.screen_change_signal.subscribe(screen, self._update)
        self._update(None)

    def stop(self) -> None:
        self._watch = None
        self._hub.unwatch(self)

    def _update(self, _: object) -> None:
        session = self._hub.session(self._session)
        tab, watch = shown_tab(session, self._tab), None
        if tab and self._screen.is_active:
            watch = Watch(session=self._session, tab=tab.id, pixels=_FULL_SIZE)
        if watch is None:
            self.stop()
        elif watch != self._watch:
            self._hub.watch(self, watch)
        else:
            return
        self._watch, self._latest = watch, None
        self._show(None, self._hub.problem or placeholder_text(session, tab))

    def _receive(self, frame: Frame) -> None:
        if self._watch and (frame.session, frame.tab) == (self._watch.session, self._watch.tab):
            self._latest = frame
            self._screen.run_worker(self._read(frame))

    async def _read(self, frame: Frame) -> None:
        view = frame.view
        # One with text was on its way to the view before this one, and is too coarse.
        if view.picture and view.width and view.height and not view.layer.passages:
            page = await asyncio.to_thread(PagePictures, view)  # keys do not wait for this
            if frame is self._latest:
                self._show(page, "")
        if frame is self._latest and self._watch and self._hub.connected:
            self._screen.call_after_refresh(self._hub.post, NextFrame())
