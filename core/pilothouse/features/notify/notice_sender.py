"""Decides when one service is sent a notice, and keeps track of how it fares."""

import math
import time
from dataclasses import dataclass

import anyio

from pilothouse.features.notify.delivery import deliver
from pilothouse.features.notify.failure_store import FailureStore
from pilothouse.features.notify.notice_links import NoticeLinks
from pilothouse.features.notify.notice_text import NoticeText, notice_of, trial_notice
from pilothouse.features.phone.service import Phones
from pilothouse.pipeline.core import Core
from pilothouse.protocol.phone import NotifierInfo
from pilothouse.sessions.requests import OperatorRequest

_GATHER_SECONDS = 1
_RETRY_GAPS = (1, 3, 9)  # how many times `gap_seconds` pass before each further try


def notifier_name(service: str, number: int) -> str:
    return f"{service} (URL {number})" if service else f"URL {number}"


def problem_line(info: NotifierInfo) -> str:
    return f"Notices to {info.name} fail. {info.problem}"


@dataclass
class _Tracked:
    """Tracks one request's notices to one service."""

    request: OperatorRequest
    since: float
    tries: int = 0
    retry_at: float = 0  # infinite, once a notice has arrived or the last try has failed


class NoticeSender:
    """Serves one entry of `urls`. Each has a task of its own, so a slow one delays no other."""

    def __init__(self, core: Core, source: str, links: NoticeLinks) -> None:
        self.checked = False
        self.usable = True  # as far as is known, the entry gives a URL that Apprise understands
        self._core = core
        self._source = source
        self._links = links
        self._phones = core.service(Phones)
        self._failures = FailureStore(core.vault)
        self._service = ""
        self._problem = self._failures.get(source)
        self._last_sent_at: float | None = None
        self._waiting: dict[tuple[str, float], _Tracked] = {}
        self._test_wanted = False
        self._scope = anyio.CancelScope()

    @property
    def info(self) -> NotifierInfo:
        urls = self._core.config.settings.notifications.urls
        number = urls.index(self._source) + 1 if self._source in urls else 0
        name = notifier_name(self._service, number)
        return NotifierInfo(name=name, last_sent_at=self._last_sent_at, problem=self._problem)

    async def run(self) -> None:
        """Checks the URL, and then sends notices until `stop`."""
        with self._scope:
            report = await deliver(self._source, None)
            self._service, self._problem = report.service, report.problem or self._problem
            self.checked, self.usable = True, not report.problem
            self._core.changes.notify()
            async with anyio.create_task_group() as group:
                group.start_soon(self._send_tests)
                group.start_soon(self._send_notices)

    def stop(self) -> None:
        self._scope.cancel()

    def send_test(self) -> None:
        self._test_wanted = True
        self._core.changes.notify()

    async def _send_tests(self) -> None:
        while await self._core.changes.wait_until(lambda: self._test_wanted):
            self._test_wanted = False
            await self._send(trial_notice(self._links.link(), paired=self._phones.any_paired))

    async def _send_notices(self) -> None:
        changes = self._core.changes
        while True:
            first_due_at = min(map(self._due_at, self._now_waiting()), default=math.inf)
            if (seconds := first_due_at - time.time()) > 0:
                with anyio.move_on_after(seconds):
                    await changes.wait_past(changes.revision)
                continue
            await anyio.sleep(_GATHER_SECONDS)
            if due := [each for each in self._now_waiting() if self._due_at(each) <= time.time()]:
                await self._announce(due)

    def _now_waiting(self) -> list[_Tracked]:
        """Brings the tracked requests up to date with the queue, and returns them."""
        known, self._waiting = self._waiting, {}
        for request in self._core.requests.pending.values():
            # A request that replaces another, as its page changes, keeps these and is no news.
            key = request.info.session, request.info.expires_at
            self._waiting[key] = known.get(key) or _Tracked(request, request.info.created_at)
            self._waiting[key].request = request
        return list(self._waiting.values())

    def _due_at(self, waiting: _Tracked) -> float:
        if waiting.tries:
            return waiting.retry_at
        delay = self._core.config.settings.notifications.delay_seconds
        return waiting.since + delay if self._core.helm.consoles else 0

    async def _announce(self, due: list[_Tracked]) -> None:
        """Sends one notice for these requests, and keeps the gap that follows it."""
        requests = [each.request for each in due]
        link = self._links.link(requests[0].info.id if len(requests) == 1 else None)
        arrived = await self._send(notice_of(requests, link, paired=self._phones.any_paired))
        gap = self._core.config.settings.notifications.gap_seconds
        for each in due:
            is_last = arrived or each.tries == len(_RETRY_GAPS)
            each.retry_at = math.inf if is_last else time.time() + gap * _RETRY_GAPS[each.tries]
            each.tries += 1
        await anyio.sleep(gap)

    async def _send(self, notice: NoticeText) -> bool:
        """Sends a notice, records how it has fared, and returns whether it arrived."""
        report = await deliver(self._source, notice)
        is_news = report.problem != self._problem
        self._service, self._problem = report.service or self._service, report.problem
        self.usable = self.usable or bool(report.service)
        if not report.problem:
            self._last_sent_at = time.time()
        if is_news and self.usable:  # the next hub checks the URL itself
            self._failures.put(self._source, report.problem)
        if is_news and report.problem:
            summary = f"A notice to {self.info.name} failed"
            self._core.journal.add("control", "", "", summary, "failed", detail=report.problem)
        self._core.changes.notify()
        return not report.problem
