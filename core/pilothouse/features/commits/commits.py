"""Applies the policy and the operator's earlier answers to the requests that are commits."""

from dataclasses import replace

from pilothouse.base.concurrency import spawn
from pilothouse.base.failures import Failure
from pilothouse.browser.outgoing import Outgoing
from pilothouse.features.commits import evidence, words
from pilothouse.features.commits.actions import Action, Actions, Attribution, Kind, Tie
from pilothouse.features.commits.changes import ChangeLog
from pilothouse.features.commits.control import ControlFacts
from pilothouse.features.commits.drafts import Drafts, is_draft, is_same_field
from pilothouse.features.commits.evidence import Evidence
from pilothouse.features.commits.held import CommitRequest, HeldCommit
from pilothouse.features.commits.latest import LatestValues
from pilothouse.features.commits.names import route_of
from pilothouse.features.commits.needs import needs_of, subject_of
from pilothouse.features.commits.payload import Payload
from pilothouse.pipeline.core import Core
from pilothouse.sessions.session import Authorization, Session


class Commits:
    """Keeps one session's held commits, and what its pages must not send again by themselves.

    Its methods return the held commits that a request must wait for. Unless one of them has sent or
    dropped the request by then, it may leave.
    """

    def __init__(self, core: Core, session: Session, actions: Actions, log: ChangeLog) -> None:
        self._core = core
        self._session = session
        self._actions = actions
        self._drafts = Drafts()
        self._draft_approver = ""
        self._log = log
        self._held: list[HeldCommit] = []
        # By content: what was refused, or was sent once while its page kept repeating it.
        self._finished = LatestValues[Action]()
        self._refused_routes = LatestValues[None]()

    def was_refused(self, payload: Payload) -> bool:
        """Says whether the last commit to this endpoint and operation was refused."""
        return route_of(payload) in self._refused_routes

    def keep_page(self, outgoing: Outgoing) -> list[HeldCommit]:
        """Delays a tab's next page while a request of the last is held, which it would cancel."""
        if not outgoing.is_document or self._session.helm:
            return []
        tabs = ((held, held.action.tab) for held in self._held)
        awaited = [held for held, tab in tabs if tab and tab.target_id == outgoing.frame]
        for held in awaited:
            held.note_blocked_page()
        return awaited

    async def take_if_known(
        self, request: CommitRequest, source: Attribution | None
    ) -> list[HeldCommit] | None:
        """Deals with a request that repeats a held or finished one, and otherwise returns None.

        Such a request counts as a commit however it seems to have been caused.
        """
        payload, action = request.payload, source.action if source else None
        is_direct = bool(source and source.tie is Tie.DIRECT)
        if is_direct and action and action.kind is Kind.TRUSTED:
            return None
        if evidence.of_request(payload) is Evidence.HARMLESS:
            return None
        held = next((each for each in reversed(self._held) if each.has_route(payload)), None)
        if held and not (is_direct and action and action.began > held.action.began):
            if held.takes_more:
                return await self.take(request, Attribution(held.action, Tie.DIRECT))
            if held.has_content(payload):
                self._finished.put(payload.content, held.action)
        if not (earlier := self._finished.get(payload.content)):
            return None
        if not (source and action and action.began > earlier.began) or not (
            is_direct or action.kind is Kind.TRUSTED or words.label_commits(action.label)
        ):
            await request.outgoing.drop()  # the page is trying again by itself
            return []
        if subject_of(action, payload) == subject_of(earlier, payload):
            return await self.take(request, source)
        # Neither the approval nor the grant of another control carries it.
        again = replace(
            earlier, step=action.step, entry=action.entry, began=action.began, is_approved=False
        )
        again.repeated_by = action
        return await self.take(request, Attribution(again, Tie.DIRECT))

    async def take(self, request: CommitRequest, source: Attribution) -> list[HeldCommit]:
        """Lets a commit's request leave if it is allowed, and otherwise holds or drops it."""
        core, session, payload = self._core, self._session, request.payload
        action = source.action
        draft_is_approved = self._drafts.answer_for(action, payload)
        if not (self._actions.is_sure(source) or draft_is_approved is not None):
            action = self._stand_in(action)
        if action.shown and not _is_as_shown(action.shown, payload):
            action.is_approved = False
        action.shown = None
        action.note_request(source.tie)
        needs, refusal = needs_of(core, session, action, payload), None
        try:
            asks = core.permissions.needing_approval(needs, session, Authorization(action.agent))
        except Failure as failure:
            refusal = failure
        own = [h for h in self._held if h.action is action or is_same_field(h.action, action)]
        waiting = [each for each in own if each.takes_more]
        is_allowed = not refusal and (not asks or action.is_approved or draft_is_approved)
        if is_allowed and not any(each.has_route(payload) for each in waiting):
            self._forget(payload)
            approver = action.approver if action.is_approved else self._draft_approver
            allowed_by = (
                approver if asks else core.permissions.allowed_by(needs, session, action.agent)
            )
            self._log.note_allowed(action, payload, allowed_by)
            return [held for held in self._held if not held.takes_more]  # so that none overtakes
        if draft_is_approved is False:
            await request.outgoing.drop()
            self._drafts.remind(session, action)
            return []
        held = next((each for each in waiting if each.accepts(payload)), None)
        if not held:
            held = HeldCommit(
                core, session, self._log, action, refusal, after=next(reversed(waiting), None)
            )
            self._held.append(held)
            spawn(self._settle(held))
        held.add(request, needs)
        return [held]

    def _stand_in(self, action: Action) -> Action:
        """Returns an action for a request that may be another's, which no answer about it covers.

        An action that has sent nothing yet keeps its control, as the best guess for the prompt.
        """
        control = ControlFacts(page_url=action.control.page_url)
        if not action.has_sent and action.promises_change:
            control = action.control
        elif not action.has_sent:
            control = replace(action.control, name="")
        return replace(action, control=control, is_approved=False, shown=None, question="")

    async def _settle(self, held: HeldCommit) -> None:
        try:
            await held.settle(self._note_answer)
        finally:
            self._held.remove(held)

    def _note_answer(self, held: HeldCommit, approved: bool) -> None:
        """Notes what a held commit's answer means for the requests that come later."""
        action = held.action
        action.note_answer(approved)
        if approved and is_draft(action, held.payloads):
            self._draft_approver = action.approver
        if approved or held.was_denied:
            self._drafts.note_answer(action, held.payloads, approved)
        for payload in held.payloads:
            self._forget(payload)
            if not approved:
                self._refused_routes.put(route_of(payload), None)
            if not approved or payload.content in held.repeated:
                self._finished.put(payload.content, action)

    def _forget(self, payload: Payload) -> None:
        self._finished.pop(payload.content, None)
        self._refused_routes.pop(route_of(payload), None)


def _is_as_shown(control: ControlFacts, payload: Payload) -> bool:
    """Says whether a form's request has the values that its prompt showed.

    A script may lay a value out anew as the form is sent, so only letters and digits count.
    """

    def bare(text: str) -> str:
        return "".join(filter(str.isalnum, text[:1000])).casefold()

    for field in control.fields:
        sent = [bare(value) for name, value in payload.fields if name == field.name]
        is_plain = field.kind == "text" and field.is_visible and not field.is_private
        if is_plain and sent and field.value and bare(field.value) not in sent:
            return False
    return True
