"""Sends one console the frames of the tab that it is watching."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

import anyio

from pilothouse.browser.tab import Tab
from pilothouse.harbour import Harbour
from pilothouse.sessions.session import Session
from pilothouse.viewing.camera import Camera
from pilothouse.viewing.projector import Projector
from pilothouse.viewing.steering import Steering
from pilothouse.wire.events import Event, Frame


@dataclass(frozen=True)
class Gear:
    camera: Camera
    projector: Projector
    steering: Steering


class Rigging:
    """Each tab's gear, shared by all consoles and link viewers."""

    def __init__(self) -> None:
        self._gear: dict[Tab, Gear] = {}

    def of(self, session: Session, tab: Tab) -> Gear:
        if tab not in self._gear:
            self._gear = {t: gear for t, gear in self._gear.items() if not t.page.is_closed()}
            steering = Steering(tab.page, session.private.add)
            self._gear[tab] = Gear(Camera(tab.page), Projector(tab.page), steering)
        return self._gear[tab]


class Lookout:
    def __init__(
        self,
        harbour: Harbour,
        rigging: Rigging,
        send: Callable[[Event], Awaitable[None]],
        in_sight: Callable[[str], Session | None],
    ) -> None:
        self._in_sight = in_sight  # an observer sees less than the harbour has
        self._harbour = harbour
        self._rigging = rigging
        self._send = send
        self._wanted: tuple[str | None, str | None] = (None, None)
        self._requests = 0
        self._ready = anyio.Event()

    def watch(self, session: str | None, tab: str | None) -> None:
        self._wanted = (session, tab)
        self._requests += 1
        self._harbour.beacon.flash()

    def allow_next(self) -> None:
        self._ready.set()

    async def run(self) -> None:
        while True:
            subject = self._subject()
            async with anyio.create_task_group() as filming:
                if subject[1] and subject[2]:
                    filming.start_soon(self._film, subject[1], subject[2])
                await self._harbour.beacon.until(lambda s=subject: self._subject() != s)  # type: ignore[misc]
                filming.cancel_scope.cancel()

    def _subject(self) -> tuple[int, Session | None, Tab | None]:
        name, tab_id = self._wanted
        session = self._in_sight(name or "")
        tabs = session.browsing.tabs if session and session.browsing else []
        chosen = next((tab for tab in tabs if tab.id == tab_id), None)
        return self._requests, session, chosen or (session.tab if session else None)

    async def _film(self, session: Session, tab: Tab) -> None:
        async with self._rigging.of(session, tab).camera.watch() as lens:
            while True:
                view = await lens.next()
                self._ready = anyio.Event()
                await self._send(Frame(session=session.name, tab=tab.id, view=view))
                await self._ready.wait()
