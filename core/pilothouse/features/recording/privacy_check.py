"""Decides whether what a tab has lately shown may go into a video.

A screenshot hides private values in the page for a moment. A video cannot do that without changing
the page while the agent works in it, so it leaves out the frames that show one.
"""

import json
from collections.abc import Callable
from contextlib import suppress
from enum import Enum, auto

import anyio
import anyio.to_thread
from playwright.async_api import Error, Frame

from pilothouse.base.concurrency import spawn
from pilothouse.base.effects import Effect, Permission
from pilothouse.base.failures import Failure
from pilothouse.base.origins import origin_of
from pilothouse.browser import isolated_world
from pilothouse.browser.handles import Handles
from pilothouse.browser.isolated_world import IsolatedHandle
from pilothouse.browser.scripts import script
from pilothouse.browser.tab import Tab
from pilothouse.sessions.permissions import PermissionChecker
from pilothouse.sessions.session import Authorization, Session

_TIMEOUT_SECONDS = 3.0
_HAS_PAINTED = script("features/recording/js/has-painted.js")
_WATCH = script("features/recording/js/visible-text-watch.js")

MayShow = Callable[[str, bool], bool]  # an origin, and whether it is only embedded in the page


def origin_check(
    permissions: PermissionChecker, session: Session, authorization: Authorization
) -> MayShow:
    """Returns the test of whether an agent may observe an origin without asking."""

    def may_show(origin: str, embedded: bool) -> bool:
        permission = Permission(Effect.OBSERVE, origin)
        with suppress(Failure):
            if not permissions.needing_approval({permission}, session, authorization):
                return True
            # As for navigation, only a rule bars an iframe: nobody is asked about each advert.
            return embedded and permissions.once_per_origin(
                permission, session, authorization.agent
            )
        return False

    return may_show


class PrivacyVerdict(Enum):
    """Says whether pictures may be recorded. A later member outweighs an earlier one."""

    CLEAR = auto()
    UNSURE = auto()  # some document was not watched all the while
    BLOCKED = auto()


class PrivacyCheck:
    """Watches one tab for private values, and for origins that may not be recorded."""

    def __init__(
        self,
        session: Session,
        tab: Tab,
        may_show: MayShow,
        is_secret: Callable[[str], bool] | None = None,
    ) -> None:
        """`is_secret` tests a text for whatever else may not be shown."""
        self._is_secret = is_secret
        self._session = session
        self._tab = tab
        self._may_show = may_show
        self._visited: set[tuple[str, bool]] = set()
        self._watches: dict[Frame, IsolatedHandle] = {}
        self._cleared: dict[Frame, object] = {}
        self._gone: set[Frame] = set()
        tab.page.on("framenavigated", self._note)
        tab.page.on("framedetached", self._note_gone)

    @property
    def _has_secrets(self) -> bool:
        return bool(self._session.private or self._is_secret)

    def close(self) -> None:
        self._tab.page.remove_listener("framenavigated", self._note)
        self._tab.page.remove_listener("framedetached", self._note_gone)
        for watch in self._watches.values():
            spawn(_stop(watch))

    async def has_painted(self) -> bool:
        """Says whether the document has painted, so that pictures no longer show the one before."""
        with anyio.move_on_after(_TIMEOUT_SECONDS), suppress(Error):
            return bool(await isolated_world.evaluate(self._tab.page, _HAS_PAINTED))
        return False

    def check_origins(self) -> PrivacyVerdict:
        """Judges the time since the last verdict as far as that needs no call into the page."""
        for frame in self._tab.page.frames:
            self._note(frame)
        visited, self._visited = {*self._visited, (self._tab.origin, False)}, set()
        if not all(self._may_show(*each) for each in visited):
            return PrivacyVerdict.BLOCKED
        return PrivacyVerdict.UNSURE if self._has_secrets else PrivacyVerdict.CLEAR

    async def inspect(self, but: Frame | None = None) -> PrivacyVerdict:
        """Judges all that the tab has shown since the last verdict, but for one frame's text."""
        if (verdict := self.check_origins()) is not PrivacyVerdict.UNSURE:
            return verdict
        # A frame that has not loaded yet never answers.
        frames = {*self._gone, *(frame for frame in self._tab.page.frames if frame.url)}
        self._gone.clear()
        verdicts = {await self._inspect(frame) for frame in frames - {but}}
        return max(verdicts, key=lambda each: each.value, default=PrivacyVerdict.CLEAR)

    def _note(self, frame: Frame) -> None:
        self._visited.add((origin_of(frame.url), frame.parent_frame is not None))

    def _note_gone(self, frame: Frame) -> None:
        if frame.url and self._has_secrets:
            self._gone.add(frame)  # what it last showed can no longer be read

    async def _inspect(self, frame: Frame) -> PrivacyVerdict:
        watched = frame in self._watches
        with anyio.move_on_after(_TIMEOUT_SECONDS):
            try:
                if not watched:
                    self._watches[frame] = await isolated_world.evaluate_handle(frame, _WATCH)
                shown = await self._watches[frame].evaluate("watch => watch.collect()")
                checked = (shown, list(self._session.private))
                if self._cleared.get(frame) != checked:
                    if await anyio.to_thread.run_sync(self._is_private, shown):
                        return PrivacyVerdict.BLOCKED
                    self._cleared[frame] = checked
                return PrivacyVerdict.CLEAR if watched else PrivacyVerdict.UNSURE
            except Error:  # the document has gone
                if watch := self._watches.pop(frame, None):
                    spawn(_stop(watch))
                self._cleared.pop(frame, None)
        return PrivacyVerdict.UNSURE

    def _is_private(self, shown: str) -> bool:
        texts, fields, runs = json.loads(shown)
        if any(map(self._session.private.matches_alphanumerics, runs)):
            return True
        texts += [each["value"] for each in fields]
        if self._is_secret and self._is_secret("\n".join(texts)):
            return True
        masked = self._session.redactor.data(texts, from_page=True)
        return masked != texts or any(map(self._session.private.in_pictured_field, fields))


async def _stop(watch: IsolatedHandle) -> None:
    with Handles() as handles, suppress(Error):
        await handles.hold(watch).evaluate("watch => watch.stop()")
