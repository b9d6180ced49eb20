"""What a verb's handler works with."""

import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from playwright.async_api import ElementHandle, Locator, Page

from pilothouse.base.effects import Effect, Permission
from pilothouse.base.failures import Failure, policy_blocked
from pilothouse.base.origins import origin_of
from pilothouse.browser.handles import Handles
from pilothouse.browser.options import LaunchOptions
from pilothouse.browser.session_browser import OPERATION_MS, SessionBrowser
from pilothouse.browser.tab import Tab
from pilothouse.pipeline.core import Core, Service
from pilothouse.pipeline.verbs import file_permissions
from pilothouse.pipeline.verbs.outcome import Outcome
from pilothouse.pipeline.verbs.step import Step
from pilothouse.pipeline.verbs.targets import find_one, is_ref, locate, name_of
from pilothouse.sessions.permissions import ApprovalNeeded
from pilothouse.sessions.requests import OperatorRequest, RequestDraft
from pilothouse.sessions.session import Authorization, Session

ACTIONABLE_MS = 4_000


class NeedsPerson(Exception):
    """The step is run again once the operator has answered."""

    def __init__(self, draft: RequestDraft) -> None:
        self.draft = draft


def check_output(
    core: Core, session: Session, authorization: Authorization, folder: Path, path: Path
) -> None:
    """Fails and does not ask, since a step that has acted must not be run again."""
    needs = set(file_permissions.to_write(path, folder, core.outputs))
    # Less is at stake if the file that was to be replaced has gone.
    approved = {
        permission.subject
        for permission in authorization.approved
        if file_permissions.REPLACES in permission.note
    }
    for permission in core.permissions.unapproved(needs, session, authorization):
        if permission.subject not in approved:
            raise policy_blocked(
                f"{path} was not written: the path has changed since the call began, and now "
                f"needs approval ({permission}). Name another file, or this one again to ask."
            )


@dataclass
class StepContext:
    core: Core
    session: Session
    step: Step
    authorization: Authorization
    folder: Path  # the caller's
    launch_options: LaunchOptions  # the session's, or those that this call would start it with
    headers: dict[str, dict[str, str]]  # the call's --headers, by the origin that they are for
    timeout_ms: int | None  # what is left of the caller's own limit, if it set one
    answer: OperatorRequest | None
    run_inner: Callable[[dict[str, Any]], Awaitable[dict[str, Any]]]  # for a script's calls
    # What is true if a dialog ends the step from now on. Without it, the step fails.
    if_dialog: Outcome | None = None
    vet_target: Callable[[Locator], Awaitable[None]] | None = None  # raises if it has changed
    details: dict[str, Any] = field(default_factory=dict)  # for the result, however the step ends
    handles: Handles = field(default_factory=Handles)  # released when the step ends
    began: float = field(default_factory=time.monotonic)

    @property
    def browser(self) -> SessionBrowser:
        if self.session.browser is None:
            raise self.session.loss()
        return self.session.browser

    @property
    def tab(self) -> Tab:
        return self.session.require_tab()

    @property
    def page(self) -> Page:
        return self.tab.page

    def service(self, kind: type[Service]) -> Service:
        """Returns the service of this class, which its feature has added to the core."""
        return self.core.service(kind)

    def timeout(self, default_ms: int = OPERATION_MS) -> int:
        """A little under the call's limit, so that the cause is reported and not just the time."""
        if not (limit := self.timeout_ms):
            return default_ms
        spare = min(max(limit // 3, 300), 1000)  # finding the cause is slow on a busy machine
        return max(1, limit - spare, limit // 2)

    def time_to_act(self, default_ms: int = ACTIONABLE_MS) -> float:
        """What is left, in ms, of the one wait for an element to appear and become actionable."""
        whole = self.timeout(default_ms)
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

    def require(self, permission: Permission) -> None:
        """For a need that shows only while the step runs. After approval it runs again."""
        self.core.permissions.require(permission, self.session, self.authorization)

    def check_output(self, path: Path) -> None:
        """Call just before the file is written: another may have come there since the gate."""
        if path in self.step.with_role("output"):
            check_output(self.core, self.session, self.authorization, self.folder, path)

    def tab_summary(self, tab: Tab) -> dict[str, str]:
        """A tab's URL and title for a list, or only its origin if the agent may not look at it."""
        with suppress(Failure, ApprovalNeeded):
            self.require(Permission(Effect.OBSERVE, origin_of(tab.page.url)))
            return {"url": tab.page.url, "title": tab.title}
        return {"url": origin_of(tab.page.url), "title": ""}

    def ask_operator(self, draft: RequestDraft) -> OperatorRequest:
        if self.answer is None:
            raise NeedsPerson(draft)
        return self.answer
