"""Takes a picture of each waiting request's page, for as long as a device is paired."""

import time

import anyio

from pilothouse.features.phone.devices import Devices
from pilothouse.features.phone.messages import RequestPicture
from pilothouse.pipeline.core import Core
from pilothouse.protocol.state import RequestInfo

_PICTURE_SECONDS = 4
_MARK_SECONDS = 5  # after this long, the page may have moved away from the control's box


class RequestPictures:
    """Holds the pictures in memory while their requests wait.

    Each is taken as the agent asks. By the time that the operator looks, the agent could have
    scrolled another control to where the mark goes.
    """

    def __init__(self, core: Core, devices: Devices) -> None:
        self.taken: dict[str, RequestPicture | None] = {}  # None: it is being taken
        self._core = core
        self._devices = devices

    async def run(self) -> None:
        def wanted() -> set[str]:
            return set(self._core.requests.pending if self._devices.all else ())

        async with anyio.create_task_group() as group:
            while await self._core.changes.wait_until(lambda: wanted() != self.taken.keys()):
                for id in wanted() - self.taken.keys():
                    group.start_soon(self._add, self._core.requests.pending[id].info)
                self.taken = {id: self.taken.get(id) for id in wanted()}

    async def _add(self, request: RequestInfo) -> None:
        picture = RequestPicture(request=request.id)
        with anyio.move_on_after(_PICTURE_SECONDS):
            picture = await self._take(request) or picture
        if request.id in self.taken:
            self.taken[request.id] = picture
            self._core.changes.notify()

    async def _take(self, request: RequestInfo) -> RequestPicture | None:
        session, commit = self._core.sessions.all.get(request.session), request.commit
        if not (request.page_url and session and session.browser) or session.helm:
            return None
        tab = session.tab
        if commit and commit.tab:
            tab = next((each for each in session.browser.tabs if each.id == commit.tab), None)
        if not tab:
            return None
        with self._core.tab_views.of(tab).images.watch() as frames:
            frame = await frames.next()
        in_time = time.time() - request.created_at < _MARK_SECONDS
        return RequestPicture(
            request=request.id,
            jpeg=frame.jpeg,
            width=frame.width / frame.zoom,
            height=frame.height / frame.zoom,
            box=commit.box if commit and in_time else None,
        )
