"""Sends one console the frames of the tab that it is watching, or of its wall's tiles."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

import anyio

from pilothouse.browser.live.screencast import FRAME_INTERVAL
from pilothouse.browser.tab import Tab
from pilothouse.pipeline.core import Core
from pilothouse.protocol.events import Event, Frame
from pilothouse.protocol.orders import Watch
from pilothouse.sessions.session import Session, Viewer

TILE_INTERVAL = 0.5


@dataclass(frozen=True, eq=False)
class _Subscription:
    session: str
    tab: str | None  # None: whichever is active
    is_tile: bool
    pixels: tuple[int, int] | None = None


_Subject = tuple[_Subscription, Session, Tab]


class FrameSender:
    """Streams the tabs that one console has asked for, as far as it may see them."""

    def __init__(
        self, core: Core, viewer: Viewer, send: Callable[[Event], Awaitable[None]]
    ) -> None:
        self._core = core
        self._viewer = viewer
        self._send = send
        self._subscriptions: list[_Subscription] = []
        self._turn = anyio.Lock()  # one frame is on its way at a time, and the tiles take turns
        self._ready = anyio.Event()

    def watch(self, order: Watch) -> None:
        """Replaces the console's subscriptions with those of the order."""
        # A tile that stays on the wall keeps its subscription, so its stream is not restarted.
        tiles = {each.session: each for each in self._subscriptions if each.is_tile}
        self._subscriptions = [
            tiles.get(name) or _Subscription(name, None, True) for name in order.tiles
        ]
        if order.session:
            self._subscriptions.append(_Subscription(order.session, order.tab, False, order.pixels))
        self._core.changes.notify()

    def allow_next(self) -> None:
        """Lets the next frame go, now that the console has drawn the last."""
        self._ready.set()

    async def run(self) -> None:
        await self._core.tab_views.follow(self._subjects, self._stream)

    def _subjects(self) -> set[_Subject]:
        subjects = set()
        for subscription in self._subscriptions:
            session = self._core.find_session(subscription.session)
            if session and session.browser and session.visible_to(self._viewer):
                chosen = next((t for t in session.browser.tabs if t.id == subscription.tab), None)
                if tab := chosen or session.tab:
                    subjects.add((subscription, session, tab))
        return subjects

    async def _stream(self, subject: _Subject) -> None:
        subscription, session, tab = subject
        interval = TILE_INTERVAL if subscription.is_tile else FRAME_INTERVAL
        views, size = self._core.tab_views.of(tab), subscription.pixels
        async with views.pixels.watch(*size) if size else views.text.watch(interval) as frames:
            while True:
                view = await frames.next()
                async with self._turn:
                    self._ready = anyio.Event()
                    await self._send(Frame(session=session.name, tab=tab.id, view=view))
                    await self._ready.wait()
