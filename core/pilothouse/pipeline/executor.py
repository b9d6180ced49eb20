"""Takes one call as far as it can go: through the helm, the queue, the gate and its steps."""

import math
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from pathlib import Path

import anyio

from pilothouse.base.effects import Effect
from pilothouse.base.failures import Category, Failure, NextAction, blocked
from pilothouse.pipeline import approvals, prompts, sharing
from pilothouse.pipeline.call import Call
from pilothouse.pipeline.core import Harbour
from pilothouse.pipeline.prepare import refuse_before_asking
from pilothouse.pipeline.run_step import RunInner, run_step
from pilothouse.pipeline.shown import Shown
from pilothouse.pipeline.verbs.context import NeedsPerson
from pilothouse.pipeline.verbs.table import Reach
from pilothouse.sessions.permissions import Unapproved
from pilothouse.sessions.requests import Petition, Ticket
from pilothouse.sessions.session import Clearance
from pilothouse.storage.journal import Query

Progress = Callable[[str], None]


class Conductor:
    """Lives for one attempt. What must last until the agent's next one is kept in the call."""

    def __init__(self, harbour: Harbour, call: Call, progress: Progress, inner: RunInner) -> None:
        self._harbour = harbour
        self._call = call
        self._progress = progress
        self._inner = inner
        self._gives_up_at = anyio.current_time() + harbour.config.settings.policy.wait_seconds

    async def proceed(self) -> None:
        call = self._call
        while call.remaining:
            # An approval is looked at after the gate, in case the page has moved on meanwhile.
            ticket = call.ticket
            if ticket and not (ticket.pending and ticket.info.kind == "approval"):
                await self._await_answer()
            try:
                await self._take_turn()
            except Unapproved as unapproved:
                ticket, changed = call.ticket, isinstance(unapproved, approvals.Changed)
                if changed or not (ticket and ticket.needs == unapproved.needs):
                    self._open(*await self._prompt(unapproved))
                await self._await_answer()
            except NeedsPerson as needed:
                approvals.note_pause(self._harbour, call)
                self._open(needed.petition, call.shown)

    async def renew_prompt(self, ticket: Ticket) -> None:
        """Replaces the call's prompt if what it shows has changed. Nothing runs."""
        call, harbour = self._call, self._harbour
        async with anyio.create_task_group() as renewing:

            async def end_when_overtaken() -> None:
                # Where a person goes at the helm is not for a prompt or its row.
                await harbour.beacon.until(lambda: not ticket.pending or call.session.helm)
                renewing.cancel_scope.cancel()

            renewing.start_soon(end_when_overtaken)
            with suppress(Unapproved, Failure):  # the call meets the same when it goes on
                try:
                    await approvals.check(harbour, call)
                except approvals.Changed as changed:
                    petition, shown = await self._prompt(changed)
                    if ticket.pending and not call.session.helm:
                        self._open(replace(petition, expires_at=ticket.info.expires_at), shown)
                        call.renewals += 1
            renewing.cancel_scope.cancel()

    async def _prompt(self, unapproved: Unapproved) -> tuple[Petition, Shown]:
        call, needs = self._call, unapproved.needs
        changes = unapproved.changes if isinstance(unapproved, approvals.Changed) else []
        shown = await approvals.what_to_show(self._harbour, call, needs)
        return await prompts.petition(call, needs, shown, changes), shown

    async def _take_turn(self) -> None:
        call, harbour = self._call, self._harbour
        async with self._turn():
            while call.remaining and not self._hold():
                try:
                    await approvals.check(harbour, call)
                    await approvals.prepare_step(harbour, call)
                except approvals.Changed:
                    if not self._hold():  # or the prompt would say where a person has gone
                        raise
                except Unapproved:
                    refuse_before_asking(call)
                    raise
                if self._hold():  # it began while the page was read
                    break
                if call.ticket and call.ticket.pending:
                    self._withdraw("The policy no longer asks about this.")
                    call.ticket = None
                await self._run_step()
                if call.left_ms <= 0 and call.remaining:
                    raise Failure(Category.TIMEOUT, f"The call took over {call.plan.budget_ms} ms.")
            approvals.note_pause(harbour, call)

    async def _run_step(self) -> None:
        call, harbour = self._call, self._harbour
        step, was_open = call.remaining[0], bool(call.session.browsing)
        self._move_entry()
        try:
            await run_step(harbour, call, self._inner)
        except Unapproved as unapproved:
            call.discovered |= unapproved.needs
            return
        for artifact in call.reports[-1].artifacts:
            if artifact["status"] in ("saved", "unverified") and "recording" not in artifact:
                harbour.outputs.note(Path(artifact["path"]))
        if step.reach is not Reach.NOTHING:
            sharing.tell_owner(call, was_open)

    def _move_entry(self) -> None:
        """Gives a call that has waited a new row, if other rows have come after its own."""
        call, journal = self._call, self._harbour.journal
        waited, call.waited = call.waited, False
        if not waited:
            return
        later = journal.latest(Query(), len(call.own_entries) + 1, since=call.entry + 1)
        if any(row.id not in call.own_entries for row in later):
            first = call.entry
            call.begin_entry(journal)
            journal.update(first, "waited", detail="It went on later, in a row of its own.")

    def _hold(self) -> str | None:
        call, helm = self._call, self._harbour.helm
        pageless = call.remaining[0].reach is Reach.NOTHING and not approvals.depends_on_page(call)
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
        sharing.check(self._harbour, call)
        if all(step.reach is Reach.NOTHING for step in call.remaining):
            yield
            return
        if call.remaining[0].verb.under_task == "cancels":  # now, or its step would keep the turn
            self._harbour.tasks.cancel_within(session)
        with anyio.move_on_after(call.left_ms / 1000) as queueing:
            await session.turn.acquire()
        if queueing.cancelled_caught:
            raise Failure(
                Category.TIMEOUT, "An earlier call kept the session busy; this did not run."
            )
        try:
            sharing.check(self._harbour, call)  # another agent may have opened it meanwhile
            sharing.enter(call)
            session.clearance = call.clearance
            yield
        finally:
            session.clearance = Clearance(call.caller.agent, blanket=call.clearance.blanket)
            session.turn.release()

    async def _wait(self, condition: Callable[[], object]) -> bool:
        call, journal = self._call, self._harbour.journal
        journal.update(call.entry, "waiting", summary=call.summary())
        # The calls of a script or a task wait for as long as it may run.
        seconds = math.inf if call.maker else self._gives_up_at - anyio.current_time()
        if met := await self._harbour.beacon.until(condition, seconds):
            journal.update(call.entry, "running")
        return met

    def _open(self, petition: Petition, shown: Shown | None) -> None:
        call = self._call
        self._withdraw("What it showed has changed, so the agent asks again.")
        if call.task:
            petition = replace(petition, title=f"{petition.title}, for a task")
        session, parent = call.session, call.maker.entry if call.maker else None
        call.ticket = self._harbour.tickets.open(
            petition, call.caller.agent, session.name, session.redactor, parent
        )
        call.shown = shown
        call.own_entries.add(call.ticket.entry)
        call.waited |= petition.kind == "approval"
        if call.task:
            call.task.tickets.append(call.ticket)

    def _withdraw(self, why: str) -> None:
        if self._call.ticket:
            self._harbour.tickets.settle(self._call.ticket, "withdrawn", why)

    @property
    def _ticket(self) -> Ticket:
        """Read anew after each wait, since `renew_prompt` may have replaced it."""
        assert self._call.ticket
        return self._call.ticket

    async def _await_answer(self) -> None:
        call, harbour = self._call, self._harbour
        if (ticket := self._ticket).pending:
            linked = ticket.info.kind == "handoff" and harbour.links.connected(call.session, "live")
            attended = bool(harbour.helm.consoles or linked or call.task)
            if attended:
                self._progress(f"Waiting for the operator ({ticket.info.id}): {ticket.info.title}")
            await self._wait(lambda: not (attended and self._ticket.pending))
            if (ticket := self._ticket).pending:
                harbour.journal.update(call.entry, "waiting")
                raise _unanswered(ticket, attended)
        if not ticket.granted:
            lost = (
                ticket.state == "withdrawn" and call.session.died and not sharing.is_outsider(call)
            )
            raise call.session.loss() if lost else _declined(ticket)
        if ticket.info.kind == "approval":
            if call.session.closed_at > ticket.info.created_at:
                raise blocked("The session was closed after this was approved. Repeat the call.")
            call.clearance.approved.update(ticket.needs)
            call.ticket = None
            for need in ticket.needs:
                if need.effect is Effect.SHARE:
                    call.session.ownership.guests.add(call.caller.agent)
                if harbour.checkpoint.once_per_origin(need, call.session, call.caller.agent):
                    harbour.grants.give(need, call.caller.agent, call.session.name)


def _unanswered(ticket: Ticket, attended: bool) -> Failure:
    id = ticket.info.id
    wanted = f"approval ({'; '.join(ticket.info.needs)})" if ticket.needs else "an answer"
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


def _declined(ticket: Ticket) -> Failure:
    who = "A viewer of the live link" if ticket.answerer == "link" else "The operator"
    what = {
        "expired": "Nobody answered in time, so the request expired as denied.",
        "withdrawn": "The request was withdrawn.",
        "failed": f"{who} could not do it.",
    }.get(ticket.state, "The operator denied this.")
    failure = blocked(f"{what} Reason: {ticket.words}" if ticket.words else what)
    failure.details = {"confirmationId": ticket.info.id, "requestOutcome": ticket.state}
    failure.details |= {"answeredBy": ticket.answerer} if ticket.answerer else {}
    return failure
