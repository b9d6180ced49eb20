"""Receives what a session's pages and workers say of their writes, and their sockets' messages."""

import asyncio
import json
import secrets
import time
from collections import deque
from collections.abc import Callable, Coroutine
from contextlib import AbstractAsyncContextManager, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Annotated, Any, Literal

import anyio
from playwright.async_api import CDPSession, Error, Frame, Page
from pydantic import BaseModel, Field

from pilothouse.base.concurrency import ChangeSignal, spawn
from pilothouse.browser import page_world
from pilothouse.browser.cdp_channel import Message
from pilothouse.browser.launch.pool import BrowserPool
from pilothouse.browser.outgoing import SOCKET, Delivery, Outgoing
from pilothouse.browser.scripts import call_script, script
from pilothouse.browser.session_browser import SessionBrowser
from pilothouse.browser.tab import Tab
from pilothouse.browser.targets import Command, Target, TargetWatcher, has_documents
from pilothouse.features.commits.control import ControlFacts
from pilothouse.features.commits.evidence import is_keep_alive
from pilothouse.features.commits.page_clocks import PageClocks
from pilothouse.features.commits.payload import Payload

_TRACKER = "features/commits/js/track-causes.js"
_ANNOUNCED_SECONDS = 30  # after which a request that has not come is taken never to come
_ANSWER_SECONDS = 2
_STARTING_SECONDS = 0.5  # for a request to get from its page to where it would be paused
Seconds = Annotated[float, Field(allow_inf_nan=False)]


class _Report(BaseModel):
    """Holds one message of the tracker. A page could forge it, about its own requests only."""

    kind: Literal["request", "message", "released", "worker", "pressed"]
    id: int = 0
    method: str = ""
    url: str = ""
    text: str = ""
    by: Literal["input", "timer", "unknown"] = "unknown"
    age: Seconds = 0
    document_age: Seconds | None = None
    time_origin: Seconds = 0  # which tells one document from another
    was_idle: bool = False
    blocks: bool = False
    key: str = ""
    left: bool = False
    control: ControlFacts = ControlFacts()  # where the one that was last pressed stands


@dataclass(frozen=True)
class Cause:
    """Says when the work that led to a request began. Times are on the hub's monotonic clock."""

    at: float = field(default_factory=time.monotonic)
    by: Literal["input", "timer", "unknown"] = "unknown"
    document_began: float | None = None
    was_idle: bool = False  # its interval has ticked before without sending anything
    blocks_page: bool = False  # the request is synchronous
    page: Page | None = None
    frame_url: str = ""


@dataclass(frozen=True)
class _Announcement:
    method: str
    url: str
    start: bytes  # of its body, if that is a text
    cause: Cause
    at: float = field(default_factory=time.monotonic)


class KeptInPage(Outgoing):
    """Stands for a socket's message or a large request, which waits in its page for `answer`."""

    def __init__(
        self,
        report: _Report,
        releases: dict[str, asyncio.Future[bool]],
        exempting: Callable[[str], AbstractAsyncContextManager[None]],
    ) -> None:
        super().__init__(report.method or SOCKET, report.url, report.text.encode(errors="replace"))
        self.answer = asyncio.Future[str]()
        self._releases = releases
        self._exempting = exempting
        self._is_held = False

    async def hold(self) -> None:
        self._is_held = True  # it is safe as it is: without an answer, the page never sends it

    async def send(self) -> Delivery:
        if self.answer.done():
            return Delivery(False)
        if self.method != SOCKET:
            with suppress(Error):
                async with self._exempting(self.url):
                    delivery = await self._release()
                    await anyio.sleep(_STARTING_SECONDS)
                    return delivery
            return Delivery(False)
        if self._is_held:
            return await self._release()
        overtakes = len(self.body) < 500 and is_keep_alive(Payload.of(SOCKET, "", self.body))
        self.answer.set_result("first" if overtakes else "send")
        return Delivery(True)

    async def drop(self) -> None:
        if not self.answer.done():
            self.answer.set_result("drop")

    async def _release(self) -> Delivery:
        """Lets the page send it, and waits to hear whether it still could."""
        released = self._releases[key := f"release {secrets.token_hex(8)}"] = asyncio.Future()
        self.answer.set_result(key)
        try:
            with anyio.move_on_after(_ANSWER_SECONDS):
                return Delivery(await released)
        finally:
            del self._releases[key]
        return Delivery(True, "though the page has not confirmed that it passed it on")


class CauseTracker:
    """Runs the tracker in one session's documents and workers, and collects its reports."""

    def __init__(
        self,
        browser: SessionBrowser,
        pool: BrowserPool,
        on_message: Callable[[Outgoing, Cause], Coroutine[Any, Any, None]],
        on_pressed: Callable[[Page, ControlFacts], None],
    ) -> None:
        self.reported = ChangeSignal()
        self._browser = browser
        self._pool = pool
        self._on_message = on_message
        self._on_pressed = on_pressed
        self._binding = f"_{secrets.token_hex(8)}"
        self._source = call_script(_TRACKER, "globalThis", json.dumps(self._binding))
        self._announced = deque[_Announcement](maxlen=200)
        self._releases: dict[str, asyncio.Future[bool]] = {}
        self._clocks = PageClocks()
        self._has_shared_worker = False
        self._watcher: TargetWatcher | None = None

    async def start(self) -> None:
        browser = self._browser
        if browser.options.attached:  # whose context holds other people's tabs
            browser.tab_setups["causes"] = self._install
            await asyncio.gather(*map(self._install, browser.tabs))
        else:
            await browser.context.expose_binding(self._binding, self._from_document)
            await browser.context.add_init_script(self._source)
            await self._run_everywhere(self._source, browser.tabs)

    async def stop(self) -> None:
        """Lets the pages of a browser that lives on send their messages without the hub."""
        source = call_script(_TRACKER, "globalThis", "null")
        with suppress(Error), anyio.move_on_after(2 * _ANSWER_SECONDS):
            if self._browser.options.attached:
                await self._run_everywhere(source, self._browser.tabs)
                if self._watcher:
                    await self._watcher.tell_workers(("Runtime.evaluate", {"expression": source}))
        if self._watcher:
            await self._watcher.close()

    async def include_workers(self) -> None:
        """Starts to follow workers once there are any, since that slows every new tab."""
        browser = self._browser
        has_workers = self._has_shared_worker or any(tab.page.workers for tab in browser.tabs)
        if not self._watcher and (has_workers or browser.context.service_workers):
            await self._pool.watch_targets(browser, self._make_watcher)

    def awaits_request(self, since: float) -> bool:
        """Says whether a request that was announced after this time has yet to come."""
        return any(each.at > since for each in self._announced)

    async def cause_of(self, outgoing: Outgoing, seconds: float) -> Cause:
        """Returns a request's cause. If none is announced in time, it is unknown and began now."""
        unknown = Cause()

        def candidates() -> list[_Announcement]:
            return [
                each
                for each in self._announced
                if (each.method, each.url) == (outgoing.method, outgoing.url)
                and outgoing.body.startswith(each.start)
                and each.at > unknown.at - _ANNOUNCED_SECONDS
            ]

        if not await self.reported.wait_until(candidates, seconds):
            return unknown
        # The newest, since the request of an older one may have been stopped in the page. A service
        # worker that passes a page's request on announces it once more.
        found = max(
            candidates(), key=lambda each: (bool(each.cause.page), len(each.start), each.at)
        )
        for each in candidates():
            if each is found or (found.cause.page and not each.cause.page):
                self._announced.remove(each)
        self.reported.notify()
        return found.cause

    async def _install(self, tab: Tab) -> None:
        with suppress(Error):
            await tab.page.expose_binding(self._binding, self._from_document)
            await tab.page.add_init_script(self._source)
        await self._run_everywhere(self._source, [tab])

    async def _run_everywhere(self, source: str, tabs: list[Tab]) -> None:
        async def run(frame: Frame) -> None:
            with suppress(Error):
                await page_world.evaluate(frame, f"() => {source}")

        if frames := [frame for tab in tabs for frame in tab.page.frames if frame.url]:
            await asyncio.wait([spawn(run(each)) for each in frames], timeout=_ANSWER_SECONDS)

    async def _from_document(self, sender: dict[str, Any], text: object = "", *_: object) -> str:
        try:
            report = _Report.model_validate(json.loads(str(text)))
        except (ValueError, RecursionError):
            return "drop"
        return await self._receive(report, sender["page"], sender["frame"].url)

    async def _receive(self, report: _Report, page: Page | None, frame_url: str) -> str:
        now = self._clocks.sent_at(report.time_origin, report.document_age, time.monotonic())
        began = None if report.document_age is None else now - report.document_age
        cause = Cause(
            now - report.age, report.by, began, report.was_idle, report.blocks, page, frame_url
        )
        match report.kind:
            case "request":
                url, start = report.url, report.text.encode(errors="ignore")
                self._announced.append(_Announcement(report.method, url, start, cause))
                self.reported.notify()
            case "pressed" if page:
                self._on_pressed(page, report.control)
            case "worker":
                self._has_shared_worker = True
            case "released" if (release := self._releases.get(report.key)) and not release.done():
                release.set_result(report.left)
            case "message":
                message = KeptInPage(
                    report, self._releases, partial(self._pool.exempting, self._browser)
                )
                judging = spawn(self._on_message(message, cause))
                judging.add_done_callback(lambda _: spawn(message.drop()))
                return await message.answer
        return ""

    def _make_watcher(self, cdp: CDPSession) -> TargetWatcher:
        self._watcher = TargetWatcher(self._browser, cdp, self._commands, self._from_worker)
        return self._watcher

    def _commands(self, target: Target, _: bool) -> list[Command]:
        if has_documents(target):
            return []
        binding: Command = ("Runtime.addBinding", {"name": self._binding})
        return [("Runtime.enable", {}), binding, ("Runtime.evaluate", {"expression": self._source})]

    def _from_worker(self, target: Target, method: str, event: Message) -> None:
        async def answer(report: _Report) -> None:
            verdict = json.dumps(await self._receive(report, None, target["url"]))
            source = f"globalThis[{script(_TRACKER, 'CAUSES')}].answer({report.id}, {verdict})"
            if report.id and self._watcher:
                self._watcher.tell(target, ("Runtime.evaluate", {"expression": source}))

        if method == "Runtime.bindingCalled" and event["name"] == self._binding:
            with suppress(ValueError, RecursionError):
                spawn(answer(_Report.model_validate(json.loads(event["payload"]))))
