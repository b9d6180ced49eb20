"""What a verb's handler works with."""

import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from playwright.async_api import ElementHandle, Locator, Page

from pilothouse.base.effects import Effect, Need
from pilothouse.base.failures import Failure, blocked
from pilothouse.base.origins import origin_of
from pilothouse.browser.handles import Handles
from pilothouse.browser.options import LaunchOptions
from pilothouse.browser.session_browser import OPERATION_MS, Browsing
from pilothouse.browser.tab import Tab
from pilothouse.pipeline.core import Harbour
from pilothouse.pipeline.verbs import file_permissions
from pilothouse.pipeline.verbs.outcome import Outcome
from pilothouse.pipeline.verbs.step import Step
from pilothouse.pipeline.verbs.targets import find_one, is_ref, locate, name_of
from pilothouse.sessions.permissions import Unapproved
from pilothouse.sessions.requests import Petition, Ticket
from pilothouse.sessions.session import Clearance, Session

ACTIONABLE_MS = 4_000


class NeedsPerson(Exception):
    """The step is run again once the operator has answered."""

    def __init__(self, petition: Petition) -> None:
        self.petition = petition


def check_output(
    harbour: Harbour, session: Session, clearance: Clearance, folder: Path, path: Path
) -> None:
    """Fails and does not ask, since a step that has acted must not be run again."""
    needs = set(file_permissions.to_write(path, folder, harbour.outputs))
    # Less is at stake if the file that was to be replaced has gone.
    approved = {
        need.subject for need in clearance.approved if file_permissions.REPLACES in need.note
    }
    for need in harbour.checkpoint.unapproved(needs, session, clearance):
        if need.subject not in approved:
            raise blocked(
                f"{path} was not written: the path has changed since the call began, and now "
                f"needs approval ({need}). Name another file, or this one again to ask."
            )


@dataclass
class Stage:
    harbour: Harbour
    session: Session
    step: Step
    clearance: Clearance
    folder: Path  # the caller's
    launch_options: LaunchOptions  # the session's, or those that this call would start it with
    headers: dict[str, dict[str, str]]  # the call's --headers, by the origin that they are for
    timeout_ms: int | None  # what is left of the caller's own limit, if it set one
    answer: Ticket | None
    run_inner: Callable[[dict[str, Any]], Awaitable[dict[str, Any]]]  # for a script's calls
    # What is true if a dialog ends the step from now on. Without it, the step fails.
    if_dialog: Outcome | None = None
    vet_target: Callable[[Locator], Awaitable[None]] | None = None  # raises if it has changed
    details: dict[str, Any] = field(default_factory=dict)  # for the result, however the step ends
    handles: Handles = field(default_factory=Handles)  # released when the step ends
    began: float = field(default_factory=time.monotonic)

    @property
    def browsing(self) -> Browsing:
        if self.session.browsing is None:
            raise self.session.loss()
        return self.session.browsing

    @property
    def tab(self) -> Tab:
        return self.session.require_tab()

    @property
    def page(self) -> Page:
        return self.tab.page

    def patience(self, default_ms: int = OPERATION_MS) -> int:
        """A little under the call's limit, so that the cause is reported and not just the time."""
        if not (limit := self.timeout_ms):
            return default_ms
        spare = min(max(limit // 3, 300), 1000)  # finding the cause is slow on a busy machine
        return max(1, limit - spare, limit // 2)

    def time_to_act(self, default_ms: int = ACTIONABLE_MS) -> float:
        """What is left, in ms, of the one wait for an element to appear and become actionable."""
        whole = self.patience(default_ms)
        return max(min(500, whole), whole - (time.monotonic() - self.began) * 1000)

    async def find(self, target: str | Locator) -> Locator:
        """The one element that the target means; none or several is a failure."""
        locator = await self.locate(target) if isinstance(target, str) else target
        if not is_ref(target):  # which has just been seen, as one node
            await find_one(locator, name_of(target), self.time_to_act())
        check_page, self.step.check_page = self.step.check_page, None
        if check_page:  # once: from here on, the step itself may change the page
            check_page()
        if self.vet_target:
            await self.vet_target(locator)
        return locator

    async def element(self, target: str | Locator) -> ElementHandle:
        """As `find`, but it stays this very node whatever the page does next."""
        return self.handles.hold(await (await self.find(target)).element_handle())

    def is_bound(self, target: str | Locator) -> bool:
        """Whether `find` would notice that the element has come to stand for something else."""
        return is_ref(target) or bool(self.vet_target)

    async def locate(self, target: str) -> Locator:
        return await locate(self.session, self.tab, target)

    def require(self, need: Need) -> None:
        """For a need that shows only while the step runs. After approval it runs again."""
        self.harbour.checkpoint.require(need, self.session, self.clearance)

    def check_output(self, path: Path) -> None:
        """Call just before the file is written: another may have come there since the gate."""
        if path in self.step.with_role("output"):
            check_output(self.harbour, self.session, self.clearance, self.folder, path)

    def glimpse(self, tab: Tab) -> dict[str, str]:
        """A tab's URL and title for a list, or only its origin if the agent may not look at it."""
        with suppress(Failure, Unapproved):
            self.require(Need(Effect.OBSERVE, origin_of(tab.page.url)))
            return {"url": tab.page.url, "title": tab.title}
        return {"url": origin_of(tab.page.url), "title": ""}

    def consult(self, petition: Petition) -> Ticket:
        if self.answer is None:
            raise NeedsPerson(petition)
        return self.answer
