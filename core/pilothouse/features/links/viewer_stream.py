"""Sends one link viewer what they may see, which is nothing while someone else has the helm."""

import time
from collections.abc import Awaitable, Callable

import anyio
import anyio.lowlevel

from pilothouse.base.concurrency import ChangeSignal
from pilothouse.base.effects import Effect, Permission
from pilothouse.base.failures import Failure
from pilothouse.base.origins import origin_of
from pilothouse.browser.live.input import describe_focus
from pilothouse.browser.live.secret_check import shows_private
from pilothouse.browser.tab import Tab
from pilothouse.features.links import messages
from pilothouse.features.links.admission import LinkAdmission
from pilothouse.features.links.registry import Link
from pilothouse.pipeline.core import Core
from pilothouse.protocol.live_view import Focus
from pilothouse.protocol.state import Model, TabInfo
from pilothouse.sessions.requests import OperatorRequest
from pilothouse.sessions.session import Authorization, Viewer
from pilothouse.sessions.tab_views import tab_info

_BURST_SECONDS = 0.03
_SECRET_CHECK_SECONDS = 0.3
_FOCUS_SECONDS = 1.0


def _place_of(tab: Tab | None) -> tuple[Tab, int, str] | None:
    """Identifies the page in a tab. Its address may change before its document is counted."""
    return (tab, tab.document, tab.page.url) if tab else None


class ViewerStream:
    """Streams the session's state and the active tab's frames to one viewer.

    `holder` is the id under which the viewer would hold the helm, or None for a view-only link.
    """

    def __init__(
        self,
        core: Core,
        link: Link,
        holder: str | None,
        admission: LinkAdmission,
        send: Callable[[Model], Awaitable[None]],
    ) -> None:
        self._core = core
        self._session = link.session
        self._from_phone_page = link.from_phone_page
        self._invited = bool(link.owner)
        self._holder = holder
        self._admission = admission
        self._send = send
        self._visible = True
        self._awaiting_ack = False
        self._withheld = False
        self._focus: Focus | None = None
        self._focus_place: object = None  # where it was read, as `_place_of` says
        self._sent: messages.ViewerState | None = None
        self._acknowledged = ChangeSignal()
        self._focus_stale = ChangeSignal()

    @property
    def at_helm(self) -> bool:
        return self._session.helm_taken and self._session.helm == self._holder

    @property
    def excluded(self) -> bool:
        """Says whether someone else has the helm, so that this viewer may see nothing."""
        return not self._session.visible_to(self._holder or Viewer.OBSERVER)

    @property
    def handoffs(self) -> list[OperatorRequest]:
        waiting = self._core.requests.of_session(self._session.name)
        return [request for request in waiting if request.info.kind == "handoff"]

    def set_visible(self, visible: bool) -> None:
        self._visible = visible
        self._core.changes.notify()

    def acknowledge_frame(self) -> None:
        self._awaiting_ack = False
        self._acknowledged.notify()

    def recheck_focus(self) -> None:
        """Reads the focus again, because the viewer has done something that may have moved it."""
        self._focus_stale.notify()

    async def run(self) -> None:
        await self.send_state()
        for feature in self._core.features:
            if expires_at := feature.describe_session(self._session).get("expires_at"):
                await self._send(messages.ViewerTimeLimit(seconds_left=expires_at - time.time()))
        async with anyio.create_task_group() as group:
            group.start_soon(self._send_updates)
            await self._core.tab_views.follow(lambda: {self._subject()}, self._stream)

    async def send_state(self) -> None:
        """Sends the viewer's state, if it has changed since it was last sent."""
        session = self._session
        tabs = session.browser.tabs if session.browser and not self.excluded else []
        knows_focus = self.at_helm and self._focus_place == _place_of(session.tab)
        state = messages.ViewerState(
            session=session.name,
            agent=session.agent,
            view_only=self._holder is None,
            helm="you" if self.at_helm else "other" if self.excluded else "agent",
            helm_offered=bool(
                self._invited and self._holder and session.take_over and session.take_over.offered
            ),
            helm_lapsed=self._core.helm.lapsed.get(session, "") == self._holder,
            from_phone_page=self._from_phone_page,
            admission_code=self._admission.code if self._admission.pending else None,
            withheld=(self._withheld or self._denied(session.tab)) and not session.helm_taken,
            handoffs=[request.info.body for request in self.handoffs],
            tabs=[self._describe(tab) for tab in tabs],
            focus=self._focus if knows_focus else None,
            take_over=session.take_over.info if self.at_helm and session.take_over else None,
        )
        if state != self._sent:
            self._sent = state
            await self._send(state)

    async def _send_updates(self) -> None:
        """Sends the state at each change, and tells the helm's holder of blocked navigations."""
        changes, browser = self._core.changes, self._session.browser
        reported = browser.blocked_navigations if browser else []
        while browser:
            seen = changes.revision
            await self.send_state()
            blocked_navigations, earlier, reported = (
                browser.blocked_navigations,
                reported,
                browser.blocked_navigations,
            )
            if blocked_navigations and blocked_navigations is not earlier and self.at_helm:
                why = blocked_navigations[-1].reason
                if isinstance(why, Failure):
                    await self._send(messages.ViewerNotice(text=why.message))
            await anyio.sleep(_BURST_SECONDS)
            await changes.wait_past(seen)

    def _subject(self) -> tuple[Tab | None, bool]:
        """Returns the tab to stream, if any, and whether the viewer has the helm."""
        tab = self._session.tab
        allowed = self._visible and not self.excluded and not self._denied(tab)
        return tab if allowed else None, self.at_helm

    def _denied(self, tab: Tab | None) -> bool:
        """Says whether a rule keeps the session's agent from observing some part of the tab."""
        if tab is None:
            return False
        return self._any_denied(tab.origin, *(origin_of(frame.url) for frame in tab.page.frames))

    def _any_denied(self, *origins: str) -> bool:
        needs, session = {Permission(Effect.OBSERVE, origin) for origin in origins}, self._session
        try:
            self._core.permissions.needing_approval(needs, session, Authorization(session.agent))
        except Failure:
            return not self.at_helm
        return False

    def _describe(self, tab: Tab) -> TabInfo:
        info = tab_info(self._session, tab)
        if self._denied(tab):
            return info.model_copy(update={"title": "Hidden", "url": "", "dialog": None})
        if self._any_denied(tab.title_origin):
            return info.model_copy(update={"title": ""})
        return info

    async def _stream(self, subject: tuple[Tab | None, bool]) -> None:
        tab, at_helm = subject
        # The last tab's tasks may have been cancelled in the middle of a send.
        self._withheld, self._focus, self._awaiting_ack, self._sent = False, None, False, None
        await self.send_state()
        if tab:
            async with anyio.create_task_group() as group:
                group.start_soon(self._send_frames, tab)
                if at_helm:
                    group.start_soon(self._track_focus, tab)

    async def _send_frames(self, tab: Tab) -> None:
        """Sends each frame that is taken between two checks that find no private value."""
        while True:
            while not await self._may_show(tab):
                await anyio.sleep(_SECRET_CHECK_SECONDS)
            with self._core.tab_views.of(tab).images.watch() as frames:
                while True:
                    await self._acknowledged.wait_until(lambda: not self._awaiting_ack)
                    picture = await frames.next()
                    if not await self._may_show(tab) or self._subject()[0] is not tab:
                        self._core.changes.notify()  # an iframe's navigation signals no change
                        break
                    self._awaiting_ack = True
                    width, height = picture.page_size
                    await self._send(
                        messages.ViewerFrame(jpeg=picture.data, width=width, height=height)
                    )
            await anyio.sleep(_BURST_SECONDS)

    async def _may_show(self, tab: Tab) -> bool:
        """Says whether the viewer may see the tab, given the private values that it may show."""
        if self.at_helm or not self._session.private:
            return True
        exposed = None if tab.dialog else await shows_private(tab.page, self._session.private)
        # The check may outlast its stream, and must not speak for the tab that has followed.
        await anyio.lowlevel.checkpoint_if_cancelled()
        if exposed is not None:
            self._withheld = exposed
            await self.send_state()
        return exposed is False

    async def _track_focus(self, tab: Tab) -> None:
        while True:
            seen, place = self._focus_stale.revision, _place_of(tab)
            self._focus = None if tab.dialog else await describe_focus(tab.page)
            self._focus_place = place
            await self.send_state()
            with anyio.move_on_after(_FOCUS_SECONDS):  # a page moves the focus too
                await self._focus_stale.wait_past(seen)
