"""Declares `vitals`, which reports the Core Web Vitals of the page as it was loaded."""

import anyio

from pilothouse.base.effects import Effect, Permission
from pilothouse.base.failures import invalid
from pilothouse.base.origins import BLANK, origin_of
from pilothouse.browser.isolated_world import evaluate_isolated
from pilothouse.browser.scripts import script
from pilothouse.features.page.observe import open_to_observe, requires_for_url
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs import arg_types
from pilothouse.pipeline.verbs.outcome import Outcome
from pilothouse.pipeline.verbs.table import Operand, verb

_MAX_POLLS = 15


@verb(
    "vitals",
    Effect.OBSERVE,
    "Report TTFB, FCP, LCP, CLS and INP for the page, after opening URL if one is given.",
    Operand("url", arg_types.PAGE_URL, optional=True),
    requires=requires_for_url,
    repeatable=True,
)
async def vitals(ctx: StepContext, url: str | None) -> Outcome:
    await open_to_observe(ctx, url)
    # A paint is reported some frames after it happened. A page with no content never has one.
    for _ in range(_MAX_POLLS):
        await anyio.sleep(0.1)
        data = await evaluate_isolated(
            ctx.tab, ctx.tab.target_id, script("features/diagnosis/js/vitals.js")
        )
        if data["lcp"] or origin_of(data["url"]) == BLANK:
            break
    if (origin := origin_of(data["url"])) == BLANK:
        raise invalid("No page is loaded. Give a URL, or open one first.")
    ctx.require(Permission(Effect.OBSERVE, origin))
    times = {
        "TTFB": data["ttfb"],
        "FCP": data["fcp"],
        "LCP": data["lcp"] and data["lcp"]["startTime"],
        "INP": data["inp"],
    }
    lines = [f"{name} {'not measured' if ms is None else f'{ms} ms'}" for name, ms in times.items()]
    return Outcome(data, "\n".join([data["url"], *lines, f"CLS {data['cls']['score']}"]))
