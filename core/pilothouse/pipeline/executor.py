"""Takes one call as far as it can go: through the helm, the queue, the gate and its steps."""

import math
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from pathlib import Path

import anyio

from pilothouse.base.effects import Effect
from pilothouse.base.failures import Category, Failure, NextAction, policy_blocked
from pilothouse.pipeline import approvals, prompts, sharing
from pilothouse.pipeline.call import Call
from pilothouse.pipeline.core import Core
from pilothouse.pipeline.prepare import refuse_before_asking
from pilothouse.pipeline.run_step import RunInner, run_step
from pilothouse.pipeline.shown import Shown
from pilothouse.pipeline.step_context import NeedsPerson
from pilothouse.pipeline.verbs.table import Requires
from pilothouse.sessions.permissions import ApprovalNeeded
from pilothouse.sessions.requests import OperatorRequest, RequestDraft
from pilothouse.sessions.session import Authorization
from pilothouse.storage.journal import JournalQuery

Progress = Callable[[str], None]


class CallExecutor:
    """Lives for one attempt. What must last until the agent's next one is kept in the call."""

    def __init__(self, core: Core, call: Call, progress: Progress, inner: RunInner) -> None:
        self._core = core
        self._call = call
        self._progress = progress
        self._inner = inner
        self._gives_up_at = anyio.current_time() + core.config.settings.policy.wait_seconds

    async def proceed(self) -> None:
        call = self._call
        while call.remaining:
            # An approval is looked at after the gate, in case the page has moved on meanwhile.
            request = call.request
            if request and not (request.pending and request.info.kind == "approval"):
                await self._await_answer()
            try:
                await self._take_turn()
            except ApprovalNeeded as unapproved:
                request, changed = call.request, isinstance(unapproved, approvals.Changed)
                if changed or not (request and request.needs == unapproved.needs):
                    self._open(*await self._prompt(unapproved))
                await self._await_answer()
            except NeedsPerson as needed:
                approvals.note_pause(self._core, call)
                self._open(needed.draft, call.shown)

    async def renew_prompt(self, request: OperatorRequest) -> None:
        """Replaces the call's prompt if what it shows has changed. Nothing runs."""
        call, core = self._call, self._core
        async with anyio.create_task_group() as renewing:

            async def end_when_overtaken() -> None:
                # Where a person goes at the helm is not for a prompt or its row.
                await core.changes.wait_until(lambda: not request.pending or call.session.helm)
                renewing.cancel_scope.cancel()

            renewing.start_soon(end_when_overtaken)
            with suppress(ApprovalNeeded, Failure):  # the call meets the same when it goes on
                try:
                    await approvals.check(core, call)
                except approvals.Changed as changed:
                    draft, shown = await self._prompt(changed)
                    if request.pending and not call.session.helm:
                        self._open(replace(draft, expires_at=request.info.expires_at), shown)
                        call.renewals += 1
            renewing.cancel_scope.cancel()

    async def _prompt(self, unapproved: ApprovalNeeded) -> tuple[RequestDraft, Shown]:
        call, needs = self._call, unapproved.needs
        changes = unapproved.changes if isinstance(unapproved, approvals.Changed) else []
        shown = await approvals.what_to_show(self._core, call, needs)
        return await prompts.approval_request(call, needs, shown, changes), shown

    async def _take_turn(self) -> None:
        call, core = self._call, self._core
        async with self._turn():
            while call.remaining and not self._hold():
                try:
                    await approvals.check(core, call)
                    await approvals.prepare_step(core, call)
                except approvals.Changed:
                    if not self._hold():  # or the prompt would say where a person has gone
                        raise
                except ApprovalNeeded:
                    refuse_before_asking(call)
                    raise
                if self._hold():  # it began while the page was read
                    break
                if call.request and call.request.pending:
                    self._withdraw("The policy no longer asks about this.")
                    call.request = None
                await self._run_step()
                if call.left_ms <= 0 and call.remaining:
                    raise Failure(Category.TIMEOUT, f"The call took over {call.plan.budget_ms} ms.")
            approvals.note_pause(core, call)

    async def _run_step(self) -> None:
        call, core = self._call, self._core
        step, was_open = call.remaining[0], bool(call.session.browser)
        self._move_entry()
        try:
            await run_step(core, call, self._inner)
        except ApprovalNeeded as unapproved:
            call.discovered |= unapproved.needs
            return
        for artifact in call.reports[-1].artifacts:
            if artifact["status"] in ("saved", "unverified") and "recording" not in artifact:
                core.outputs.note(Path(artifact["path"]))
        if step.requires is not Requires.NOTHING:
            sharing.tell_owner(call, was_open)

    def _move_entry(self) -> None:
        """Gives a call that has waited a new row, if other rows have come after its own."""
        call, journal = self._call, self._core.journal
        waited, call.waited = call.waited, False
        if not waited:
            return
        later = journal.latest(JournalQuery(), len(call.own_entries) + 1, since=call.entry + 1)
        if any(row.id not in call.own_entries for row in later):
            first = call.entry
            call.begin_entry(journal)
            journal.update(first, "waited", detail="It went on later, in a row of its own.")

    def _hold(self) -> str | None:
        call, helm = self._call, self._core.helm
        pageless = call.remaining[0].requires is Requires.NOTHING and not approvals.depends_on_page(
            call
        )
        if pageless and call.plan.mode != "script":
            return None
        if hold := helm.hold(call.session, call.caller.agent):
            return hold
        exempt = call.task or call.remaining[0].verb.under_task != "waits"
        task = None if exempt else helm.lent.get(call.session)
        return f"{task} is running in this session" if task else None

    @asynccontextmanager
    async def _turn(self) -> AsyncIterator[None]:
        call, session = self._call, self._call.session
        if hold := self._hold():
            self._progress(f"{hold}; waiting.")
            call.waited = True
            if not await self._wait(lambda: not self._hold()):
                raise Failure(
                    Category.OPERATOR_IN_CONTROL,
                    f"{self._hold()}, so this did not run. Repeat it to go on waiting.",
                )
        sharing.check(self._core, call)
        if all(step.requires is Requires.NOTHING for step in call.remaining):
            yield
            return
        if call.remaining[0].verb.under_task == "cancels":  # now, or its step would keep the turn
            self._core.tasks.cancel_within(session)
        with anyio.move_on_after(call.left_ms / 1000) as queueing:
            await session.turn.acquire()
        if queueing.cancelled_caught:
            raise Failure(
                Category.TIMEOUT, "An earlier call kept the session busy; this did not run."
            )
        try:
            sharing.check(self._core, call)  # another agent may have opened it meanwhile
            sharing.enter(call)
            session.authorization = call.authorization
            yield
        finally:
            session.authorization = Authorization(
                call.caller.agent, blanket=call.authorization.blanket
            )
            session.turn.release()

    async def _wait(self, condition: Callable[[], object]) -> bool:
        call, journal = self._call, self._core.journal
        journal.update(call.entry, "waiting", summary=call.summary())
        # The calls of a script or a task wait for as long as it may run.
        seconds = math.inf if call.maker else self._gives_up_at - anyio.current_time()
        if met := await self._core.changes.wait_until(condition, seconds):
            journal.update(call.entry, "running")
        return met

    def _open(self, draft: RequestDraft, shown: Shown | None) -> None:
        call = self._call
        self._withdraw("What it showed has changed, so the agent asks again.")
        if call.task:
            draft = replace(draft, title=f"{draft.title}, for a task")
        session, parent = call.session, call.maker.entry if call.maker else None
        call.request = self._core.requests.open(
            draft, call.caller.agent, session.name, session.redactor, parent
        )
        call.shown = shown
        call.own_entries.add(call.request.entry)
        call.waited |= draft.kind == "approval"
        if call.task:
            call.task.requests.append(call.request)

    def _withdraw(self, why: str) -> None:
        if self._call.request:
            self._core.requests.settle(self._call.request, "withdrawn", why)

    @property
    def _ticket(self) -> OperatorRequest:
        """Read anew after each wait, since `renew_prompt` may have replaced it."""
        assert self._call.request
        return self._call.request

    async def _await_answer(self) -> None:
        call, core = self._call, self._core
        if (request := self._ticket).pending:
            linked = request.info.kind == "handoff" and core.links.connected(call.session, "live")
            attended = bool(core.helm.consoles or linked or call.task)
            if attended:
                self._progress(
                    f"Waiting for the operator ({request.info.id}): {request.info.title}"
                )
            await self._wait(lambda: not (attended and self._ticket.pending))
            if (request := self._ticket).pending:
                core.journal.update(call.entry, "waiting")
                raise _unanswered(request, attended)
        if not request.granted:
            lost = (
                request.state == "withdrawn" and call.session.died and not sharing.is_outsider(call)
            )
            raise call.session.loss() if lost else _declined(request)
        if request.info.kind == "approval":
            if call.session.closed_at > request.info.created_at:
                raise policy_blocked(
                    "The session was closed after this was approved. Repeat the call."
                )
            call.authorization.approved.update(request.needs)
            call.request = None
            for permission in request.needs:
                if permission.effect is Effect.SHARE:
                    call.session.ownership.guests.add(call.caller.agent)
                if core.permissions.once_per_origin(permission, call.session, call.caller.agent):
                    core.grants.give(permission, call.caller.agent, call.session.name)


def _unanswered(request: OperatorRequest, attended: bool) -> Failure:
    id = request.info.id
    wanted = f"approval ({'; '.join(request.info.needs)})" if request.needs else "an answer"
    state = "has not answered yet" if attended else "has no console open (`pilothouse` opens one)"
    return Failure(
        Category.CONFIRMATION_REQUIRED,
        f"This waits for {wanted} from the operator, who {state}. The request is {id}.",
        NextAction(
            "approve-confirmation", "Wait again; only a person can approve.", ("confirm", id)
        ),
        NextAction("deny-confirmation", "Withdraw the request.", ("deny", id)),
        data={"confirmation_required": True, "confirmation_id": id},
        details={"confirmationId": id},
    )


def _declined(request: OperatorRequest) -> Failure:
    who = "A viewer of the live link" if request.answerer == "link" else "The operator"
    what = {
        "expired": "Nobody answered in time, so the request expired as denied.",
        "withdrawn": "The request was withdrawn.",
        "failed": f"{who} could not do it.",
    }.get(request.state, "The operator denied this.")
    failure = policy_blocked(f"{what} Reason: {request.words}" if request.words else what)
    failure.details = {"confirmationId": request.info.id, "requestOutcome": request.state}
    failure.details |= {"answeredBy": request.answerer} if request.answerer else {}
    return failure
