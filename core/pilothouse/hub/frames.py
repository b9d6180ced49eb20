"""Sends one console the frames of the tab that it is watching, or of its wall's tiles."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

import anyio

from pilothouse.browser.live.image_stream import ImageStream
from pilothouse.browser.live.screencast import FRAME_INTERVAL
from pilothouse.browser.live.text_stream import TextStream
from pilothouse.browser.tab import Tab
from pilothouse.pipeline.core import Core
from pilothouse.protocol.events import Event, Frame
from pilothouse.protocol.orders import Watch
from pilothouse.sessions.session import Session

TILE_INTERVAL = 0.5


@dataclass(frozen=True)
class TabView:
    camera: TextStream
    projector: ImageStream


class TabViews:
    """Each tab's gear, shared by all consoles and link viewers."""

    def __init__(self) -> None:
        self._gear: dict[Tab, TabView] = {}

    def of(self, tab: Tab) -> TabView:
        if tab not in self._gear:
            self._gear = {t: gear for t, gear in self._gear.items() if not t.page.is_closed()}
            self._gear[tab] = TabView(TextStream(tab.page), ImageStream(tab.page))
        return self._gear[tab]


@dataclass(frozen=True, eq=False)
class _Subscription:
    session: str
    tab: str | None  # None: whichever is active
    is_tile: bool


_Subject = tuple[_Subscription, Session, Tab]


class FrameSender:
    def __init__(
        self,
        core: Core,
        tab_views: TabViews,
        send: Callable[[Event], Awaitable[None]],
        in_sight: Callable[[str], Session | None],
    ) -> None:
        self._in_sight = in_sight  # an observer sees less than the harbour has
        self._core = core
        self._tab_views = tab_views
        self._send = send
        self._wishes: list[_Subscription] = []
        self._turn = anyio.Lock()  # one frame is on its way at a time, and the tiles take turns
        self._ready = anyio.Event()

    def watch(self, order: Watch) -> None:
        # A tile that stays on the wall keeps its wish, and so is not filmed anew.
        tiles = {wish.session: wish for wish in self._wishes if wish.is_tile}
        self._wishes = [tiles.get(name) or _Subscription(name, None, True) for name in order.tiles]
        if order.session:
            self._wishes.append(_Subscription(order.session, order.tab, False))
        self._core.changes.notify()

    def allow_next(self) -> None:
        self._ready.set()

    async def run(self) -> None:
        films: dict[_Subject, anyio.CancelScope] = {}
        async with anyio.create_task_group() as filming:
            while await self._core.changes.wait_until(lambda: self._subjects() != films.keys()):
                subjects = self._subjects()
                for ended in films.keys() - subjects:
                    films.pop(ended).cancel()
                for subject in subjects - films.keys():
                    films[subject] = anyio.CancelScope()
                    filming.start_soon(self._film, *subject, films[subject])

    def _subjects(self) -> set[_Subject]:
        subjects = set()
        for wish in self._wishes:
            if (session := self._in_sight(wish.session)) and session.browser:
                chosen = next((tab for tab in session.browser.tabs if tab.id == wish.tab), None)
                if tab := chosen or session.tab:
                    subjects.add((wish, session, tab))
        return subjects

    async def _film(
        self, wish: _Subscription, session: Session, tab: Tab, scope: anyio.CancelScope
    ) -> None:
        camera = self._tab_views.of(tab).camera
        with scope:
            async with camera.watch(TILE_INTERVAL if wish.is_tile else FRAME_INTERVAL) as lens:
                while True:
                    view = await lens.next()
                    async with self._turn:
                        self._ready = anyio.Event()
                        await self._send(Frame(session=session.name, tab=tab.id, view=view))
                        await self._ready.wait()
