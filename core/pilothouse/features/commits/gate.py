"""Records each step of a session as an action, and asks before input where the control tells."""

import math
from contextlib import suppress
from dataclasses import replace
from functools import partial

import anyio
from playwright.async_api import Error, Locator

from pilothouse.base.effects import Effect, Permission
from pilothouse.base.failures import Failure
from pilothouse.base.origins import scheme_of
from pilothouse.browser import isolated_world
from pilothouse.browser.scripts import script
from pilothouse.browser.session_browser import SessionBrowser
from pilothouse.features.commits import control_evidence, prompt
from pilothouse.features.commits.actions import Action, Actions, Kind
from pilothouse.features.commits.control import (
    ControlFacts,
    read_control,
    read_control_if_there,
    read_control_in_state,
)
from pilothouse.features.commits.evidence import Evidence
from pilothouse.features.commits.needs import needs_of
from pilothouse.features.commits.new_sites import require_site
from pilothouse.features.commits.payload import Payload
from pilothouse.features.commits.screen import CommitScreen
from pilothouse.features.commits.words import label_commits
from pilothouse.pipeline.approval_scope import targets_of
from pilothouse.pipeline.core import CommitPreview, Core
from pilothouse.pipeline.verbs.step import Step
from pilothouse.pipeline.verbs.table import Sends
from pilothouse.sessions.permissions import ApprovalNeeded
from pilothouse.sessions.session import Authorization, Session

_TARGET_SECONDS = 10
_KEY_NAMES = {"NumpadEnter": "Enter", "\n": "Enter", "\r": "Enter", " ": "Space"}
_KINDS = {Sends.TEXT: Kind.TEXT, Sends.DRAG: Kind.DRAG, Sends.SIGN_IN: Kind.TRUSTED}


class CommitGate:
    """Follows the steps of one session's browser. Its `screen` follows the requests."""

    def __init__(self, core: Core, session: Session, browser: SessionBrowser) -> None:
        self._core = core
        self._session = session
        self._actions = Actions(session)
        self.screen = CommitScreen(core, session, browser, self._actions)

    async def begin(self, step: Step, authorization: Authorization) -> None:
        """Records the action that a step is, and checks a control that the step does not name."""
        tab, last = self._session.tab, self._actions.last
        if step.sends in (Sends.ACCEPT, Sends.DISMISS) and last and last.kind is not Kind.TRUSTED:
            # The script that opened the dialog goes on, and its requests are still that action's.
            if step.sends is Sends.ACCEPT and tab and tab.dialog and tab.dialog.type != "alert":
                last.question = tab.dialog.message
            last.step, last.entry, last.ended = step, step.entry, math.inf
            return
        if not (kind := _kind_of(step)):
            return
        if kind is not Kind.NAVIGATION:
            await self.screen.tracker.include_workers()
        action = self._new_action(kind, step, authorization.agent)
        was_read = authorization.code_was_read if kind is Kind.CODE else False
        action.is_approved = was_read or authorization.script_was_read
        action.approver = next(reversed(authorization.approvers), "")
        if step.sends and tab and (state := step.verb.input_goes_to):
            presses = step.sends is Sends.CLICK
            action.control = await read_control_in_state(tab, state, action.key, presses=presses)
            action.read_again = partial(read_control_in_state, tab, state, action.key)
            if _only_edits(action):
                action.kind = Kind.TEXT
            self._check_control(action, authorization)
        self._actions.add(action)

    async def before_input(
        self, step: Step, authorization: Authorization, element: Locator
    ) -> None:
        """Checks the control that a step has found. A field is read only if a request needs it."""
        if not ((action := self._actions.last) and action.step is step):
            return
        action.read_again = partial(read_control_if_there, element)
        if action.kind is Kind.TEXT:
            action.read_control = action.read_again
            return
        action.control = await read_control(element, presses=step.sends is Sends.CLICK)
        try:
            self._check_control(action, authorization)
        except (ApprovalNeeded, Failure):
            self._actions.remove(action)
            raise

    def expects_commit(self, step: Step) -> bool:
        """Whether the step's control, which has passed the gate, shows or promises a change.

        Its name is no promise if the last press of it sent nothing.
        """
        if not ((action := self._actions.last) and action.step is step):
            return False
        if _shown_commit(action.control):
            return True
        earlier = self._actions.last_with_control_of(action)
        return label_commits(action.label) and not (earlier and not earlier.has_sent)

    def end(self, step: Step) -> None:
        self._actions.end(step)

    async def preview(self, step: Step, agent: str) -> CommitPreview | None:
        """Describes the commit that a step's control shows, and scrolls that control into view."""
        tab, session = self._session.tab, self._session
        if not (tab and step.sends in (Sends.CLICK, Sends.KEY)) or tab.dialog:
            return None
        action = self._new_action(Kind.PRESS, step, agent)
        if state := step.verb.input_goes_to:
            presses = step.sends is Sends.CLICK
            action.control = await read_control_in_state(tab, state, action.key, presses=presses)
        elif step.sends is Sends.CLICK:
            action.control = await self._read_target(step)
        if not (payload := _shown_commit(action.control)):
            return None
        needs = self._needs_before_input(action, payload)
        info = prompt.describe(
            self._core, session, action, min(needs).subject, [payload], held=False
        )
        change = prompt.describe_change(self._core, session, action, [payload])
        return CommitPreview(
            frozenset(needs), prompt.title_of(info), prompt.body_of(info), info, change
        )

    async def _read_target(self, step: Step) -> ControlFacts:
        with suppress(Error, Failure), anyio.move_on_after(_TARGET_SECONDS):
            element, *_ = await targets_of(self._core, self._session, step)
            is_there = element and await element.count() == 1
            if element and is_there and _shown_commit(await read_control(element, presses=True)):
                await isolated_world.evaluate(element, script("features/commits/js/reveal.js"))
                return await read_control(element, presses=True)
        return ControlFacts()

    def _new_action(self, kind: Kind, step: Step, agent: str) -> Action:
        action = Action(kind, agent, step, step.entry, step.verb.name)
        action.texts = step.texts_with_privacy("typed")
        if tab := self._session.tab:
            action.tab, action.document = tab, tab.document
            action.page_url, action.page_title = tab.page.url, tab.title
            action.page_was_posted = tab.posted
        if step.sends is Sends.KEY:
            key: str = step.values["key"]
            action.key = _KEY_NAMES.get(key, key)
        return action

    def _check_control(self, action: Action, authorization: Authorization) -> None:
        """Raises if the control shows a commit that is denied, or that has yet to be approved."""
        control = action.control
        if payload := _shown_commit(control):
            needs = self._needs_before_input(action, payload)
            if self._core.permissions.needing_approval(needs, self._session, authorization):
                raise ApprovalNeeded(*needs)
            action.is_approved = any(map(authorization.covers, needs))
            action.shown = control if needs & authorization.approved else None
        elif control.url and any(
            each.kind == "text" and each.is_changed for each in control.fields
        ):
            # Such as a search form, which changes nothing but still takes the text to its site.
            require_site(self._core, self._session, authorization, control.url)

    def _needs_before_input(self, action: Action, payload: Payload) -> set[Permission]:
        needs = needs_of(self._core, self._session, action, payload)
        fingerprint = prompt.fingerprint(action.control)
        return {replace(each, fingerprint=fingerprint) for each in needs}


def _kind_of(step: Step) -> Kind | None:
    """Says what kind of action a step is, or None if it only reads."""
    urls = step.with_role("url")
    has_code_url = any(scheme_of(url) in ("javascript", "data") for url in urls)
    if has_code_url or step.with_role("code") or step.verb.effect is Effect.CODE:
        return Kind.CODE
    if step.sends is Sends.KEYS:
        has_enter = any({"\n", "\r"} & set(text) for text in step.texts_with_privacy("typed"))
        return Kind.PRESS if has_enter else Kind.TEXT
    if step.sends:
        return _KINDS.get(step.sends, Kind.PRESS)
    if urls or step.verb.effect is Effect.NAVIGATE:
        return Kind.NAVIGATION
    return Kind.LOOK if step.verb.effect is Effect.INTERACT and not step.only_looks else None


def _only_edits(action: Action) -> bool:
    """Says whether a key only edits the field that has the focus."""
    *modifiers, key = action.key.split("+")
    edits = set(modifiers) <= {"Shift"} or key.lower() in ("a", "v", "x", "y", "z")
    return bool(action.key and action.control.is_editable and edits and key != "Enter")


def _shown_commit(control: ControlFacts) -> Payload | None:
    """Returns what the control would send, if it and its form show that this is a commit."""
    payload, label = control.payload, control.label
    if (
        payload
        and control_evidence.of_action(payload, control, label, by_script=False) >= Evidence.UNCLEAR
    ):
        return payload
    return None
