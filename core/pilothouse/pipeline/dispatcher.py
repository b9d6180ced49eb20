"""The pipeline's entrance. It also keeps the calls that wait for a person, so they can resume."""

import math
import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

import anyio

from pilothouse.base.concurrency import Interruptible, spawn
from pilothouse.base.failures import Category, Failure, invalid
from pilothouse.browser.errors import as_failure
from pilothouse.pipeline.admit import Input, admit
from pilothouse.pipeline.call import Call, StepResult
from pilothouse.pipeline.caller import Caller, Reply
from pilothouse.pipeline.core import Core
from pilothouse.pipeline.executor import CallExecutor, Progress, failure_of
from pilothouse.pipeline.reply import present, present_refusal
from pilothouse.pipeline.verbs.builtin import CONFIRM, DENY
from pilothouse.pipeline.verbs.outcome import Outcome
from pilothouse.pipeline.verbs.parser import WantsStdin

Vet = Callable[[dict[str, Any]], Awaitable[None]]  # awaited before each of a script's calls
_RESUMABLE = (Category.CONFIRMATION_REQUIRED, Category.OPERATOR_IN_CONTROL)


class Dispatcher:
    def __init__(self, core: Core) -> None:
        self._core = core
        self._unfinished: list[Call] = []
        self._announced: dict[str, tuple[Call, float]] = {}  # by ticket id, with when to forget

    async def call(
        self,
        caller: Caller,
        raw: Any,
        progress: Progress,
        vet: Vet | None = None,
        script: Call | None = None,
    ) -> Reply:
        try:
            self._core.config.refresh()
            given = Input(caller, raw)
            call = self._repeated(given) or await admit(self._core, caller, given, script)
            call = self._duplicate_create(call) or call
            call.joined.add(caller.id)
            if call.plan.verb is CONFIRM:
                call = self._by_request(call)
            elif call.plan.verb is DENY:
                return await self._withdraw(call)
            elif not call.entry:
                self._begin(call)
        except Exception as error:
            return self._refuse(caller, raw, as_failure(error), script)
        return await self._join(call, progress, vet)

    async def dispatch(self, caller: Caller, raw: Any) -> Reply:
        """As `call`, for a caller inside the hub, which wants no news of the call's progress."""
        return await self.call(caller, raw, lambda _: None)

    async def sweep(self) -> None:
        """End the calls whose agents never came back for the answer, and keep prompts true."""
        self._core.expire_requests()
        for call in list(self._unfinished):
            request = call.request
            if _is_due_for_review(call):
                call.review_at = math.inf
                spawn(self._review(call))
            elif request and not request.pending and not call.waiters:
                unused = time.time() - request.settled_at
                late = unused > self._keep_seconds
                if request.granted and unused > self._core.config.settings.policy.expire_seconds:
                    failure = Failure(Category.POLICY_BLOCKED, "The answer expired unused.")
                    await self._finish(call, failure)
                elif late or request.state in ("withdrawn", "expired"):
                    await self._join(call, lambda _: None)
        self._announced = {
            id: (call, until)
            for id, (call, until) in self._announced.items()
            if call.reply is None or time.time() < until
        }

    async def _review(self, call: Call) -> None:
        began, inner = time.monotonic(), partial(self._inner, call, None)
        try:
            if call.request and call.request.pending:
                executor = CallExecutor(self._core, call, lambda _: None, inner)
                await executor.renew_prompt(call.request)
        finally:
            # Less often for a page that is slow to read, or that never stops changing.
            now = time.monotonic()
            call.review_at = now + max(10 * (now - began), 2.0**call.renewals - 2)

    @property
    def _keep_seconds(self) -> float:
        return max(self._core.config.settings.policy.expire_seconds, 60)

    def _repeated(self, given: Input) -> Call | None:
        identity = given.identity
        for call in self._unfinished:
            if call.identity == identity and call.request and call.request.state != "withdrawn":
                # A denial is about the page that was shown, as an approval is.
                denied = call.shown if call.request.state == "denied" else None
                if not (denied and denied.has_moved(self._core, call.session)):
                    return call
        return None

    def _duplicate_create(self, call: Call) -> Call | None:
        """Finds the unfinished call that creates the same session, so that nobody is asked twice."""

        def terms(each: Call) -> tuple[object, ...]:
            plan = each.plan
            return plan.creates_session, each.session, plan.output, plan.options.values["json"]

        if not call.plan.creates_session:
            return None
        return next((each for each in self._unfinished if terms(each) == terms(call)), None)

    def _by_request(self, asking: Call) -> Call:
        id = asking.plan.steps[0].values["id"]
        waiting = (c for c in self._unfinished if c.request and c.request.info.id == id)
        call = self._announced[id][0] if id in self._announced else next(waiting, None)
        if call is None or call.task or not _may_follow(asking.caller, call):
            raise invalid(
                f"You have no request {id}. It may have expired, or the hub may have restarted "
                "since; repeat the call to ask again."
            )
        return call

    async def _withdraw(self, asking: Call) -> Reply:
        call = self._by_request(asking)
        request = call.request
        if request is None or call.reply:
            raise invalid("That request has been settled, and its call has gone on.")
        self._core.requests.settle(request, "withdrawn", "The agent withdrew it.")
        request.state = "withdrawn"  # an approval that was not used yet goes too
        if not call.waiters:
            await self._join(call, lambda _: None)
        self._begin(asking)
        outcome = Outcome({"denied": True}, f"Withdrew request {request.info.id}.")
        asking.reports.append(StepResult(asking.plan.steps[0], outcome))
        return await self._finish(asking, None)

    def _begin(self, call: Call) -> None:
        call.begin_entry(self._core.journal)
        self._unfinished.append(call)

    def _refuse(self, caller: Caller, raw: Any, failure: Failure, script: Call | None) -> Reply:
        owner = caller.task or script
        reply = present_refusal(raw, failure, owner.session.redactor if owner else None)
        if isinstance(failure, WantsStdin):
            return reply | {"wantsStdin": True}
        self._core.journal.add(
            "call",
            caller.agent,
            owner.session.name if owner else "",
            reply["details"]["command"],
            failure.category,
            detail=reply["error"],
            parent=owner.entry if owner else None,
        )
        return reply

    async def _join(self, call: Call, progress: Progress, vet: Vet | None = None) -> Reply:
        executor = CallExecutor(self._core, call, progress, partial(self._inner, call, vet))
        call.waiters += 1
        try:
            # Those who repeat a call wait here, so it runs once and all get its reply.
            async with call.lock:
                return call.reply or await self._run(call, executor)
        except anyio.get_cancelled_exc_class():
            parked = call.announced and call.request
            if call.waiters == 1 and not call.reply and not parked:
                why = "Its task has ended." if call.task else "The caller went away."
                await self._finish(call, Failure(Category.ABORTED, why))
            raise
        finally:
            call.waiters -= 1
            call.session.used_at = time.monotonic()

    async def _run(self, call: Call, executor: CallExecutor) -> Reply:
        try:
            with Interruptible(call.summary()).running(call.session.calls, self._core.changes):
                await executor.run()
        except Exception as error:
            failure = failure_of(error, call)
            if not (call.request and failure.category in _RESUMABLE) or call.owner:
                return await self._finish(call, failure)
            call.announced = True
            until = call.request.info.expires_at + self._keep_seconds
            self._announced[call.request.info.id] = (call, until)
            return await present(self._core, call, failure)
        return await self._finish(call, None)

    async def _inner(self, script: Call, vet: Vet | None, raw: dict[str, Any]) -> Reply:
        if vet:
            await vet(raw)
        return await self.call(script.caller, raw, lambda _: None, script=script)

    async def _clean_up(self, script: Call) -> Failure | None:
        session, failure = script.session, None
        try:
            await self._core.sessions.close(session)
            self._core.sessions.forget(session)
        except Exception as error:
            message = f"The call's own session did not close: {as_failure(error).message}"
            failure = Failure(Category.CLEANUP_FAILED, message)
        script.details[f"{script.plan.command}Session"] = {
            "sessionName": session.name,
            "cleanup": "failed" if failure else "closed",
            "closeCommandArgs": ["--session", session.name, "close"],
        }
        return failure

    async def _finish(self, call: Call, failure: Failure | None) -> Reply:
        core = self._core
        with anyio.CancelScope(shield=True):
            self._unfinished.remove(call)
            own = call.plan.own_session
            if call.plan.mode == "script" or (own and own.kind == "temporary"):
                failure = await self._clean_up(call) or failure
            elif own and own.release:
                await own.release(core, call.session)
            call.reply = reply = await present(core, call, failure)
            if call.request:
                core.requests.settle(call.request, "withdrawn", "Its call has ended.")
            core.journal.update(
                call.entry,
                reply["details"].get("failureCategory", "ok"),
                summary=call.summary(),
                detail=reply["error"] or _journal_detail(call, reply),
            )
        return reply


def _is_due_for_review(call: Call) -> bool:
    request, session = call.request, call.session
    waits = request and request.pending and request.info.kind == "approval"
    at_rest = not (session.steps or session.helm)
    has_subject = call.shown and (call.shown.pages or call.shown.files)
    return bool(waits and has_subject and at_rest and time.monotonic() >= call.review_at)


def _may_follow(caller: Caller, call: Call) -> bool:
    """A shell may have changed its folder since, which matters only to an implicit session."""
    if call.session.kind == "implicit":
        return caller.id in call.joined
    return any(map(caller.id.may_be, call.joined))


def _journal_detail(call: Call, reply: Reply) -> str:
    summary, keep = str(reply["details"]["summary"]), call.plan.verb.journal_detail
    return keep(call.plan.steps[0].values, summary) if keep else summary
