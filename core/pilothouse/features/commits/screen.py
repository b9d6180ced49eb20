"""Screens the requests and socket messages of one session, and holds those that are commits."""

import time
from collections import OrderedDict
from dataclasses import replace
from typing import TypeVar

from pilothouse.base.concurrency import spawn
from pilothouse.base.failures import Failure
from pilothouse.base.origins import is_site, origin_of
from pilothouse.browser.outgoing import SOCKET, Outgoing
from pilothouse.browser.session_browser import SessionBrowser
from pilothouse.features.commits import evidence
from pilothouse.features.commits.actions import Action, Actions, Attribution, Kind, Tie
from pilothouse.features.commits.causes import Cause, CauseTracker
from pilothouse.features.commits.drafts import Drafts, is_same_field
from pilothouse.features.commits.evidence import Evidence
from pilothouse.features.commits.held import HeldCommit
from pilothouse.features.commits.names import QUERY_FIELDS
from pilothouse.features.commits.needs import needs_of, subject_of
from pilothouse.features.commits.payload import Payload
from pilothouse.pipeline.core import Core
from pilothouse.sessions.session import Authorization, Session

_ARRIVAL_SECONDS = 0.5  # for a request that the page has announced
_JUDGING_SECONDS = 10
_FOLLOW_UP_SECONDS = 5
_MAX_REMEMBERED = 1000

Remembered = TypeVar("Remembered")


class CommitScreen:
    """Lets each request leave, drops it, or adds it to the held commit of its action."""

    def __init__(
        self, core: Core, session: Session, browser: SessionBrowser, actions: Actions
    ) -> None:
        self.is_on = False
        self.tracker = CauseTracker(browser, core.sessions.pool, self.screen)
        self._core = core
        self._session = session
        self._browser = browser
        self._actions = actions
        self._drafts = Drafts()
        self._is_started = False
        self._judging = 0
        self._held: list[HeldCommit] = []
        # By signature: what pages send by themselves, and what was refused, with its action.
        self._habits = OrderedDict[int, None]()
        self._refused = OrderedDict[int, Action]()

    @property
    def acted_at(self) -> float:
        return self._actions.last.began if self._actions.last else 0

    async def switch(self, on: bool) -> None:
        """Starts or stops screening, as the policy has come to require."""
        if on and not self._is_started:
            await self.tracker.start()
            self._session.closers.append(self.tracker.stop)
            self._is_started = True
        if on != self.is_on:
            await self._core.sessions.pool.screen_requests(self._browser, self if on else None)
            self.is_on = on

    async def catch_up(self) -> None:
        """Waits for the requests that the page has announced, until each is sent or held."""
        reported, since = self.tracker.reported, time.monotonic() - _ARRIVAL_SECONDS
        await reported.wait_until(lambda: not self.tracker.awaits_request(since), _ARRIVAL_SECONDS)
        await reported.wait_until(lambda: not self._judging, _JUDGING_SECONDS)

    async def screen(self, outgoing: Outgoing, cause: Cause | None = None) -> None:
        """Returns once a request has been sent or dropped."""
        self._judging += 1
        try:
            awaited = await self._judge(outgoing, cause) if self.is_on else []
        finally:
            self._judging -= 1
            self.tracker.reported.notify()
        for held in awaited:
            await held.ended.wait()
        await outgoing.send()  # unless that has been settled

    async def _judge(self, outgoing: Outgoing, cause: Cause | None) -> list[HeldCommit]:
        """Decides about a request, and returns the held commits that it must wait for."""
        if not (outgoing.method == SOCKET or is_site(origin_of(outgoing.url))):
            return []
        payload = Payload.of(outgoing.method, outgoing.url, outgoing.body, outgoing.content_type)
        is_harmless = evidence.of_request(payload) is Evidence.HARMLESS
        if payload.is_get and is_harmless and not outgoing.is_document:
            return []
        is_announced = not (payload.is_get or outgoing.is_document)
        cause = cause or await self.tracker.cause_of(outgoing, waits=is_announced)
        source = self._actions.source_of(cause, payload)
        if source and (source.action.kind is Kind.TRUSTED or self._is_persons(source, cause)):
            return []
        refused = self._refused.get(payload.signature(exact=True))
        if refused and not (source and source.tie is Tie.DIRECT and source.action is not refused):
            await outgoing.drop()  # the page is trying again by itself
            return []
        if source and (refused or await self._is_commit(source, cause, payload, outgoing)):
            return await self._apply_policy(source, cause, payload, outgoing, refused)
        if source and source.action.is_input and evidence.signs_in(payload, source.action.control):
            self._actions.note_sign_in(source.action)
        elif not (source and source.tie is Tie.DIRECT):
            _remember(self._habits, _habit_of(payload), None)
        return self._keep_page(outgoing)

    def _is_persons(self, source: Attribution, cause: Cause) -> bool:
        """Says whether the input came from a window of the browser or a CDP client, not a step."""
        options = self._browser.options
        has_others = options.attached or options.headed or self._browser.shared_with_client
        return has_others and cause.by == "input" and source.tie is Tie.LATE

    async def _is_commit(
        self, source: Attribution, cause: Cause, payload: Payload, outgoing: Outgoing
    ) -> bool:
        """Weighs a request with its action. The looser their tie, the more it must show itself."""
        action, alone = source.action, evidence.of_request(payload)
        if alone is Evidence.HARMLESS and not payload.is_get:
            return False
        if action.read_control:
            if alone >= Evidence.WRITE:  # reading takes a moment, in which the hub could die
                await outgoing.hold()
            action.control, action.read_control = await action.read_control(), None
        control = action.control
        if "csrftoken=" in outgoing.headers.get("cookie", ""):
            control = replace(control, page_has_tokens=True)
        by_script = not outgoing.is_document
        found = evidence.of_action(payload, control, action.label, by_script=by_script)
        if (
            action.kind is Kind.DRAG
            and payload.method == "POST"
            and found is Evidence.LOOKS_HARMLESS
        ):
            found = Evidence.UNCLEAR  # a new order looks like a sort
        is_habit = _habit_of(payload) in self._habits and not outgoing.is_document
        return found >= _least_evidence(source, cause, is_habit)

    def _keep_page(self, outgoing: Outgoing) -> list[HeldCommit]:
        """Delays a tab's next page while a request of the last is held, which it would cancel."""
        if not outgoing.is_document or self._session.helm:
            return []
        tabs = ((held, held.action.tab) for held in self._held)
        awaited = [held for held, tab in tabs if tab and tab.target_id == outgoing.frame]
        for held in awaited:
            held.note_blocked_page()
        return awaited

    async def _apply_policy(
        self,
        source: Attribution,
        cause: Cause,
        payload: Payload,
        outgoing: Outgoing,
        refused: Action | None,
    ) -> list[HeldCommit]:
        """Applies the policy and earlier answers to a commit's request, and holds it if need be."""
        core, session, action = self._core, self._session, source.action
        needs, refusal = needs_of(core, session, action, payload), None
        draft_is_approved = self._drafts.answer_for(action, payload)
        # What was refused does not slip through with the approval of another control.
        is_another = refused and subject_of(refused, payload) != subject_of(action, payload)
        is_covered = action.is_approved and self._belongs(source) and not is_another
        action.has_sent = True
        try:
            asks = core.permissions.needing_approval(needs, session, Authorization(action.agent))
        except Failure as failure:
            refusal = failure
        if not refusal and (not asks or is_covered or draft_is_approved):
            self._refused.pop(payload.signature(exact=True), None)
            return [held for held in self._held if not held.takes_more]  # so that none overtakes
        if draft_is_approved is False:
            await outgoing.drop()
            self._drafts.remind(session, action)
            return []
        own = (h for h in self._held if h.action is action or is_same_field(h.action, action))
        held = next((each for each in own if each.takes_more), None)
        if not held:
            self._held.append(held := HeldCommit(core, session, action, refusal))
            spawn(held.settle(self._note_answer)).add_done_callback(
                lambda _: self._held.remove(held)
            )
        held.add(outgoing, payload, needs, blocks_page=cause.blocks_page)
        return [held]

    def _belongs(self, source: Attribution) -> bool:
        """Says whether a request is tied to its action surely enough to share its approval."""
        action = source.action
        is_expected = not action.has_sent or time.monotonic() < action.ended + _FOLLOW_UP_SECONDS
        return source.tie is Tie.DIRECT or (is_expected and self._actions.is_last_input(action))

    def _note_answer(self, held: HeldCommit, approved: bool) -> None:
        """Notes what a held commit's answer means for the requests that come later."""
        action = held.action
        action.is_approved = approved
        action.ended = max(action.ended, time.monotonic())  # the page goes on only now
        if approved or held.was_denied:
            self._drafts.note_answer(action, held.payloads, approved)
        for signature in (payload.signature(exact=True) for payload in held.payloads):
            self._refused.pop(signature, None)
            if not approved:
                _remember(self._refused, signature, action)


def _least_evidence(source: Attribution, cause: Cause, is_habit: bool) -> int:
    """Returns the least evidence on which a request counts as its action's commit.

    A habit is a request that the page has been seen to send by itself.
    """
    action, never = source.action, Evidence.GRAVE + 1
    if source.tie is Tie.DIRECT:
        return Evidence.WRITE if is_habit and not action.promises_change else Evidence.UNCLEAR
    if is_habit and not (cause.by == "unknown" and action.promises_change):
        return never
    if source.tie is Tie.LATE:
        return Evidence.UNCLEAR
    if source.tie is Tie.BACKGROUND:
        return Evidence.UNCLEAR if cause.was_idle or action.promises_change else Evidence.WRITE
    if action.kind is Kind.NAVIGATION:
        return Evidence.GRAVE
    is_new_tab = action.tab and cause.page not in (None, action.tab.page)
    is_suspect = (
        action.is_input and not action.control.is_link and (is_new_tab or action.promises_change)
    )
    return Evidence.UNCLEAR if is_suspect else Evidence.WRITE


def _habit_of(payload: Payload) -> int:
    return payload.signature(exact=False, ignoring=QUERY_FIELDS)


def _remember(recent: OrderedDict[int, Remembered], key: int, value: Remembered) -> None:
    recent[key] = value
    recent.move_to_end(key)
    if len(recent) > _MAX_REMEMBERED:
        recent.popitem(last=False)
