"""Decides, for one session's browser, which actions and requests need a person."""

import asyncio
import time
from collections import OrderedDict
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import anyio
from playwright.async_api import Error, Locator

from pilothouse.base.concurrency import spawn
from pilothouse.base.effects import Effect, Permission
from pilothouse.base.failures import Failure
from pilothouse.base.origins import is_site, origin_of, scheme_of
from pilothouse.browser.outgoing import SOCKET, Outgoing
from pilothouse.browser.scripts import script
from pilothouse.browser.session_browser import SessionBrowser
from pilothouse.features.commits import evidence, prompt, words
from pilothouse.features.commits.actions import Action, Actions, Kind, Link
from pilothouse.features.commits.causes import Cause, CauseTracker
from pilothouse.features.commits.control import Control, read_control, read_control_in_state
from pilothouse.features.commits.evidence import Evidence
from pilothouse.features.commits.held import HeldCommit
from pilothouse.features.commits.needs import needs_of, subject_of
from pilothouse.features.commits.payload import Payload
from pilothouse.pipeline.approval_scope import targets_of
from pilothouse.pipeline.core import CommitPreview, Core
from pilothouse.pipeline.verbs.step import Step
from pilothouse.pipeline.verbs.table import Input
from pilothouse.sessions.permissions import ApprovalNeeded
from pilothouse.sessions.session import Authorization, Session

_ARRIVAL_SECONDS = 0.5  # for a request that the page has announced
_FOLLOW_UP_SECONDS = 5
_TARGET_SECONDS = 10
_MAX_REMEMBERED = 1000


@dataclass
class _Draft:
    """Records the answer about a field whose page saves as one types."""

    action: Action
    is_named: bool  # its request says that it is a draft
    is_approved: bool


class CommitGate:
    """Checks an action's control before the input, and then screens the page's requests."""

    def __init__(self, core: Core, session: Session, browser: SessionBrowser) -> None:
        self.is_on = False
        self._core = core
        self._session = session
        self._browser = browser
        self._actions = Actions()
        self._tracker = CauseTracker(browser, core.sessions.pool, self._judge)
        self._is_started = False
        self._judging = 0
        self._held: dict[Action, HeldCommit] = {}
        self._habits = OrderedDict[int, None]()  # signatures of what pages send by themselves
        self._refused = OrderedDict[int, tuple[Action, str]]()  # by signature, with the subject
        self._drafts: list[_Draft] = []

    @property
    def acted_at(self) -> float:
        return self._actions.last.began if self._actions.last else 0

    async def switch(self, on: bool) -> None:
        """Starts or stops screening, as the policy has come to require."""
        if on and not self._is_started:
            await self._tracker.start()
            self._session.closers.append(self._tracker.stop)
            self._is_started = True
        if on != self.is_on:
            await self._core.sessions.pool.screen_requests(self._browser, self if on else None)
            self.is_on = on

    # Before the input.

    async def begin(self, step: Step, authorization: Authorization) -> None:
        """Records the action that a step is, and checks a control that the step does not name."""
        self._note_take_over()
        tab, last = self._session.tab, self._actions.last
        if step.sends is Input.ANSWER and last and last.kind is not Kind.TRUSTED:
            # The script that opened the dialog goes on, and its requests are still that action's.
            accepts = tab and tab.dialog and tab.dialog.type != "alert" and "text" in step.values
            last.question = tab.dialog.message if accepts and tab and tab.dialog else last.question
            last.step, last.ended = step, float("inf")
            return
        if not (kind := _kind_of(step)):
            return
        if kind is not Kind.NAVIGATION:
            await self._tracker.include_workers()
        action = self._new_action(kind, step, authorization.agent)
        action.is_approved = kind is Kind.CODE and authorization.code_was_read
        if step.sends and tab and (state := step.verb.input_goes_to):
            action.control = await read_control_in_state(tab, state, **_input_of(step))
            if _types(action):
                action.kind = Kind.TEXT
            self._check_control(action, authorization)
        self._actions.all.append(action)

    async def before_input(
        self, step: Step, authorization: Authorization, element: Locator
    ) -> None:
        """Checks the control that a step has found. A field is read only if a request needs it."""
        if not ((action := self._actions.last) and action.step is step):
            return
        if step.sends is Input.TEXT and action.kind is Kind.TEXT:
            action.read_control = partial(read_control, element)
            return
        action.control = await read_control(element, **_input_of(step))
        try:
            self._check_control(action, authorization)
        except (ApprovalNeeded, Failure):
            self._actions.all.remove(action)
            raise

    def end(self, step: Step) -> None:
        for action in self._actions.all:
            if action.step is step:
                action.ended = min(action.ended, time.monotonic())

    async def preview(self, step: Step, agent: str) -> CommitPreview | None:
        """Describes the commit that a step's control shows, and scrolls that control into view."""
        tab, session = self._session.tab, self._session
        if not (tab and step.sends in (Input.CLICK, Input.KEY)) or tab.dialog:
            return None
        action = self._new_action(Kind.PRESS, step, agent)
        if state := step.verb.input_goes_to:
            action.control = await read_control_in_state(tab, state, **_input_of(step))
        elif step.with_role("target") or step.verb.find_targets:
            action.control = await self._read_target(step)
        if not (payload := _shown_commit(action)):
            return None
        mask = prompt.masker(self._core, session, agent)
        subject = mask(subject_of(action, payload))
        info = prompt.describe(session, mask, subject, action.control, [payload], held=False)
        info = info.model_copy(update={"tab": tab.id})
        needs = self._needs_before_input(action, payload)
        return CommitPreview(frozenset(needs), prompt.title_of(info), prompt.body_of(info), info)

    async def _read_target(self, step: Step) -> Control:
        with suppress(Error, Failure), anyio.move_on_after(_TARGET_SECONDS):
            element, *_ = await targets_of(self._core, self._session, step)
            if element and await element.count() == 1:
                if _shown_commit_of(await read_control(element, presses=True)):
                    await element.evaluate(script("features/commits/js/reveal.js"))
                    return await read_control(element, presses=True)
        return Control()

    def _new_action(self, kind: Kind, step: Step, agent: str) -> Action:
        tab = self._session.tab
        where = (tab.document, tab.page.url, tab.title) if tab else (0, "", "")
        action = Action(kind, agent, step, step.verb.name, tab, *where)
        action.texts, action.key = step.texts_with_privacy("typed"), _input_of(step)["key"]
        return action

    def _check_control(self, action: Action, authorization: Authorization) -> None:
        """Raises if the control shows a commit that is denied, or that has yet to be approved."""
        if payload := _shown_commit(action):
            needs = self._needs_before_input(action, payload)
            if self._core.permissions.needing_approval(needs, self._session, authorization):
                raise ApprovalNeeded(*needs)
            action.is_approved = all(map(authorization.covers, needs))
        action.is_approved |= authorization.script_was_read

    def _needs_before_input(self, action: Action, payload: Payload) -> set[Permission]:
        needs = needs_of(self._core, self._session, action, payload)
        return {replace(each, fingerprint=prompt.fingerprint(action.control)) for each in needs}

    def _note_take_over(self) -> None:
        """Lists the latest take-over among the actions, if it is not there yet."""
        session, last = self._session, self._actions.last
        began, ended = session.helm_span
        if last and last.kind is Kind.TRUSTED and last.began == began:
            last.ended = ended
        elif began > (last.began if last else 0):
            self._actions.all.append(
                Action(Kind.TRUSTED, "", None, "", None, 0, "", "", began, ended)
            )

    # At the request.

    async def catch_up(self) -> None:
        """Waits for the requests that the page has announced, until each is sent or held."""
        tracker, since = self._tracker, time.monotonic() - _ARRIVAL_SECONDS
        await tracker.reported.wait_until(
            lambda: not tracker.awaits_request(since), _ARRIVAL_SECONDS
        )
        await tracker.reported.wait_until(lambda: not self._judging, _TARGET_SECONDS)

    async def screen(self, outgoing: Outgoing) -> None:
        await self._judge(outgoing, None)

    async def _judge(self, outgoing: Outgoing, cause: Cause | None) -> None:
        """Sends a request at once, or adds it to its action's held commit and waits for that."""
        self._judging += 1
        try:
            waiting = await self._hold_if_needed(outgoing, cause) if self.is_on else None
        finally:
            self._judging -= 1
            self._tracker.reported.notify()
        if waiting:
            await waiting.wait()
        else:
            await outgoing.send()

    async def _hold_if_needed(
        self, outgoing: Outgoing, cause: Cause | None
    ) -> asyncio.Event | None:
        """Returns None if a request may leave, or else the event of its being sent or dropped."""
        payload = Payload.of(outgoing.method, outgoing.url, outgoing.body, outgoing.content_type)
        alone = evidence.of_request(payload)
        is_plain_load = payload.is_get and alone is Evidence.HARMLESS and not outgoing.is_document
        if is_plain_load or not (outgoing.method == SOCKET or is_site(origin_of(outgoing.url))):
            return None
        is_announced = not (payload.is_get or outgoing.is_document)
        cause = cause or await self._tracker.cause_of(outgoing, waits=is_announced)
        if alone is Evidence.HARMLESS and not payload.is_get:
            return None
        self._note_take_over()
        source = self._actions.source_of(cause, payload)
        if refused := self._refused.get(payload.signature(exact=True)):
            if not (
                source
                and source[0] is not refused[0]
                and self._repeats(source, refused[1], payload)
            ):
                return await _dropped(outgoing)
        if source and self._is_persons(cause, source[1]):
            return None
        if not (source and await self._is_commit(*source, cause, payload, outgoing)):
            if not (source and source[1] is Link.DIRECT and source[0].is_input):
                _remember(self._habits, _habit_of(payload), None)
            await self._keep_page(outgoing)
            return None
        return await self._hold(*source, cause, payload, outgoing)

    def _repeats(self, source: tuple[Action, Link], subject: str, payload: Payload) -> bool:
        """Says whether the agent itself does again what was refused, and it is no page's retry."""
        action, link = source
        is_same = subject_of(action, payload) == subject or words.label_commits(action.label)
        return (
            link is Link.DIRECT and (is_same or action.kind in (Kind.TRUSTED, Kind.CODE))
        ) or action.kind is Kind.TRUSTED

    def _is_persons(self, cause: Cause, link: Link) -> bool:
        """Says whether the input came from a window of the browser or a CDP client, not a step."""
        options = self._browser.options
        has_others = options.attached or options.headed or self._browser.shared_with_client
        return has_others and cause.by == "input" and link is Link.LATE

    async def _is_commit(
        self, action: Action, link: Link, cause: Cause, payload: Payload, outgoing: Outgoing
    ) -> bool:
        """Weighs a request with its action. The looser their link, the more it must show itself."""
        if action.kind is Kind.TRUSTED:
            return False
        if read := action.read_control:
            if evidence.of_request(payload) >= Evidence.WRITE:
                await outgoing.hold()
            action.control, action.read_control = await read(), None
        by_script = not outgoing.is_document
        found = evidence.of_action(payload, action.control, action.label, by_script=by_script)
        if found is Evidence.LOOKS_HARMLESS and action.kind is Kind.DRAG and not payload.is_get:
            found = Evidence.UNCLEAR if payload.method == "POST" else found  # it may be an order
        is_habit = _habit_of(payload) in self._habits and not payload.is_get
        if link is Link.DIRECT:
            is_excused = is_habit and found is Evidence.UNCLEAR and not action.promises_change
            return found >= Evidence.UNCLEAR and not is_excused
        if is_habit and not (
            outgoing.is_document or (cause.by != "timer" and action.promises_change)
        ):
            return False
        if link is Link.LATE:
            return found >= Evidence.UNCLEAR
        if link is Link.BACKGROUND:
            is_suspect = cause.was_idle or action.promises_change
            return found >= (Evidence.UNCLEAR if is_suspect else Evidence.WRITE)
        if not action.is_input:
            return found >= (Evidence.WRITE if action.kind is Kind.LOOK else Evidence.GRAVE)
        only_follows = action.control.is_link or (
            not action.promises_change and _same_tab(action, cause)
        )
        return evidence.of_request(payload) >= (
            Evidence.WRITE if only_follows else Evidence.UNCLEAR
        )

    async def _keep_page(self, outgoing: Outgoing) -> None:
        """Delays a tab's next page while the last one's request is held, which it would cancel."""
        if outgoing.is_document and not self._session.helm:
            for held in list(self._held.values()):
                if held.action.tab and held.action.tab.target_id == outgoing.frame:
                    await held.block_page()

    async def _hold(
        self, action: Action, link: Link, cause: Cause, payload: Payload, outgoing: Outgoing
    ) -> asyncio.Event | None:
        """Applies the policy and earlier answers to a commit's request, and holds it if need be."""
        core, session = self._core, self._session
        needs = needs_of(core, session, action, payload)
        draft = self._draft_for(action, payload)
        is_follow_up = link is not Link.LATE or time.monotonic() < action.ended + _FOLLOW_UP_SECONDS
        is_covered = action.is_approved and (is_follow_up or not action.has_sent)
        action.has_sent, refusal = True, None
        try:
            asks = core.permissions.needing_approval(needs, session, Authorization(action.agent))
            if not asks or is_covered or (draft and draft.is_approved):
                return None
        except Failure as failure:
            refusal = failure
        if draft and not draft.is_approved:
            return await _dropped(outgoing)
        held = self._held.get(action) or next(
            (each for each in self._held.values() if _is_same_draft(each.action, action)), None
        )
        if not (held and held.takes_more):
            held = self._held[action] = HeldCommit(core, session, action, refusal)
            spawn(self._settle(held))
        return await held.add(outgoing, payload, needs, blocks_page=cause.blocks_page)

    async def _settle(self, held: HeldCommit) -> None:
        """Waits for a held commit's answer, and notes what that means for later requests."""
        action = held.action

        def note(approved: bool) -> None:
            if self._held.get(action) is held:
                del self._held[action]
            action.is_approved = approved
            if action.ended < time.monotonic():  # what the page does next is still this action's
                action.ended = time.monotonic()
            if action.kind is Kind.TEXT and (approved or held.was_denied):
                is_named = all(evidence.mentions(each, words.DRAFT) for each in held.payloads)
                self._drafts = [*self._drafts[-50:], _Draft(action, is_named, approved)]
            for payload in [] if approved else held.payloads:
                refused = action, subject_of(action, payload)
                _remember(self._refused, payload.signature(exact=True), refused)
            for payload in held.payloads if approved else []:
                self._refused.pop(payload.signature(exact=True), None)

        await held.settle(note)

    def _draft_for(self, action: Action, payload: Payload) -> _Draft | None:
        """Finds the answer that was given about the draft which this request saves again."""
        is_named = evidence.mentions(payload, words.DRAFT)
        is_grave = evidence.of_request(payload) is Evidence.GRAVE
        for draft in reversed(self._drafts):
            first = draft.action
            if (first.tab, first.document) != (action.tab, action.document) or is_grave:
                continue
            if draft.is_named and is_named and not words.label_commits(action.label):
                return draft
            if _is_same_draft(first, action):
                return draft
        return None


def _kind_of(step: Step) -> Kind | None:
    """Says what kind of action a step is, or None if it only reads."""
    urls = step.with_role("url")
    is_code = step.with_role("code") or any(
        scheme_of(url) in ("javascript", "data") for url in urls
    )
    if is_code or step.verb.effect is Effect.CODE:
        return Kind.CODE
    if step.sends is Input.TEXT:
        ends_line = step.values.get("delay", "") != "" and any(
            "\n" in text for text in step.texts_with_privacy("typed")
        )
        return Kind.PRESS if ends_line else Kind.TEXT
    if step.sends:
        return {Input.DRAG: Kind.DRAG, Input.SIGN_IN: Kind.TRUSTED}.get(step.sends, Kind.PRESS)
    if urls or step.verb.effect is Effect.NAVIGATE:
        return Kind.NAVIGATION
    return Kind.LOOK if step.verb.effect is Effect.INTERACT and not step.only_looks else None


def _input_of(step: Step) -> "dict[str, Any]":
    key = step.values["key"] if step.sends is Input.KEY else ""
    key = {"NumpadEnter": "Enter", "\n": "Enter", "\r": "Enter", " ": "Space"}.get(key, key)
    return {"key": key, "presses": step.sends is Input.CLICK}


def _types(action: Action) -> bool:
    """Says whether a key only edits the field that has the focus."""
    *modifiers, key = action.key.split("+")
    edits = set(modifiers) <= {"Shift"} or key.lower() in ("a", "v", "x", "y", "z")
    return bool(action.key and action.control.is_editable and edits and key != "Enter")


def _shown_commit(action: Action) -> Payload | None:
    return _shown_commit_of(action.control)


def _shown_commit_of(control: Control) -> Payload | None:
    """Returns what the control would send, if it and its form show that this is a commit."""
    payload = control.payload
    label = "" if control.role == "field" else control.name
    if payload and evidence.of_action(payload, control, label, by_script=False) >= Evidence.UNCLEAR:
        return payload
    return None


def _is_same_draft(first: Action, later: Action) -> bool:
    """Says whether two actions type into the same field of the same page."""

    def where(action: Action) -> tuple[object, ...]:
        control = action.control
        return (
            action.kind,
            action.tab,
            action.document,
            action.page_url,
            str(control),
            control.place,
        )

    return first.kind is Kind.TEXT and where(first) == where(later)


def _same_tab(action: Action, cause: Cause) -> bool:
    return bool(action.tab and cause.page in (None, action.tab.page))


def _habit_of(payload: Payload) -> int:
    return payload.signature(exact=False, ignoring=evidence.QUERY_FIELDS)


def _remember(recent: "OrderedDict[int, Any]", key: int, value: object) -> None:
    recent[key] = value
    recent.move_to_end(key)
    if len(recent) > _MAX_REMEMBERED:
        recent.popitem(last=False)


async def _dropped(outgoing: Outgoing) -> asyncio.Event:
    await outgoing.drop()
    (done := asyncio.Event()).set()
    return done
