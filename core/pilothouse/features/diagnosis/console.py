"""Console messages and uncaught errors."""

from pilothouse.base.effects import Effect
from pilothouse.features.page.verbs.observe import excerpt
from pilothouse.pipeline.verbs.context import Stage
from pilothouse.pipeline.verbs.outcome import Outcome
from pilothouse.pipeline.verbs.table import Flag, Reach, unless_clearing, verb

CLEAR = Flag("--clear", "Empty the log instead.")


@verb(
    "console",
    Effect.OBSERVE,
    "List what the session's pages wrote to the console.",
    CLEAR,
    reach=Reach.BROWSER,
    repeatable=True,
    page=unless_clearing,
)
async def console(stage: Stage, clear: bool) -> Outcome:
    await stage.browsing.logs.console_feed.catch_up()
    log = stage.browsing.logs.console
    if clear:
        log.clear()
        return Outcome({"cleared": True}, "Cleared the console messages.")
    shown = excerpt(stage, log)
    lines = [line for line in shown.entries if not line.about_request]
    rows = [f"[{line.level}] {line.text}" for line in lines] or ["No console messages."]
    messages = [{"type": line.level, "text": line.text} for line in lines]
    return Outcome({"messages": messages, "gaps": shown.gaps}, "\n".join([*rows, *shown.gaps]))


@verb(
    "errors",
    Effect.OBSERVE,
    "List the uncaught exceptions and unhandled rejections of the session's pages.",
    CLEAR,
    reach=Reach.BROWSER,
    repeatable=True,
    page=unless_clearing,
)
async def errors(stage: Stage, clear: bool) -> Outcome:
    log = stage.browsing.logs.errors
    if clear:
        log.clear()
        return Outcome({"cleared": True}, "Cleared the page errors.")
    shown = excerpt(stage, log)
    rows = [line.text for line in shown.entries] or ["No page errors."]
    found = [
        {"text": line.text, "url": line.url or None, "line": line.line, "column": line.column}
        for line in shown.entries
    ]
    return Outcome({"errors": found, "gaps": shown.gaps}, "\n".join([*rows, *shown.gaps]))
