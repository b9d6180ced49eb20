"""Declares the verbs that list console messages and uncaught errors."""

from pilothouse.base.effects import Effect
from pilothouse.features.page.observe import excerpt
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs.outcome import Outcome
from pilothouse.pipeline.verbs.table import Flag, Requires, unless_clearing, verb

CLEAR = Flag("--clear", "Empty the log instead.")


@verb(
    "console",
    Effect.OBSERVE,
    "List what the session's pages wrote to the console.",
    CLEAR,
    requires=Requires.BROWSER,
    repeatable=True,
    page=unless_clearing,
)
async def console(ctx: StepContext, clear: bool) -> Outcome:
    await ctx.browser.logs.console_throttle.catch_up()
    log = ctx.browser.logs.console
    if clear:
        log.clear()
        return Outcome({"cleared": True}, "Cleared the console messages.")
    shown = excerpt(ctx, log)
    lines = [line for line in shown.entries if not line.about_request]
    rows = [f"[{line.level}] {line.text}" for line in lines] or ["No console messages."]
    messages = [{"type": line.level, "text": line.text} for line in lines]
    return Outcome({"messages": messages, "gaps": shown.gaps}, "\n".join([*rows, *shown.gaps]))


@verb(
    "errors",
    Effect.OBSERVE,
    "List the uncaught exceptions and unhandled rejections of the session's pages.",
    CLEAR,
    requires=Requires.BROWSER,
    repeatable=True,
    page=unless_clearing,
)
async def errors(ctx: StepContext, clear: bool) -> Outcome:
    log = ctx.browser.logs.errors
    if clear:
        log.clear()
        return Outcome({"cleared": True}, "Cleared the page errors.")
    shown = excerpt(ctx, log)
    rows = [line.text for line in shown.entries] or ["No page errors."]
    found = [
        {"text": line.text, "url": line.url or None, "line": line.line, "column": line.column}
        for line in shown.entries
    ]
    return Outcome({"errors": found, "gaps": shown.gaps}, "\n".join([*rows, *shown.gaps]))
