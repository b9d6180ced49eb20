"""Writes the journal's rows for a call, and for each step of a batch."""

from contextlib import suppress
from typing import Any

from pilothouse.base.effects import Effect, Permission
from pilothouse.base.failures import Failure
from pilothouse.base.origins import origin_of
from pilothouse.pipeline import sharing
from pilothouse.pipeline.call import Call, StepResult
from pilothouse.pipeline.caller import Reply
from pilothouse.pipeline.core import Core
from pilothouse.pipeline.result import SUMMARY_LIMIT as LINE_LIMIT
from pilothouse.pipeline.verbs.outcome import Outcome
from pilothouse.pipeline.verbs.step import Step
from pilothouse.pipeline.verbs.table import Requires
from pilothouse.redaction.excerpts import excerpt
from pilothouse.storage.journal import CLAIM_LIMIT, DETAIL_LIMIT, SUMMARY_LIMIT


def begin(core: Core, call: Call) -> None:
    """Adds the call's row. If that fails, a call with an effect must not run."""
    plan = call.plan
    call.entry = core.journal.add(
        "call",
        call.caller.agent,
        call.session.name,
        call.summary(),
        "running",
        parent=call.owner.entry if call.owner else None,
        title=_call_title(core, call, done=False),
        **_claims(call),
        **_page(core, call, plan.steps[0]),
        # Verbs with no effect class only end or list things, and must work on a full disk.
        must_succeed=any(step.verb.effect for step in plan.steps),
    )
    if not plan.is_list:
        plan.steps[0].entry = call.entry


def begin_step(core: Core, call: Call, step: Step) -> None:
    """Gives a step that is about to run its row, at the timeline's end if the call has waited."""
    journal, planned = core.journal, call.plan.steps[len(call.step_results)]
    waited, call.waited = call.waited, False
    if waited and (planned.entry or not call.step_results):
        journal.move_to_end(planned.entry or call.entry)
    if planned.entry != call.entry:
        journal.amend(call.entry, outcome="running")
    if not planned.entry:
        planned.entry = journal.add(
            "step",
            call.caller.agent,
            call.session.name,
            call.step_summary(step),
            "running",
            parent=call.entry,
            title=_step_title(core, call, step, done=False),
            **_claims(call),
            **_page(core, call, step),
        )
    else:
        journal.amend(planned.entry, outcome="running", **_page(core, call, step))
    step.entry = planned.entry  # it differs from the planned one if it resumes a navigation


def current(call: Call) -> int:
    """Returns the row of the step that the call is at, or else the call's own."""
    return next((step.entry for step in call.plan.steps[len(call.step_results) :]), 0) or call.entry


def note_controls(core: Core, call: Call, step: Step) -> None:
    """Names in a step's row the controls that it has found."""
    title = _step_title(core, call, step, done=False)
    control = excerpt(call.session.redactor, " → ".join(step.controls), SUMMARY_LIMIT)
    core.journal.amend(step.entry, title=title, control=control, summary=call.step_summary(step))


def note_waiting(core: Core, call: Call) -> None:
    core.journal.update(call.entry, "waiting", summary=call.summary())
    if (entry := current(call)) != call.entry:
        core.journal.update(entry, "waiting")


def note_approval(core: Core, call: Call) -> None:
    """Brings a row up to date whose request was approved while no caller waited for it."""
    entry, held = current(call), call.held
    if not held:
        core.journal.amend(entry, outcome="unused")
    elif held.result and all(isinstance(hold.verdict, str) for hold in held.holds):
        # The step has acted and its request is sent, whether or not the agent ever asks.
        result = held.result.result
        title = _step_title(core, call, held.result.step, done=isinstance(result, Outcome))
        outcome = "ok" if isinstance(result, Outcome) else str(result.category)
        core.journal.update(entry, outcome, title=title)
        if len(call.remaining) == 1:
            core.journal.update(call.entry, outcome, title=_call_title(core, call, done=True))


def end_step(core: Core, call: Call, step_result: StepResult) -> None:
    """Ends the row of a batch's step. A single step's row is the call's, and ends with that."""
    step, result, redactor = step_result.step, step_result.result, call.session.redactor
    if not call.plan.is_list:
        return
    if isinstance(result, Failure):
        outcome, detail = str(result.category), excerpt(redactor, result.message, DETAIL_LIMIT)
    else:
        line = excerpt(redactor, result.text.lstrip(), LINE_LIMIT).partition("\n")[0]
        outcome, detail = "ok", _kept(step, line)
    core.journal.update(
        step.entry,
        outcome,
        summary=call.step_summary(step),
        detail=detail,
        title=_step_title(core, call, step, done=outcome == "ok"),
        **(_page(core, call, step) if _arrives(step) else {}),
    )


def end(core: Core, call: Call, reply: Reply) -> None:
    """Ends the call's row, and that of a step which it has not finished."""
    outcome, step = reply["details"].get("failureCategory", "ok"), call.plan.steps[0]
    summary = str(reply["details"]["summary"])
    detail = reply["error"] or (summary if call.plan.is_list else _kept(step, summary))
    if (entry := current(call)) != call.entry:
        core.journal.update(entry, outcome, detail=detail)
    core.journal.update(
        call.entry,
        outcome,
        summary=call.summary(),
        detail=detail,
        title=_call_title(core, call, done=outcome == "ok"),
        **{name: text for name, text in _claims(call).items() if text},  # `goal` has just set one
        **(_page(core, call, step) if _arrives(step) else {}),
    )


def _kept(step: Step, line: str) -> str:
    """Returns the part of a result's first line that the verb lets the journal keep."""
    keep = step.verb.journal_detail
    if step.private_arguments:  # which the line may quote
        return ""
    return keep(step.values, line) if keep else line


def _call_title(core: Core, call: Call, *, done: bool) -> str:
    steps = call.plan.steps
    if not call.plan.is_list:
        return _step_title(core, call, steps[0], done=done)
    return f"{'Ran' if done else 'Run'} {len(steps)} step{'s' if len(steps) > 1 else ''}"


def _step_title(core: Core, call: Call, step: Step, *, done: bool) -> str:
    if not (words := core.words_for(call.session, step)):
        return ""
    return excerpt(call.session.redactor, words.done if done else words.to_do, SUMMARY_LIMIT)


def _claims(call: Call) -> dict[str, Any]:
    """Returns where the agent works, and what it says it is doing."""
    session = call.session
    reason = call.plan.reason or (call.parent.plan.reason if call.parent else "")
    return {
        "folder": str(call.caller.folder),
        "goal": session.goal if session.agent == call.caller.agent else "",
        "reason": reason and excerpt(session.redactor, reason, CLAIM_LIMIT),
    }


def _arrives(step: Step) -> bool:
    """Whether the step's page is the one that it leads to, and not the one that it began on."""
    return step.verb.effect is Effect.NAVIGATE or bool(step.destination())


def _page(core: Core, call: Call, step: Step) -> dict[str, Any]:
    tab, redactor = call.session.tab, call.session.redactor
    in_browser = step.requires not in (Requires.SESSION, Requires.NOTHING)
    if not (tab and in_browser and sharing.may_see_session(call)):
        return {}
    if not _may_observe(core, call, origin_of(tab.page.url)):
        return {"page_url": origin_of(tab.page.url), "page_title": ""}
    return {
        "page_url": excerpt(redactor, tab.page.url, CLAIM_LIMIT),
        "page_title": excerpt(redactor, tab.title, SUMMARY_LIMIT, from_page=True),
    }


def _may_observe(core: Core, call: Call, origin: str) -> bool:
    """Whether a row may quote a page. An agent that has a shell can read the journal."""
    needs = {Permission(Effect.OBSERVE, origin)}
    with suppress(Failure):
        return not core.permissions.needing_approval(needs, call.session, call.authorization)
    return False
