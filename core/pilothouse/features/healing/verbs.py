"""Declares the `intent` verbs, and `audit`, which checks a page against a contract."""

import os
import time
from pathlib import Path
from typing import Any

import anyio
from playwright.async_api import Error

from pilothouse.base.effects import Effect, Permission
from pilothouse.base.failures import REFRESH_REFS, Category, Failure, invalid, policy_blocked
from pilothouse.base.origins import host_of, origin_of
from pilothouse.base.text import iso_time
from pilothouse.browser.errors import explain
from pilothouse.config.loader import ConfigProblem
from pilothouse.features.healing.audit import AuditFinding, audit_intent
from pilothouse.features.healing.candidates import CandidatePool
from pilothouse.features.healing.contracts import Contract, read_contract
from pilothouse.features.healing.intent_verb import INTENT_NAME
from pilothouse.features.healing.page_index import index_frame
from pilothouse.features.healing.service import Intents
from pilothouse.features.healing.trace import mask_personal
from pilothouse.pipeline.navigation import visit
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs import arg_types
from pilothouse.pipeline.verbs.arg_types import ArgContext, ArgType
from pilothouse.pipeline.verbs.outcome import Outcome
from pilothouse.pipeline.verbs.table import Flag, Operand, Requires, verb
from pilothouse.sessions.permissions import OWN_FILES

_RETRY_SECONDS = 0.25


@verb("intent list", Effect.OBSERVE, "List the intents that are known on this page's host.")
async def list_intents(ctx: StepContext) -> Outcome:
    intents, url = ctx.service(Intents), ctx.page.url
    known: dict[str, dict[str, Any]] = {}
    for contract in intents.contracts.refresh():
        for intent in contract.intents if contract.covers(origin_of(url)) else ():
            known[intent] = {"contract": True, "remembered": {}}
    for key, expires_at in intents.cache.keys(host_of(url)).items():
        entry = known.setdefault(key.intent, {"contract": False, "remembered": {}})
        entry["remembered"][key.action] = iso_time(expires_at)
    lines = []
    for intent, entry in sorted(known.items()):
        sources = [*entry["remembered"], *(["contract"] if entry["contract"] else [])]
        lines.append(f"{intent}: {', '.join(sources)}")
    data = [{"intent": intent, **entry} for intent, entry in sorted(known.items())]
    text = "\n".join(lines) or "No intent is known on this host."
    return Outcome({"host": host_of(url), "intents": data}, text, from_page=True)


@verb(
    "intent forget",
    Effect.INTERACT,
    "Drop what is remembered of an intent on this page's host.",
    Operand("name", INTENT_NAME),
    repeatable=True,
)
async def forget(ctx: StepContext, name: str) -> Outcome:
    actions = ctx.service(Intents).cache.forget(host_of(ctx.page.url), name)
    text = f"Forgot {name}." if actions else f"Nothing was remembered of {name}."
    return Outcome({"forgotten": actions}, text)


@verb(
    "intent trace",
    None,
    "Print your latest resolution steps in this session.",
    requires=Requires.SESSION,
)
async def trace(ctx: StepContext) -> Outcome:
    known = ctx.service(Intents).trace_of(ctx.session).steps()
    steps = [s for s in known if s["agent"] == ctx.authorization.agent]
    lines = [
        f"{step['reason'] or 'taken'}: {step['intent']} {step['source']} {step.get('subject', '')}"
        for step in steps
    ]
    return Outcome({"steps": steps}, "\n".join(lines) or "No intent has been resolved yet.")


def _contract_path(text: str, folder: Path) -> str:
    """Returns a contract file's real path, or an installed contract's file name.

    It is a string, because the gate refuses any `Path` among Pilothouse's own files, where the
    installed contracts are.
    """
    if text.lower().endswith(".toml"):
        return str(os.path.realpath(arg_types.INPUT_FILE.read(text, folder)))
    try:
        return f"{arg_types.NAME.read(text, folder)}.toml"
    except ValueError:
        raise ValueError("expected a .toml file, or an installed contract's name") from None


def _contract_permissions(path: str, context: ArgContext) -> list[Permission]:
    """Returns the permissions needed to read a contract. An installed one needs none."""
    installed = context.home and os.path.realpath(context.home.contracts_folder)
    if not os.path.isabs(path) or os.path.dirname(path) == installed:
        return []
    return arg_types.read_in_free_folders(Path(path), context)


@verb(
    "audit",
    Effect.OBSERVE,
    "Check a page against a contract. It fails if a required intent has no match.",
    Operand("contract", ArgType(_contract_path, _contract_permissions)),
    Operand("url", arg_types.PAGE_URL, optional=True),
    Flag("--alert-only", "Report drift, and a page that does not load, without failing."),
    requires=lambda values: Requires.REOPEN if values["url"] else Requires.PAGE,
    repeatable=True,
)
async def audit(ctx: StepContext, contract: str, url: str | None, alert_only: bool) -> Outcome:
    parsed = _load_contract(ctx, contract)
    findings, problem = [], None
    try:
        if url:
            await visit(ctx, url)
    except (Failure, Error) as error:
        if not alert_only or ctx.browser.blocked_navigations:
            raise
        problem = (error if isinstance(error, Failure) else explain(error)).message
    else:
        findings = await _audit_page(ctx, parsed)
    errors = sum(each.status == "error" for each in findings) + bool(problem)
    warnings = sum(each.status == "warning" for each in findings)
    address = url if problem else ctx.page.url
    summary = f"{Path(contract).name} on {address}: errors {errors}, warnings {warnings}."
    text = "\n".join([summary, *filter(None, [problem]), *map(_format_finding, findings)])
    if not (problem or parsed.covers(origin_of(ctx.page.url))):
        text += "\nThe contract's `hosts` leave this host out, so actions here do not use it."
    data = {
        "url": address,
        "passed": not errors,
        "errors": errors,
        "warnings": warnings,
        "problem": problem,
        "intents": [_finding_data(each) for each in findings],
    }
    if errors and not alert_only:
        raise Failure(Category.QA_FAILURE, text, REFRESH_REFS, data=data)
    if alert_only and (errors or warnings):
        session = ctx.session
        shown, detail = mask_personal([summary, text], session.redactor)
        journal = ctx.core.journal
        journal.add("heal", ctx.authorization.agent, session.name, shown, "drift", detail=detail)
    return Outcome(data, text, from_page=True)


def _load_contract(ctx: StepContext, contract: str) -> Contract:
    folder = ctx.service(Intents).contracts.folder
    path = folder / contract  # or the contract itself, if that is a whole path
    if ctx.core.home.holds(path) and path.parent not in (folder, folder.resolve()):
        raise policy_blocked(OWN_FILES)
    try:
        return read_contract(path)
    except ConfigProblem as problem:
        raise invalid(str(problem)) from None


async def _audit_page(ctx: StepContext, contract: Contract) -> list[AuditFinding]:
    """Audits each intent, waiting for a required control as long as an action would."""

    async def audit_once() -> list[AuditFinding]:
        ctx.require(Permission(Effect.OBSERVE, ctx.tab.origin))  # a redirect may have led elsewhere
        pool = CandidatePool(await index_frame(ctx.tab.frame))
        return [await audit_intent(pool, *intent) for intent in contract.intents.items()]

    if ctx.timeout_ms is None:
        ctx.began = time.monotonic()  # the page's loading does not count
    findings = await audit_once()
    with anyio.move_on_after(ctx.time_to_act() / 1000):
        while any(each.status == "error" for each in findings):
            await anyio.sleep(_RETRY_SECONDS)
            findings = await audit_once()
    return findings


def _finding_data(finding: AuditFinding) -> dict[str, Any]:
    stale = finding.stale_fallbacks.items()
    return {
        "intent": finding.intent,
        "status": finding.status,
        "required": finding.required,
        "matches": finding.matches,
        "reason": finding.reason and finding.reason.value,
        "elements": finding.elements,
        "staleFallbacks": [{"selector": css, "reason": why} for css, why in stale],
    }


def _format_finding(finding: AuditFinding) -> str:
    what = "; ".join(finding.elements) or str(finding.reason)
    if finding.matches > 1:
        what = f"{finding.matches} matches: {what}"
    stale = (f"\n           fallback {css}: {why}" for css, why in finding.stale_fallbacks.items())
    return f"{finding.status:9}{finding.intent}: {what}{''.join(stale)}"
