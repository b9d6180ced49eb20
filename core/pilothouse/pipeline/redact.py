"""A call's reports as one result, redacted. Nothing unredacted gets past this module."""

import shlex
from contextlib import suppress
from typing import Any

from pilothouse.base.failures import Category, Failure, NextAction
from pilothouse.pipeline import artifacts, sharing
from pilothouse.pipeline.call import LARGE_INPUT, Call, StepResult
from pilothouse.pipeline.result import RedactedResult
from pilothouse.pipeline.verbs.global_flags import split_options
from pilothouse.pipeline.verbs.outcome import Outcome
from pilothouse.pipeline.verbs.parser import find_verb
from pilothouse.pipeline.verbs.table import Requires, Verb
from pilothouse.redaction import MASK, Redactor
from pilothouse.redaction.excerpts import excerpt


def redact_failure(
    failure: Failure, redactor: Redactor, limit: int | None = None
) -> RedactedResult:
    message = excerpt(redactor, failure.message, limit) if limit else redactor.text(failure.message)
    details, data = _each(failure.details, redactor), redactor.data(failure.data)
    return RedactedResult(
        message, data, failure.category, message, details, list(failure.next_actions)
    )


def redact_call(call: Call, failure: Failure | None) -> RedactedResult:
    """`failure` is what ended the call between steps, if anything did."""
    redactor = call.session.redactor
    steps = [_word_report(report, redactor) for report in call.reports]
    # Together, so that many long steps count as one long text.
    flags, *echoes = redactor.data([call.plan.options.echo, *(s.echo() for s in call.plan.steps)])
    ending = redact_failure(failure, redactor) if failure else None
    redacted = _word_list(call, steps, echoes, ending) if call.plan.is_list else ending or steps[0]
    if redacted.category is Category.TIMEOUT and call.plan.mode != "script":
        _add_progress(call, echoes, redacted)
    if call.plan.mode == "qa" and not failure:
        _add_verdict(steps, redacted)
    redacted.args = call.plan.spell(flags, echoes)
    return redacted


def _each(details: dict[str, Any], redactor: Redactor, from_page: bool = False) -> dict[str, Any]:
    return {key: redactor.data(value, from_page=from_page) for key, value in details.items()}


def _word_report(report: StepResult, redactor: Redactor) -> RedactedResult:
    result = report.result
    if isinstance(result, Outcome):
        page, redactor = result.from_page, redactor.handing_out(result.issued)
        # Together, so that a long text which the data repeats is searched once.
        text, data = redactor.data([result.text, result.data], from_page=page)
        redacted = RedactedResult(
            text,
            data,
            details=_each(result.details, redactor, from_page=True),
            next_actions=list(result.next_actions),
            from_page=page,
            pending=result.pending,
        )
        if result.compacted:
            redacted.compacted = tuple(redactor.data(list(result.compacted), from_page=page))
    else:
        redacted = redact_failure(result, redactor)
    redacted.artifacts = report.artifacts
    return redacted


def _word_list(
    call: Call, steps: list[RedactedResult], echoes: list[list[str]], ending: RedactedResult | None
) -> RedactedResult:
    rows, blocks = [], []
    for index, (command, step) in enumerate(zip(echoes, steps, strict=False)):
        text, data = step.compacted or (step.text, step.data)
        rows.append(
            {
                "index": index,
                "command": command,
                "commandText": shlex.join(command),
                "success": not step.category,
                **step.categories(),
                "summary": step.summary,
                "text": text,
                "data": data,
                "artifacts": step.artifacts,
                "nextActions": format_actions(call, step.next_actions),
            }
            | {key: step.details[key] for key in ("heal",) if key in step.details}
        )
        blocks.append(f"[{index}] {shlex.join(command)}: {step.category or 'ok'}\n{step.text}")
    data = [
        {"command": row["command"], "success": row["success"], "result": s.data, "error": s.error}
        for row, s in zip(rows, steps, strict=True)
    ]
    failed = [index for index, step in enumerate(steps) if step.category]
    total, succeeded = len(call.plan.steps), len(steps) - len(failed)
    redacted = RedactedResult(
        "\n\n".join([f"{succeeded} of {total} steps succeeded.", *blocks]),
        data,
        details={"batchSteps": rows},
        artifacts=[each for step in steps for each in step.artifacts],
        next_actions=steps[-1].next_actions if steps else [],
        from_page=any(step.from_page for step in steps),
    )
    if failed:
        first = steps[failed[0]]
        redacted.category, redacted.next_actions = first.category, first.next_actions
        redacted.error = f"Step {failed[0]} failed: {first.error}"
        redacted.details["batchFailure"] = {
            "failedStep": rows[failed[0]],
            "failureCount": len(failed),
            "successCount": succeeded,
            "totalCount": total,
        }
    if ending:
        redacted.category, redacted.next_actions = ending.category, ending.next_actions
        redacted.error = f"Stopped before step {len(steps)}: {ending.error}"
        redacted.text = f"{redacted.error}\n\n{redacted.text}"
        redacted.details |= ending.details
    return redacted


def _add_progress(call: Call, echoes: list[list[str]], redacted: RedactedResult) -> None:
    redactor, tab = call.session.redactor, call.session.tab
    steps: list[dict[str, Any]] = []
    cut = None
    for index, step in enumerate(call.plan.steps):
        result = call.reports[index].result if index < len(call.reports) else None
        status = "pending" if result is None else "completed"
        if isinstance(result, Failure):
            # A step that was cut short may have had its effect all the same.
            doubtful = result.category is Category.TIMEOUT and not step.verb.repeatable
            status = "unknown" if doubtful else "failed"
        steps.append({"index": index, "args": echoes[index], "status": status})
        cut = cut or (status != "completed" and (step, steps[-1])) or None
    retry = cut[1] if cut and cut[0].verb.repeatable and MASK not in cut[1]["args"] else None
    done = sum(step["status"] == "completed" for step in steps)
    summary = f"{done} of {len(steps)} steps finished before the timeout."
    page = tab and sharing.may_see_session(call) and {"url": tab.page.url, "title": tab.title}
    redacted.details["timeoutPartialProgress"] = {
        "summary": summary,
        "steps": steps,
        "retryStep": retry,
        "currentPage": redactor.data(page or None),
        "artifacts": [
            {
                "path": each["path"],
                "exists": each["exists"],
                "state": state["state"],
                "stepIndex": i,
            }
            for i, report in enumerate(call.reports)
            for each, state in zip(
                report.artifacts, artifacts.verification(report.artifacts)["artifacts"], strict=True
            )
        ],
    }
    if retry:
        reason = "This step is safe to run again."
        first = retry["index"] == 0  # the call's flags may not have taken effect yet
        args = (*(call.plan.options.echo if first else ()), *retry["args"])
        mode = "fresh" if first and call.plan.fresh else None
        redacted.next_actions.append(NextAction("retry-timeout-step", reason, args, mode))
    elif cut and cut[1]["status"] == "unknown":
        reason = "The step may have taken effect; look before repeating it."
        redacted.next_actions.append(
            NextAction("inspect-after-timeout", reason, ("snapshot", "-i"))
        )


def _add_verdict(steps: list[RedactedResult], redacted: RedactedResult) -> None:
    failed = [
        check
        for step in steps
        if step.category
        for check in step.details.get("failedChecks", [step.error])
    ]
    summary = f"QA failed: {failed[0]}" if failed else "QA passed."
    warnings = [warning for step in steps for warning in step.details.get("warnings", [])]
    redacted.details["qaPreset"] = {
        "passed": not failed,
        "summary": summary,
        "failedChecks": failed,
        "warnings": warnings,
    }
    redacted.text = "\n".join([summary, *failed[1:], *(f"Warning: {each}" for each in warnings)])
    redacted.text += "".join(f"\nSaved {each['path']}" for each in redacted.artifacts if not failed)
    not_the_page = (
        Category.POLICY_BLOCKED,
        Category.MISSING_BINARY,
        Category.VALIDATION_ERROR,
        Category.TAB_GONE,
    )
    if failed and redacted.category not in not_the_page:
        redacted.category, redacted.error = Category.QA_FAILURE, summary


def _verb_of(call: Call, action: NextAction) -> Verb | None:
    with suppress(Failure):
        return find_verb(split_options(action.args, call.caller.folder)[1])[0]
    return None


def _is_pageless(verb: Verb | None) -> bool:
    return bool(verb and (verb.requires is Requires.NOTHING or verb.own_session))


def _creates_session(verb: Verb | None) -> bool:
    return bool(verb and verb.own_session and verb.own_session.kind == "created")


def format_actions(call: Call | None, actions: list[NextAction]) -> list[dict[str, Any]]:
    redactor = call.session.redactor if call else Redactor()
    address: dict[str, str] = {}
    if call and call.session.kind != "script":
        namespace, _, name = call.session.name.rpartition("/")
        flags = {"--namespace": namespace, "--session": name * (call.session.kind == "named")}
        address = {flag: value for flag, value in flags.items() if value}
    if call and call.plan.starts_own_session:
        # Its session ended with it, so nothing that is about a page could run.
        address, actions = {}, [each for each in actions if _is_pageless(_verb_of(call, each))]
    spelt = {}
    for action in actions:
        entry: dict[str, Any] = {"id": action.id, "tool": "agent_browser", "reason": action.reason}
        args = redactor.data(list(action.args)) if sum(map(len, action.args)) < LARGE_INPUT else []
        # With a secret masked out of them, the arguments would not run as given.
        if args and args == list(action.args) and MASK not in args:
            mode = {"sessionMode": action.session_mode} if action.session_mode else {}
            missing = [word for flag in address.items() if flag[0] not in args for word in flag]
            if call and missing and _creates_session(_verb_of(call, action)):
                missing = []  # it names its session itself
            entry["params"] = {"args": [*missing, *args], **mode}
        extras = {"safety": action.safety, "artifactPath": action.artifact_path}
        spelt[action.id, action.args] = entry | {
            key: value for key, value in extras.items() if value
        }
    return list(spelt.values())
