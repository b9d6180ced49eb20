"""Fits held requests into a call: stops the step's clock, ends the step, and tells the agent."""

import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

from playwright.async_api import Error

from pilothouse.base.concurrency import TimeLimit, spawn
from pilothouse.base.failures import REFRESH_REFS, Category, Failure, upstream_error
from pilothouse.browser.session_browser import SAVE_DOWNLOAD
from pilothouse.pipeline import rows
from pilothouse.pipeline.answers import resume_actions
from pilothouse.pipeline.call import Call, HeldStep
from pilothouse.pipeline.core import Core
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs.outcome import Outcome
from pilothouse.pipeline.verbs.step import Step
from pilothouse.pipeline.verbs.table import Requires
from pilothouse.sessions.holds import Hold
from pilothouse.sessions.session import Notice, Session, Viewer

_LOADING_SECONDS = 10


@dataclass
class StepHeld(Exception):
    """Ends a step that cannot go on, because this hold was refused or has had no answer."""

    hold: Hold


def in_the_way(core: Core, call: Call) -> Hold | None:
    """Returns a hold that the call's next step cannot pass. Reads go on while the page answers.

    That includes a refused one that an earlier step of the call caused after it had ended.
    """
    step, done = call.remaining[0], [each.step for each in call.step_results]
    on_page = step.requires in (Requires.PAGE, Requires.REOPEN)
    for hold in core.holds.untold(call.session):
        if hold.pending and (step.acts or (on_page and hold.blocks_page)):
            return hold
        if isinstance(hold.verdict, Failure) and hold.step in done:
            return hold
    return None


@contextmanager
def following(
    ctx: StepContext, limit: TimeLimit, await_verdict: Callable[[Hold], Awaitable[object]]
) -> Iterator[None]:
    """Stops the step's clock while a hold keeps it waiting, and ends it if the wait is in vain."""
    core, session = ctx.core, ctx.session
    known = set(core.holds.untold(session))

    def next_hold() -> Hold | None:
        blocks = ctx.step.requires in (Requires.PAGE, Requires.REOPEN)
        for hold in core.holds.untold(session):
            if hold not in known and (hold.step is ctx.step or (blocks and hold.blocks_page)):
                return hold
        return None

    async def follow() -> None:
        while await core.changes.wait_until(next_hold):
            hold, began = next_hold(), time.monotonic()
            assert hold
            known.add(hold)
            with limit.paused():
                await await_verdict(hold)
            ctx.waited += time.monotonic() - began
            if hold.pending or (isinstance(hold.verdict, Failure) and hold.step is ctx.step):
                break
        if ctx.step.types:  # half a text would do harm of its own
            await core.changes.wait_until(lambda: ctx.awaits_hold or (hold and hold.blocks_page))
        assert hold
        session.interrupt(StepHeld(hold))

    task = spawn(follow())
    try:
        yield
    finally:
        task.cancel()


def of_step(core: Core, session: Session, step: Step) -> list[Hold]:
    """Lists the holds that a step has caused, and that its agent has not been told of."""
    return [hold for hold in core.holds.untold(session) if hold.step is step]


def cut_short(ctx: StepContext, hold: Hold) -> Outcome | Failure:
    """Returns the result of a step that a hold has ended. Its own hold may yet overrule that."""
    if hold.step is not ctx.step:
        return upstream_error(
            "The page began to send an earlier action's form before this could finish. "
            "It may have taken effect, so look before repeating it."
        )
    if paths := ctx.step.with_role("output"):
        message = "The click was made, but its file has not been saved yet."
        save = replace(SAVE_DOWNLOAD, args=(*SAVE_DOWNLOAD.args, str(paths[0])))
        return Failure(Category.DOWNLOAD_NOT_VERIFIED, message, save)
    data = ctx.if_dialog.data if ctx.if_dialog and ctx.step.sends else {}
    text = f"`{ctx.step.verb.name}` reached the page, and its result there was not read back."
    return Outcome(data, text, next_actions=[REFRESH_REFS])


async def conclude(core: Core, call: Call, held: HeldStep) -> None:
    """Lets a call go on once its holds have ended, and adds their verdicts to its step's result.

    If the step has not run, a refusal raises, since the agent may have counted on that request.
    """
    step_result, tab = held.result, call.session.tab
    refusal = next((h.verdict for h in held.holds if isinstance(h.verdict, Failure)), None)
    if tab and not refusal and any(hold.blocks_page for hold in held.holds):
        await core.changes.wait_until(lambda: not tab.loading, _LOADING_SECONDS)
        with suppress(Error):
            await tab.page.wait_for_load_state("domcontentloaded", timeout=5000)
    call.held = call.request = None
    if not (step_result or refusal):
        return  # a notice tells the agent
    for hold in held.holds:
        hold.is_told = True
    reports = [hold.verdict for hold in held.holds if isinstance(hold.verdict, str)]
    if refusal:
        message = "\n".join([refusal.message, *reports])
        failure = Failure(refusal.category, message, details=dict(refusal.details))
        if not step_result:
            failure.message = f"This did not run, because of an earlier action. {message}"
            raise failure
        step_result.result = failure
    else:
        assert step_result
        if tab and held.was_cut_short and call.session.visible_to(Viewer.AGENT):
            reports.append(f"The page is {tab.page.url}")
        if isinstance(result := step_result.result, Outcome):
            result.text = "\n".join([result.text, *reports]).strip()
        else:
            result.message = "\n".join([result.message, *reports])
    call.step_results.append(step_result)
    rows.end_step(core, call, step_result)
    if refusal and call.remaining:  # as any denial does, it ends a batch that does not bail too
        raise Failure(refusal.category, refusal.message, details=dict(refusal.details))


def take_notices(core: Core, call: Call) -> tuple[list[Notice], str | None]:
    """Returns notices of the session's other holds, and the id of one that waits for an answer."""
    notices, waiting = [], None
    own = call.held.holds if call.held else []
    for hold in core.holds.untold(call.session):
        if hold in own:
            continue
        if hold.verdict:
            hold.is_told = True
            verdict = hold.verdict
            notices.append(Notice(verdict.message if isinstance(verdict, Failure) else verdict))
        elif request := hold.request:
            waiting, id = waiting or request.info.id, request.info.id
            text = (
                f"The page's request has not been sent, whatever the page says. It waits for the "
                f"operator ({'; '.join(request.info.needs)}). The request is {id}."
            )
            notices.append(Notice(text, resume_actions(id)))
    return notices, waiting
