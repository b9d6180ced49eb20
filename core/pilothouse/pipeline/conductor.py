"""Takes one call as far as it can go: through the helm, the queue, the gate and its steps."""

import math
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import replace

import anyio

from pilothouse.commands.stage import NeedsPerson
from pilothouse.commands.table import Reach
from pilothouse.failures import Category, Failure, NextAction, blocked
from pilothouse.harbour import Harbour
from pilothouse.pipeline import gate
from pilothouse.pipeline.call import Call
from pilothouse.pipeline.runner import RunInner, run_step
from pilothouse.sessions.checkpoint import Unapproved
from pilothouse.sessions.session import Clearance
from pilothouse.supervision.tickets import Petition, Ticket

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
                await self._await_answer(ticket)
            try:
                await self._take_turn()
            except Unapproved as unapproved:
                if not (call.ticket and call.ticket.needs == unapproved.needs):
                    self._open(await gate.petition(call, unapproved.needs))
                assert call.ticket
                await self._await_answer(call.ticket)
            except NeedsPerson as needed:
                self._open(needed.petition)

    async def _take_turn(self) -> None:
        call = self._call
        async with self._turn():
            while call.remaining and not self._hold():
                gate.check(self._harbour, call)
                if call.ticket and call.ticket.pending:
                    self._withdraw("The policy no longer asks about this.")
                try:
                    await run_step(self._harbour, call, self._inner)
                except Unapproved as unapproved:
                    call.discovered |= unapproved.needs
                if call.left_ms <= 0 and call.remaining:
                    raise Failure(Category.TIMEOUT, f"The call took over {call.plan.budget_ms} ms.")

    def _hold(self) -> str | None:
        call, helm = self._call, self._harbour.helm
        if call.plan.mode != "script" and call.remaining[0].reach is Reach.NOTHING:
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
            if not await self._wait(lambda: not self._hold()):
                raise Failure(
                    Category.OPERATOR_IN_CONTROL,
                    f"{self._hold()}, so this did not run. Repeat it to go on waiting.",
                )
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
        session.clearance = call.clearance
        if not session.browsing:
            session.agent = call.caller.agent
        try:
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

    def _open(self, petition: Petition) -> None:
        call = self._call
        self._withdraw("The page changed, so the agent asks again.")
        if call.task:
            petition = replace(petition, title=f"{petition.title}, for a task")
        session, parent = call.session, call.maker.entry if call.maker else None
        call.ticket = self._harbour.tickets.open(
            petition, call.caller.agent, session.name, session.redactor, parent
        )
        if call.task:
            call.task.tickets.append(call.ticket)

    def _withdraw(self, why: str) -> None:
        if self._call.ticket:
            self._harbour.tickets.settle(self._call.ticket, "withdrawn", why)
            self._call.ticket = None

    async def _await_answer(self, ticket: Ticket) -> None:
        call, harbour = self._call, self._harbour
        if ticket.pending:
            linked = ticket.info.kind == "handoff" and harbour.links.connected(call.session, "live")
            attended = bool(harbour.helm.consoles or linked or call.task)
            if attended:
                self._progress(f"Waiting for the operator ({ticket.info.id}): {ticket.info.title}")
            if not await self._wait(lambda: not (attended and ticket.pending)) or ticket.pending:
                harbour.journal.update(call.entry, "waiting")
                raise _unanswered(ticket, attended)
        if not ticket.granted:
            lost = ticket.state == "withdrawn" and call.session.died
            raise call.session.loss() if lost else _declined(ticket)
        if ticket.info.kind == "approval":
            if call.session.closed_at > ticket.info.created_at:
                raise blocked("The session was closed after this was approved. Repeat the call.")
            call.clearance.approved.update(ticket.needs)
            call.ticket = None
            for need in ticket.needs:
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
    what = {
        "expired": "Nobody answered in time, so the request expired as denied.",
        "withdrawn": "The request was withdrawn.",
        "failed": "The operator could not do it.",
    }.get(ticket.state, "The operator denied this.")
    failure = blocked(f"{what} Reason: {ticket.words}" if ticket.words else what)
    failure.details = {"confirmationId": ticket.info.id, "requestOutcome": ticket.state}
    return failure
