"""Declares `diagnose`, the check of a page's logs that `qa` ends with."""

import re

from pilothouse.base.effects import Effect
from pilothouse.base.failures import Category, Failure, NextAction
from pilothouse.base.text import shorten
from pilothouse.features.diagnosis.requests import format_request
from pilothouse.features.page.observe import excerpt
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs.outcome import Outcome
from pilothouse.pipeline.verbs.table import Flag, Requires, Values, verb

_MAX_LISTED = 5
_ICON = re.compile(
    r"[^?#]*/(favicon[\w.-]*|apple-touch-icon[\w.-]*)\.(ico|png|svg|gif)([?#].*)?", re.IGNORECASE
)
_INSPECT_ACTIONS = {
    "page error": NextAction("inspect-page-errors", "Read the stacks.", ("errors",)),
    "console error": NextAction("inspect-console", "Read the whole console.", ("console",)),
    "failed request": NextAction("inspect-requests", "See all requests.", ("network", "requests")),
}


def _normalize(raw: Values) -> None:
    chosen = raw["console"] or raw["errors"] or raw["network"]
    if raw["clear"] and chosen:
        raise ValueError("--clear goes alone")
    if not chosen:
        raw.update(console=True, errors=True, network=True)


@verb(
    "diagnose",
    Effect.OBSERVE,
    "Fail if the logs hold page errors, console errors or failed requests. Icons only warn.",
    Flag("--errors", "Check for page errors. With no flag, all three logs are checked."),
    Flag("--console", "Check for console errors."),
    Flag("--network", "Check for failed requests."),
    Flag("--clear", "Empty the three logs instead."),
    normalize=_normalize,
    requires=lambda values: Requires.SESSION if values["clear"] else Requires.PAGE,
    origin=lambda values, page: None if values["clear"] else page,
    repeatable=True,
)
async def diagnose(
    ctx: StepContext, errors: bool, console: bool, network: bool, clear: bool
) -> Outcome:
    if browser := ctx.session.browser:
        await browser.logs.console_throttle.catch_up()
    if clear:
        if browser:
            for log in (browser.logs.errors, browser.logs.console, browser.logs.network):
                log.clear()
        return Outcome({"cleared": True}, "Cleared the page errors, the console and the requests.")
    faults, warnings = _find_faults(ctx, errors, console, network)
    masked = ctx.session.redactor.text  # before shortening, which could split a secret
    failed = []
    for kind, texts in faults.items():
        distinct = list(dict.fromkeys(texts))
        failed += [f"{kind}: {shorten(masked(text), 300)}" for text in distinct[:_MAX_LISTED]]
        if len(distinct) > _MAX_LISTED:
            failed.append(f"{kind}: {len(distinct) - _MAX_LISTED} more")
    report = {"failedChecks": failed, "warnings": warnings}
    if failed:
        actions = [_INSPECT_ACTIONS[kind] for kind, texts in faults.items() if texts]
        message = "\n".join(failed)
        raise Failure(Category.QA_FAILURE, message, *actions, data=report, details=report)
    lines = [f"Found no {' and no '.join(faults)}.", *(f"Warning: {each}" for each in warnings)]
    return Outcome(report, "\n".join(lines), report)


def _find_faults(
    ctx: StepContext, errors: bool, console: bool, network: bool
) -> tuple[dict[str, list[str]], list[str]]:
    """Returns the chosen logs' faults by kind, and the warnings."""
    logs = ctx.browser.logs
    error_log, console_log = excerpt(ctx, logs.errors), excerpt(ctx, logs.console)
    faults: dict[str, list[str]] = {}
    warnings = []
    if errors:
        faults["page error"] = [line.text.partition("\n")[0] for line in error_log.entries]
        warnings += error_log.gaps
    if console:
        lines = [line for line in console_log.entries if line.failed and not line.about_request]
        faults["console error"] = [line.text for line in lines]
        warnings += console_log.gaps
    if network:
        request_log = excerpt(ctx, logs.network)
        bad = [each for each in request_log.entries if each.failed]
        faults["failed request"] = [
            format_request(e) for e in bad if not _ICON.fullmatch(e.request.url)
        ]
        # Playwright does not report requests for /favicon.ico; only the console shows those.
        urls = [each.request.url for each in bad]
        urls += [line.url for line in console_log.entries if line.about_request]
        warnings += [f"The icon {url} did not load." for url in urls if _ICON.fullmatch(url)]
        warnings += request_log.gaps
    return faults, list(dict.fromkeys(warnings))
