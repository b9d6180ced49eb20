"""Runs one step, and checks what came of it."""

import logging
import sqlite3
import time
import traceback
from collections.abc import Awaitable, Callable
from typing import Any

from playwright.async_api import Error

from pilothouse.base.concurrency import Errand, TimeLimit
from pilothouse.base.effects import Effect, Need
from pilothouse.base.failures import Category, Failure, NextAction, blocked, refused
from pilothouse.base.origins import is_site, origin_of
from pilothouse.browser.errors import LEAVE_STUCK_TAB, explain
from pilothouse.browser.session_browser import Browsing, Stop
from pilothouse.browser.spelled_values import hiding_spelled_values
from pilothouse.browser.tab import Tab
from pilothouse.pipeline import artifacts, pages
from pilothouse.pipeline.call import Call, Report
from pilothouse.pipeline.core import Harbour
from pilothouse.pipeline.crashes import crash_during
from pilothouse.pipeline.gate import flags_origin
from pilothouse.pipeline.learn_secrets import learn_private_fields
from pilothouse.pipeline.prepare import launch_options, prepared
from pilothouse.pipeline.verbs import dialogs
from pilothouse.pipeline.verbs.context import NeedsPerson, Stage
from pilothouse.pipeline.verbs.outcome import Outcome, Shortfall
from pilothouse.pipeline.verbs.parser import parse_step
from pilothouse.pipeline.verbs.table import Reach
from pilothouse.sessions.permissions import Unapproved
from pilothouse.sessions.restore import saving_of
from pilothouse.sessions.session import DialogOpened

RunInner = Callable[[dict[str, Any]], Awaitable[dict[str, Any]]]


async def run_step(harbour: Harbour, call: Call, run_inner: RunInner) -> None:
    """Adds the step's report to the call, or raises if it must wait for a person first."""
    session, step = call.session, call.remaining[0]
    answered = call.ticket if call.ticket and call.ticket.info.kind != "approval" else None
    own_limit = call.plan.timeout_ms and int(call.plan.timeout_ms - call.spent_ms)
    stage = Stage(
        harbour,
        session,
        step,
        call.clearance,
        call.caller.folder,
        launch_options(call),
        {flags_origin(call): call.plan.options.values["headers"] or {}},
        own_limit,
        answered,
        run_inner,
    )
    started_at, started = time.time(), time.monotonic()
    queued = step.reach is not Reach.NOTHING
    if queued:
        _report_earlier_stops(call)
    result: Outcome | Failure
    limit = TimeLimit(call.left_ms / 1000, strict=bool(call.plan.timeout_ms))
    in_browser = queued and step.reach is not Reach.SESSION
    began_in: tuple[Browsing, Tab] | None = None
    if step.verb.name == "close":
        pages.note_closing(harbour, call)
    try:
        with stage.handles, Errand().running(session.steps if queued else [], harbour.beacon):
            artifacts.refuse_recorded(harbour, call.plan.output, *step.with_role("output"))
            with limit.running():
                async with prepared(harbour, call, step):
                    if in_browser and session.tab:
                        began_in = stage.browsing, session.tab
                    result = await _perform(stage)
    except (NeedsPerson, Unapproved):
        raise
    except DialogOpened:
        result = dialogs.interrupted(stage)
    except Exception as error:
        result = as_failure(error, call)
    finally:
        call.spent_ms += (time.monotonic() - started - limit.uncounted) * 1000
    if began_in:
        result = await crash_during(harbour, session, *began_in, step) or result
    if in_browser:
        pages.note_use(harbour, call, step, done=isinstance(result, Outcome))
        await _tend_restored_state(stage, done=isinstance(result, Outcome))
    if queued and session.browsing and session.browsing.stops:
        stops, session.browsing.stops = session.browsing.stops, []
        result = _stopped(call, stops[0])
    result.details |= stage.details
    call.reports.append(_verified(call, stage, result, started_at))
    call.detour, call.discovered = None, set()
    if answered:
        call.ticket = None


async def _perform(stage: Stage) -> Outcome:
    step = stage.step
    if step.reach is Reach.PAGE or (step.reach is Reach.REOPEN and stage.session.tab):
        await dialogs.clear_the_way(stage, leaving=step.reach is Reach.REOPEN)
    if step.reach in (Reach.PAGE, Reach.BROWSER):
        await learn_private_fields(stage.session)
    for path in step.with_role("output"):
        path.parent.mkdir(parents=True, exist_ok=True)
    stage.began = time.monotonic()
    assert step.verb.handler
    async with hiding_spelled_values(stage.tab if step.only_looks else None, stage.session.private):
        return await step.verb.handler(stage, **step.values)


async def _tend_restored_state(stage: Stage, *, done: bool) -> None:
    """Notes a step that may be a sign-in, and makes the checks that wait for the first page."""
    session, step = stage.session, stage.step
    if not (session.browsing and session.options.restore):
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
            return refused(f"Pilothouse cannot use its database: {error}. Is the disk full?")
        case OSError():
            return refused(f"{error.strerror or error}: {error.filename or 'no file named'}")
    # The message may quote what the agent or a page said, so only the place is logged.
    where = "".join(traceback.format_tb(error.__traceback__))
    logging.getLogger(__name__).error("%s in a call:\n%s", type(error).__name__, where)
    return refused(f"Pilothouse failed ({type(error).__name__}: {error}). See `pilothouse doctor`.")


def _report_earlier_stops(call: Call) -> None:
    if browsing := call.session.browsing:
        for stop in browsing.stops:
            why = stop.reason.message if isinstance(stop.reason, Failure) else "`open` it to ask."
            call.session.notify(f"The page was kept from going to {stop.passage.url} {why}")
        browsing.stops = []


def _stopped(call: Call, stop: Stop) -> Failure:
    """The step led to a document that the barrier held back."""
    url, tab = stop.passage.url, call.session.tab
    if not isinstance(stop.reason, Need):
        return blocked(f"The navigation to {url} was stopped. {stop.reason.message}")
    if stop.passage.method != "GET":
        return blocked(
            f"A form for {url} was not sent, because {stop.reason} is not approved.",
            NextAction(
                "ask-for-origin",
                "Have the site approved, then come back to this tab and send the form again.",
                ("tab", "new", origin_of(url)),
            ),
        )
    same_tab = tab and tab.target_id == stop.passage.target_id
    words = ["open", "--", url] if same_tab else ["tab", "new", "--", url]
    call.detour = parse_step(words, call.caller.folder)
    raise Unapproved(stop.reason)


def _verified(call: Call, stage: Stage, result: Outcome | Failure, started_at: float) -> Report:
    report = Report(call.plan.steps[len(call.reports)], result)
    for artifact in result.artifacts if isinstance(result, Outcome | Shortfall) else []:
        found = artifacts.examine(artifact, stage.step.requested(artifact.path), started_at)
        report.artifacts.append(found)
        if found["status"] == "saved":
            chosen = bool(artifact.recording) or artifact.path in stage.step.with_role("output")
            artifacts.remember(call.session, found["path"], artifact.kind, chosen=chosen)
        elif not artifact.recording:  # its verb has said how it stands
            problem = {"unverified": f"is not a valid {artifact.kind}", "stale": "is an old file"}
            message = f"{artifact.path} {problem.get(found['status'], 'was not written')}."
            report.result = Failure(Category.ARTIFACT_MISSING, message)
    return report
