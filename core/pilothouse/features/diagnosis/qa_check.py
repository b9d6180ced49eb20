"""The check of a page's logs that `qa` ends with."""

import re

from pilothouse.base.effects import Effect
from pilothouse.base.failures import Category, Failure, NextAction
from pilothouse.base.text import shorten
from pilothouse.features.diagnosis.requests import outline
from pilothouse.features.page.observe import excerpt
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs.outcome import Outcome
from pilothouse.pipeline.verbs.table import Flag, Requires, Values, verb

_NAMED = 5
_ICON = re.compile(
    r"[^?#]*/(favicon[\w.-]*|apple-touch-icon[\w.-]*)\.(ico|png|svg|gif)([?#].*)?", re.IGNORECASE
)
_LOOK = {
    "page error": NextAction("inspect-page-errors", "Read the stacks.", ("errors",)),
    "console error": NextAction("inspect-console", "Read the whole console.", ("console",)),
    "failed request": NextAction("inspect-requests", "See all requests.", ("network", "requests")),
}


def _arrange(raw: Values) -> None:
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
    normalize=_arrange,
    requires=lambda values: Requires.SESSION if values["clear"] else Requires.PAGE,
    origin=lambda values, page: None if values["clear"] else page,
    repeatable=True,
)
async def diagnose(
    ctx: StepContext, errors: bool, console: bool, network: bool, clear: bool
) -> Outcome:
    if browser := ctx.session.browser:
        await browser.logs.console_feed.catch_up()
    if clear:
        if browser:
            for log in (browser.logs.errors, browser.logs.console, browser.logs.exchanges):
                log.clear()
        return Outcome({"cleared": True}, "Cleared the page errors, the console and the requests.")
    faults, warnings = _examine(ctx, errors, console, network)
    masked = ctx.session.redactor.text  # before the cut, which could split a secret
    failed = []
    for kind, texts in faults.items():
        distinct = list(dict.fromkeys(texts))
        failed += [f"{kind}: {shorten(masked(text), 300)}" for text in distinct[:_NAMED]]
        failed += [f"{kind}: {len(distinct) - _NAMED} more"] * (len(distinct) > _NAMED)
    verdict = {"failedChecks": failed, "warnings": warnings}
    if failed:
        actions = [_LOOK[kind] for kind, texts in faults.items() if texts]
        message = "\n".join(failed)
        raise Failure(Category.QA_FAILURE, message, *actions, data=verdict, details=verdict)
    lines = [f"Found no {' and no '.join(faults)}.", *(f"Warning: {each}" for each in warnings)]
    return Outcome(verdict, "\n".join(lines), verdict)


def _examine(
    ctx: StepContext, errors: bool, console: bool, network: bool
) -> tuple[dict[str, list[str]], list[str]]:
    logs = ctx.browser.logs
    thrown, said = excerpt(ctx, logs.errors), excerpt(ctx, logs.console)
    faults: dict[str, list[str]] = {}
    warnings = []
    if errors:
        faults["page error"] = [line.text.partition("\n")[0] for line in thrown.entries]
        warnings += thrown.gaps
    if console:
        lines = [line for line in said.entries if line.failed and not line.about_request]
        faults["console error"] = [line.text for line in lines]
        warnings += said.gaps
    if network:
        asked = excerpt(ctx, logs.exchanges)
        bad = [each for each in asked.entries if each.failed]
        faults["failed request"] = [outline(e) for e in bad if not _ICON.fullmatch(e.request.url)]
        # Playwright does not report requests for /favicon.ico; only the console tells of those.
        urls = [each.request.url for each in bad]
        urls += [line.url for line in said.entries if line.about_request]
        warnings += [f"The icon {url} did not load." for url in urls if _ICON.fullmatch(url)]
        warnings += asked.gaps
    return faults, list(dict.fromkeys(warnings))
