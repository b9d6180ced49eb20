"""Films a session's active tab onto a reel, until something ends it."""

import asyncio
import base64
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing

import anyio
from playwright.async_api import Error

from pilothouse.base.concurrency import ChangeSignal, spawn
from pilothouse.browser.live.screencast import FixedRate, OnPicture, Picture, Screencast
from pilothouse.browser.tab import Tab
from pilothouse.features.recording.model import Ending, Recording
from pilothouse.features.recording.privacy_check import MayShow, PrivacyCheck, PrivacyVerdict
from pilothouse.features.recording.spool_writer import SpoolWriter
from pilothouse.sessions.session import Session, Viewer

_BEAT = 0.15  # a picture waits this long for news of the navigation that it may show
_LINGER = 0.4  # the screen lags the document, so a cleared page is not trusted at once
_DOUBT = 2.5
_WRITE_SECONDS = 0.25
_FLASH_SECONDS = 0.9
_LAST_PICTURE_SECONDS = 5
_LONGEST_SIDE = 1920


class Recorder:
    def __init__(
        self,
        recording: Recording,
        session: Session,
        reel: SpoolWriter,
        may_show: MayShow,
        changes: ChangeSignal,
    ) -> None:
        self.recording = recording
        self.session = session
        self.rolling = anyio.Event()  # the first picture has come, or the veil has
        self._reel = reel
        self._may_show = may_show
        self._changes = changes
        self._pausers: set[str] = set()
        self._ended = anyio.Event()
        self._wary = False
        self._received = 0
        self._sync()

    def pause(self, by: str) -> None:
        self._pausers.add(by)
        self._sync()

    def resume(self, *by: str) -> None:
        self._pausers -= {*by}
        self._sync()

    def end(self, ending: Ending, fault: str | None = None) -> None:
        recording = self.recording
        recording.cut_short = recording.cut_short or fault
        if not recording.ended_by:
            recording.ended_by, recording.state, recording.paused_by = ending, "encoding", []
            self._reel.run(False)
            self._reel.tick()
            self._ended.set()
            self._changes.notify()

    async def run(self) -> None:
        """Returns once all is in the spool."""
        filmed = anyio.Event()
        async with anyio.create_task_group() as writing:
            writing.start_soon(self._write, filmed)
            async with anyio.create_task_group() as filming:
                filming.start_soon(self._follow)
                await self._ended.wait()
                filming.cancel_scope.deadline = anyio.current_time() + _LAST_PICTURE_SECONDS
            filmed.set()
        self.recording.received = self._received

    def _sync(self) -> Tab | None:
        """Brings the clock and the state into line with the session. Gives the tab to film."""
        recording, session = self.recording, self.session
        if session.lost or not (session.browser or session.calls):  # a call may be replacing it
            self.end("browser-lost")
        private = not session.visible_to(Viewer.STORAGE)
        pausers = sorted(self._pausers | ({"helm"} if private else set()))
        self._wary |= private
        if not recording.ended_by:
            self._reel.run(not pausers)
            if pausers != recording.paused_by:
                recording.paused_by, recording.state = pausers, "paused" if pausers else "pending"
                self._changes.notify()
        return None if pausers else session.tab

    async def _follow(self) -> None:
        while not self._ended.is_set():
            await self._stay_with(self._sync())

    async def _stay_with(self, tab: Tab | None) -> None:
        async with anyio.create_task_group() as group:

            async def film() -> None:
                await (self._film(tab) if tab else self._ended.wait())
                group.cancel_scope.cancel()

            group.start_soon(film)
            await self._changes.wait_until(lambda: self._sync() is not tab)
            group.cancel_scope.cancel()

    async def _film(self, tab: Tab) -> None:
        with closing(PrivacyCheck(self.session, tab, self._may_show)) as censor:
            while (since := await self._await_clearance(censor)) is not None:
                try:
                    if await self._roll(tab, censor, since):
                        return
                except Error:  # the page is between documents, or is closing
                    await anyio.sleep(_BEAT)

    async def _await_clearance(self, censor: PrivacyCheck) -> float | None:
        """Gives the place in the video from which the page may be shown; None if it never may."""
        clear_since, began = None, time.monotonic()
        while True:
            now, ended = time.monotonic(), self._ended.is_set()
            verdict = await censor.inspect()
            if verdict is PrivacyVerdict.CLEAR and await censor.has_painted():
                clear_since = clear_since or now
                if not self._wary or now - clear_since >= _LINGER:
                    self._wary = False
                    return self._reel.position(clear_since)
            else:
                clear_since = None
                self._wary |= verdict is not PrivacyVerdict.CLEAR
            # A long doubt is owned up to, or the last picture would pass for a still page.
            doubted = verdict is PrivacyVerdict.UNSURE and time.monotonic() - began > _DOUBT
            if verdict is PrivacyVerdict.BARRED or doubted:
                self._reel.veil(self._reel.position(now))
                self.rolling.set()
                if ended:
                    return None
            await anyio.sleep(_BEAT)

    async def _roll(self, tab: Tab, censor: PrivacyCheck, since: float) -> bool:
        """Films for as long as the censor allows. True if that was to the recording's end."""
        waiting: list[tuple[bytes, float, float]] = []
        first = True

        def on_picture(picture: Picture) -> None:
            nonlocal first
            self._received += 1
            if self.session.visible_to(Viewer.STORAGE) and not self._pausers:
                jpeg, moment = base64.b64decode(picture.jpeg), picture.taken_at
                waiting.append((jpeg, since if first else self._reel.position(moment), moment))
                first = False
                self.rolling.set()

        def release(count: int) -> None:
            for picture in waiting[:count]:
                self._reel.show(*picture)
            del waiting[:count]

        try:
            async with _screencast(tab, self.recording.fps, on_picture) as screencast:
                while True:
                    last = self._ended.is_set()
                    if last:
                        await screencast.catch_up()
                    count = len(waiting)
                    await anyio.sleep(_BEAT)
                    if count and (verdict := await censor.inspect()) is not PrivacyVerdict.CLEAR:
                        if verdict is PrivacyVerdict.BARRED:
                            self._reel.veil(waiting[0][1])
                        self._wary = True
                        waiting.clear()
                        return False
                    release(count)
                    if last:
                        return True
        finally:
            if waiting and censor.glance() is PrivacyVerdict.CLEAR:
                release(len(waiting))
            elif waiting:
                self._wary = True

    async def _write(self, filmed: anyio.Event) -> None:
        last, flashed_at = False, 0.0
        while not (last or self.recording.cut_short):
            with anyio.move_on_after(_WRITE_SECONDS):
                await filmed.wait()
            last = filmed.is_set()
            if not self._ended.is_set():
                self._reel.tick()
            try:
                await self._reel.write()
            except OSError as error:
                self.end("write-failed", f"no more frames could be written ({error.strerror})")
            if self._reel.full:
                self.end("spool-limit", "its frames reached [recording] spool_megabytes")
            if self.recording.state == "pending" and time.monotonic() - flashed_at > _FLASH_SECONDS:
                flashed_at = time.monotonic()
                self._changes.notify()


@asynccontextmanager
async def _screencast(tab: Tab, fps: int, on_picture: OnPicture) -> AsyncIterator[Screencast]:
    """Runs a new screencast for the body, so that no picture comes from before it."""
    screencast = Screencast(tab.page, FixedRate(fps), quality=80, longest_side=_LONGEST_SIDE)
    stop = asyncio.Event()

    async def run() -> None:
        await screencast.run(on_picture, stop)
        await screencast.disconnect()

    await screencast.connect()
    spawn(run())  # never awaited, since a hung page would hold the recording up
    try:
        yield screencast
    finally:
        stop.set()
