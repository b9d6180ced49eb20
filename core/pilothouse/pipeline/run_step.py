"""Runs one step, and checks what came of it."""

import logging
import sqlite3
import time
import traceback
from collections.abc import Awaitable, Callable
from typing import Any

from playwright.async_api import Error

from pilothouse.base.concurrency import Interruptible, TimeLimit
from pilothouse.base.effects import Effect, Permission
from pilothouse.base.failures import Category, Failure, NextAction, policy_blocked, upstream_error
from pilothouse.base.origins import is_site, origin_of
from pilothouse.browser.errors import LEAVE_STUCK_TAB, explain
from pilothouse.browser.owner import BlockedNavigation
from pilothouse.browser.session_browser import SessionBrowser
from pilothouse.browser.spelled_values import hiding_spelled_values
from pilothouse.browser.tab import Tab
from pilothouse.pipeline import artifacts, pages
from pilothouse.pipeline.call import Call, StepResult
from pilothouse.pipeline.core import Core
from pilothouse.pipeline.crashes import crash_during
from pilothouse.pipeline.gate import flags_origin
from pilothouse.pipeline.learn_secrets import learn_private_fields
from pilothouse.pipeline.prepare import launch_options, prepared
from pilothouse.pipeline import dialogs
from pilothouse.pipeline.step_context import NeedsPerson
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs.outcome import FailureWithArtifacts, Outcome
from pilothouse.pipeline.verbs.parser import parse_step
from pilothouse.pipeline.verbs.table import Requires
from pilothouse.sessions.permissions import ApprovalNeeded
from pilothouse.sessions.restore import saving_of
from pilothouse.sessions.session import DialogOpened

RunInner = Callable[[dict[str, Any]], Awaitable[dict[str, Any]]]


async def run_step(core: Core, call: Call, run_inner: RunInner) -> None:
    """Adds the step's report to the call, or raises if it must wait for a person first."""
    session, step = call.session, call.remaining[0]
    answered = call.request if call.request and call.request.info.kind != "approval" else None
    own_limit = call.plan.timeout_ms and int(call.plan.timeout_ms - call.spent_ms)
    ctx = StepContext(
        core,
        session,
        step,
        call.authorization,
        call.caller.folder,
        launch_options(call),
        {flags_origin(call): call.plan.options.values["headers"] or {}},
        own_limit,
        answered,
        run_inner,
    )
    started_at, started = time.time(), time.monotonic()
    queued = step.requires is not Requires.NOTHING
    if queued:
        _report_earlier_stops(call)
    result: Outcome | Failure
    limit = TimeLimit(call.left_ms / 1000, strict=bool(call.plan.timeout_ms))
    in_browser = queued and step.requires is not Requires.SESSION
    began_in: tuple[SessionBrowser, Tab] | None = None
    if step.verb.name == "close":
        pages.note_closing(core, call)
    try:
        with ctx.handles, Interruptible().running(session.steps if queued else [], core.changes):
            artifacts.refuse_recorded(core, call.plan.output, *step.with_role("output"))
            with limit.running():
                async with prepared(core, call, step):
                    if in_browser and session.tab:
                        began_in = ctx.browser, session.tab
                    result = await _perform(ctx)
    except (NeedsPerson, ApprovalNeeded):
        raise
    except DialogOpened:
        result = dialogs.interrupted(ctx)
    except Exception as error:
        result = as_failure(error, call)
    finally:
        call.spent_ms += (time.monotonic() - started - limit.uncounted) * 1000
    if began_in:
        result = await crash_during(core, session, *began_in, step) or result
    if in_browser:
        pages.note_use(core, call, step, done=isinstance(result, Outcome))
        await _tend_restored_state(ctx, done=isinstance(result, Outcome))
    if queued and session.browser and session.browser.stops:
        stops, session.browser.stops = session.browser.stops, []
        result = _stopped(call, stops[0])
    result.details |= ctx.details
    call.reports.append(_verified(call, ctx, result, started_at))
    call.detour, call.discovered = None, set()
    if answered:
        call.request = None


async def _perform(ctx: StepContext) -> Outcome:
    step = ctx.step
    if step.requires is Requires.PAGE or (step.requires is Requires.REOPEN and ctx.session.tab):
        await dialogs.clear_the_way(ctx, leaving=step.requires is Requires.REOPEN)
    if step.requires in (Requires.PAGE, Requires.BROWSER):
        await learn_private_fields(ctx.session)
    for path in step.with_role("output"):
        path.parent.mkdir(parents=True, exist_ok=True)
    ctx.began = time.monotonic()
    assert step.verb.handler
    async with hiding_spelled_values(ctx.tab if step.only_looks else None, ctx.session.private):
        return await step.verb.handler(ctx, **step.values)


async def _tend_restored_state(ctx: StepContext, *, done: bool) -> None:
    """Notes a step that may be a sign-in, and makes the checks that wait for the first page."""
    session, step = ctx.session, ctx.step
    if not (session.browser and session.options.restore):
        return
    restoring = saving_of(session).restoring
    privacies = {each.kind.privacy for each in step.given}
    typed = "typed" in privacies and not step.typed_is_harmless
    sets = step.verb.effect is Effect.CREDENTIALS and "secret" in privacies
    if done and (typed or sets or step.verb.name in ("auth login", "state load", "handoff")):
        restoring.entered_at = time.monotonic()
    if restoring.check_due and session.tab and is_site(origin_of(session.tab.page.url)):
        await restoring.check_loaded(session)


def as_failure(error: Exception, call: Call | None = None) -> Failure:
    match error:
        case Failure():
            return error
        case Error():
            return explain(error)
        case TimeoutError() if call:
            message = f"The call did not end in {call.plan.budget_ms} ms."
            return Failure(Category.TIMEOUT, message, *[LEAVE_STUCK_TAB] * bool(call.session.tab))
        case sqlite3.OperationalError():
            return upstream_error(f"Pilothouse cannot use its database: {error}. Is the disk full?")
        case OSError():
            return upstream_error(f"{error.strerror or error}: {error.filename or 'no file named'}")
    # The message may quote what the agent or a page said, so only the place is logged.
    where = "".join(traceback.format_tb(error.__traceback__))
    logging.getLogger(__name__).error("%s in a call:\n%s", type(error).__name__, where)
    return upstream_error(
        f"Pilothouse failed ({type(error).__name__}: {error}). See `pilothouse doctor`."
    )


def _report_earlier_stops(call: Call) -> None:
    if browser := call.session.browser:
        for stop in browser.stops:
            why = stop.reason.message if isinstance(stop.reason, Failure) else "`open` it to ask."
            call.session.notify(f"The page was kept from going to {stop.page_request.url} {why}")
        browser.stops = []


def _stopped(call: Call, stop: BlockedNavigation) -> Failure:
    """The step led to a document that the barrier held back."""
    url, tab = stop.page_request.url, call.session.tab
    if not isinstance(stop.reason, Permission):
        return policy_blocked(f"The navigation to {url} was stopped. {stop.reason.message}")
    if stop.page_request.method != "GET":
        return policy_blocked(
            f"A form for {url} was not sent, because {stop.reason} is not approved.",
            NextAction(
                "ask-for-origin",
                "Have the site approved, then come back to this tab and send the form again.",
                ("tab", "new", origin_of(url)),
            ),
        )
    same_tab = tab and tab.target_id == stop.page_request.target_id
    words = ["open", "--", url] if same_tab else ["tab", "new", "--", url]
    call.detour = parse_step(words, call.caller.folder)
    raise ApprovalNeeded(stop.reason)


def _verified(
    call: Call, ctx: StepContext, result: Outcome | Failure, started_at: float
) -> StepResult:
    report = StepResult(call.plan.steps[len(call.reports)], result)
    for artifact in result.artifacts if isinstance(result, Outcome | FailureWithArtifacts) else []:
        found = artifacts.examine(artifact, ctx.step.requested(artifact.path), started_at)
        report.artifacts.append(found)
        if found["status"] == "saved":
            chosen = bool(artifact.recording) or artifact.path in ctx.step.with_role("output")
            artifacts.remember(call.session, found["path"], artifact.kind, chosen=chosen)
        elif not artifact.recording:  # its verb has said how it stands
            problem = {"unverified": f"is not a valid {artifact.kind}", "stale": "is an old file"}
            message = f"{artifact.path} {problem.get(found['status'], 'was not written')}."
            report.result = Failure(Category.ARTIFACT_MISSING, message)
    return report
