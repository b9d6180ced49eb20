"""Sends one link viewer what they may see, which is nothing while someone else has the helm."""

from collections.abc import Awaitable, Callable

import anyio

from pilothouse.base.concurrency import ChangeSignal
from pilothouse.base.effects import Effect, Permission
from pilothouse.base.failures import Failure
from pilothouse.base.origins import origin_of
from pilothouse.browser.live.input import describe_focus
from pilothouse.browser.live.secret_check import shows_private
from pilothouse.browser.tab import Tab
from pilothouse.features.links import messages
from pilothouse.features.links.admission import LinkAdmission
from pilothouse.pipeline.core import Core
from pilothouse.protocol.live_view import Focus
from pilothouse.protocol.state import Model, TabInfo
from pilothouse.sessions.requests import OperatorRequest
from pilothouse.sessions.session import Authorization, Session, Viewer
from pilothouse.sessions.tab_views import tab_info

_BURST_SECONDS = 0.03
_EXPOSURE_SECONDS = 0.3
_FOCUS_SECONDS = 1.0


class ViewerStream:
    """`holder` is the name under which this viewer would have the helm; None for view-only."""

    def __init__(
        self,
        core: Core,
        session: Session,
        holder: str | None,
        admission: LinkAdmission,
        send: Callable[[Model], Awaitable[None]],
    ) -> None:
        self._core = core
        self._session = session
        self._holder = holder
        self._admission = admission
        self._send = send
        self._looking = True
        self._drawing = False
        self._withheld = False
        self._focus: Focus | None = None
        self._sent: messages.ViewerState | None = None
        self._drawn = ChangeSignal()
        self._stirred = ChangeSignal()

    @property
    def at_helm(self) -> bool:
        return self._session.helm_taken and self._session.helm == self._holder

    @property
    def shut_out(self) -> bool:
        return not self._session.visible_to(self._holder or Viewer.OBSERVER)

    @property
    def handoffs(self) -> list[OperatorRequest]:
        waiting = self._core.requests.of_session(self._session.name)
        return [request for request in waiting if request.info.kind == "handoff"]

    def look(self, looking: bool) -> None:
        self._looking = looking
        self._core.changes.notify()

    def shown(self) -> None:
        self._drawing = False
        self._drawn.notify()

    def stir(self) -> None:
        """The viewer has done something that may have moved the focus."""
        self._stirred.notify()

    async def run(self) -> None:
        async with anyio.create_task_group() as group:
            group.start_soon(self._report)
            await self._core.tab_views.follow(lambda: {self._subject()}, self._stream)

    async def send_state(self) -> None:
        session = self._session
        tabs = session.browser.tabs if session.browser and not self.shut_out else []
        state = messages.ViewerState(
            session=session.name,
            agent=session.agent,
            view_only=self._holder is None,
            helm="you" if self.at_helm else "other" if self.shut_out else "agent",
            admission_code=self._admission.code if self._admission.pending else None,
            withheld=(self._withheld or self._denied(session.tab)) and not session.helm_taken,
            handoffs=[request.info.body for request in self.handoffs],
            tabs=[self._describe(tab) for tab in tabs],
            focus=self._focus if self.at_helm else None,
            take_over=session.take_over.info if self.at_helm and session.take_over else None,
        )
        if state != self._sent:
            self._sent = state
            await self._send(state)

    async def _report(self) -> None:
        changes, browser = self._core.changes, self._session.browser
        told = browser.stops if browser else []
        while browser:
            seen = changes.revision
            await self.send_state()
            stops, earlier, told = browser.stops, told, browser.stops
            if stops and stops is not earlier and self.at_helm:
                why = stops[-1].reason
                if isinstance(why, Failure):
                    await self._send(messages.ViewerNotice(text=why.message))
            await anyio.sleep(_BURST_SECONDS)
            await changes.wait_past(seen)

    def _subject(self) -> tuple[Tab | None, bool]:
        tab = self._session.tab
        shown = self._looking and not self.shut_out and not self._denied(tab)
        return tab if shown else None, self.at_helm

    def _denied(self, tab: Tab | None) -> bool:
        """Whether a rule keeps the session's agent from observing some part of the tab."""
        if tab is None:
            return False
        return self._any_denied(tab.origin, *(origin_of(frame.url) for frame in tab.page.frames))

    def _any_denied(self, *origins: str) -> bool:
        needs, session = {Permission(Effect.OBSERVE, origin) for origin in origins}, self._session
        try:
            self._core.permissions.unapproved(needs, session, Authorization(session.agent))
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
        self._withheld, self._focus, self._drawing, self._sent = False, None, False, None
        await self.send_state()
        if tab:
            async with anyio.create_task_group() as group:
                group.start_soon(self._send_frames, tab)
                if at_helm:
                    group.start_soon(self._track_focus, tab)

    async def _send_frames(self, tab: Tab) -> None:
        """A picture goes out only if the page was fit to be seen both before it and after."""
        while True:
            while not await self._fit_to_see(tab):
                await anyio.sleep(_EXPOSURE_SECONDS)
            with self._core.tab_views.of(tab).images.watch() as frames:
                while True:
                    await self._drawn.wait_until(lambda: not self._drawing)
                    picture = await frames.next()
                    if not await self._fit_to_see(tab) or self._subject()[0] is not tab:
                        self._core.changes.notify()  # a frame's navigation does not
                        break
                    self._drawing = True
                    width, height = picture.width / picture.zoom, picture.height / picture.zoom
                    await self._send(
                        messages.ViewerFrame(jpeg=picture.jpeg, width=width, height=height)
                    )
            await anyio.sleep(_BURST_SECONDS)

    async def _fit_to_see(self, tab: Tab) -> bool:
        if self.at_helm or not self._session.private:
            return True
        exposed = None if tab.dialog else await shows_private(tab.page, self._session.private)
        if exposed is not None:
            self._withheld = exposed
            await self.send_state()
        return exposed is False

    async def _track_focus(self, tab: Tab) -> None:
        while True:
            seen = self._stirred.revision
            self._focus = None if tab.dialog else await describe_focus(tab.page)
            await self.send_state()
            with anyio.move_on_after(_FOCUS_SECONDS):  # a page moves the focus too
                await self._stirred.wait_past(seen)
