"""Decides whether what a tab has lately shown may go into a video.

A screenshot hides private values in the page for a moment. A video cannot do that without
changing the page under the agent's hands, so it leaves out the frames that show one.
"""

import json
from collections.abc import Callable
from contextlib import suppress
from enum import Enum, auto

import anyio
import anyio.to_thread
from playwright.async_api import Error, Frame, JSHandle

from pilothouse.base.concurrency import spawn
from pilothouse.base.origins import origin_of
from pilothouse.browser.handles import Handles
from pilothouse.browser.scripts import script
from pilothouse.browser.tab import Tab
from pilothouse.sessions.session import Session

_PATIENCE = 3.0
_HAS_PAINTED = script("features/recording/js/has-painted.js")
_WATCH = script("features/recording/js/visible-text-watch.js")

MayShow = Callable[[str, bool], bool]  # an origin, and whether it is only embedded in the page


class PrivacyVerdict(Enum):
    CLEAR = auto()
    UNSURE = auto()  # some document was not watched all the while
    BARRED = auto()


class PrivacyCheck:
    def __init__(self, session: Session, tab: Tab, may_show: MayShow) -> None:
        self._session = session
        self._tab = tab
        self._may_show = may_show
        self._visited: set[tuple[str, bool]] = set()
        self._watches: dict[Frame, JSHandle] = {}
        self._cleared: dict[Frame, object] = {}
        self._gone: set[Frame] = set()
        tab.page.on("framenavigated", self._note)
        tab.page.on("framedetached", self._note_gone)

    def close(self) -> None:
        self._tab.page.remove_listener("framenavigated", self._note)
        self._tab.page.remove_listener("framedetached", self._note_gone)
        for watch in self._watches.values():
            spawn(_stop(watch))

    async def has_painted(self) -> bool:
        with anyio.move_on_after(_PATIENCE), suppress(Error):
            return bool(await self._tab.page.evaluate(_HAS_PAINTED))
        return False

    def glance(self) -> PrivacyVerdict:
        """As much as can be said of the time since the last verdict without asking the page."""
        for frame in self._tab.page.frames:
            self._note(frame)
        visited, self._visited = {*self._visited, (self._tab.origin, False)}, set()
        if not all(self._may_show(*each) for each in visited):
            return PrivacyVerdict.BARRED
        return PrivacyVerdict.UNSURE if self._session.private else PrivacyVerdict.CLEAR

    async def inspect(self) -> PrivacyVerdict:
        """On the time since the last verdict."""
        if (verdict := self.glance()) is not PrivacyVerdict.UNSURE:
            return verdict
        # A frame that has not loaded yet never answers.
        frames = {*self._gone, *(frame for frame in self._tab.page.frames if frame.url)}
        self._gone.clear()
        verdicts = {await self._inspect(frame) for frame in frames}
        return max(verdicts, key=lambda each: each.value, default=PrivacyVerdict.CLEAR)

    def _note(self, frame: Frame) -> None:
        self._visited.add((origin_of(frame.url), frame.parent_frame is not None))

    def _note_gone(self, frame: Frame) -> None:
        if frame.url and self._session.private:
            self._gone.add(frame)  # what it last showed can no longer be read

    async def _inspect(self, frame: Frame) -> PrivacyVerdict:
        watched = frame in self._watches
        with anyio.move_on_after(_PATIENCE):
            try:
                if not watched:
                    self._watches[frame] = await frame.evaluate_handle(_WATCH)
                shown = await self._watches[frame].evaluate("watch => watch.collect()")
                question = (shown, list(self._session.private))
                if self._cleared.get(frame) != question:
                    if await anyio.to_thread.run_sync(self._is_private, shown):
                        return PrivacyVerdict.BARRED
                    self._cleared[frame] = question
                return PrivacyVerdict.CLEAR if watched else PrivacyVerdict.UNSURE
            except (Error, ValueError, TypeError, KeyError):
                # The document has gone, or its scripts have broken ours.
                if watch := self._watches.pop(frame, None):
                    spawn(_stop(watch))
                self._cleared.pop(frame, None)
        return PrivacyVerdict.UNSURE

    def _is_private(self, shown: str) -> bool:
        texts, fields, runs = json.loads(shown)
        if any(map(self._session.private.is_spelled_by, runs)):
            return True
        texts += [each["value"] for each in fields]
        masked = self._session.redactor.data(texts, from_page=True)
        return masked != texts or any(map(self._session.private.in_pictured_field, fields))


async def _stop(watch: JSHandle) -> None:
    with Handles() as handles, suppress(Error):
        await handles.hold(watch).evaluate("watch => watch.stop()")
