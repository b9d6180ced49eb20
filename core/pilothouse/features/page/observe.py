"""Keeps the diagnosis verbs to the pages that the agent may look at."""

from dataclasses import dataclass
from functools import cache
from typing import Generic

from playwright.async_api import Error

from pilothouse.base.effects import Effect, Permission
from pilothouse.base.failures import Failure
from pilothouse.base.origins import origin_of
from pilothouse.browser.logs import Buffer, Entry
from pilothouse.pipeline.navigation import visit
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs.table import Requires, Values
from pilothouse.sessions.permissions import ApprovalNeeded

TAKE_OVER_GAP = "Nothing was recorded while a person had the helm."
_FLOOD_GAP = "Messages came too fast for all to be recorded, so errors may be missing too."


@dataclass
class Excerpt(Generic[Entry]):
    entries: list[Entry]
    gaps: list[str]  # what is missing from them, and why


def excerpt(ctx: StepContext, buffer: Buffer[Entry]) -> Excerpt[Entry]:
    shown = observable(ctx, list(buffer))
    shown.gaps += [TAKE_OVER_GAP] * buffer.interrupted
    shown.gaps += ["Of the older entries, only faults are kept."] * buffer.overflowed
    shown.gaps += [_FLOOD_GAP] * buffer.flooded
    return shown


def observable(ctx: StepContext, entries: list[Entry]) -> Excerpt[Entry]:
    """A log outlives its page, so the gate's look at the current origin is not enough."""

    @cache
    def allowed(origin: str) -> bool:
        try:
            ctx.require(Permission(Effect.OBSERVE, origin))
        except (Failure, ApprovalNeeded):
            return False
        return True

    shown = [each for each in entries if allowed(origin_of(each.page_url))]
    gap = "Entries of pages that you may not observe are left out."
    return Excerpt(shown, [gap] * (len(shown) < len(entries)))


def reach_of_url(values: Values) -> Requires:
    return Requires.REOPEN if values["url"] else Requires.PAGE


async def go_and_look(ctx: StepContext, url: str | None) -> None:
    """For a verb that opens a page in order to examine it."""
    if url is None:
        return
    if ctx.session.tab is None:
        await ctx.browser.new_tab()
    try:
        await visit(ctx, url)
    except Error:
        # Left to the pipeline, an approved redirect would be followed and the verb forgotten.
        if needs := [s.reason for s in ctx.browser.stops if isinstance(s.reason, Permission)]:
            ctx.browser.stops = []
            raise ApprovalNeeded(*needs) from None
        raise
    ctx.if_dialog = None
    ctx.require(Permission(Effect.OBSERVE, ctx.tab.origin))
