"""Limits the diagnosis verbs to the pages and log entries that the agent may observe."""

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
    """Holds the entries of a log that may be shown to the agent."""

    entries: list[Entry]
    gaps: list[str]  # say which entries are missing, and why


def excerpt(ctx: StepContext, buffer: Buffer[Entry]) -> Excerpt[Entry]:
    """Returns a log's observable entries, with a note for each reason why some are missing."""
    shown = observable(ctx, list(buffer))
    if buffer.interrupted:
        shown.gaps.append(TAKE_OVER_GAP)
    if buffer.overflowed:
        shown.gaps.append("Of the older entries, only faults are kept.")
    if buffer.flooded:
        shown.gaps.append(_FLOOD_GAP)
    return shown


def observable(ctx: StepContext, entries: list[Entry]) -> Excerpt[Entry]:
    """Drops the entries of pages that the agent may not observe.

    A log outlives its page, so the gate's check of the current origin is not enough.
    """

    @cache
    def allowed(origin: str) -> bool:
        try:
            ctx.require(Permission(Effect.OBSERVE, origin))
        except (Failure, ApprovalNeeded):
            return False
        return True

    shown = [each for each in entries if allowed(origin_of(each.page_url))]
    gap = "Entries of pages that you may not observe are left out."
    return Excerpt(shown, [gap] if len(shown) < len(entries) else [])


def requires_for_url(values: Values) -> Requires:
    """Returns what a verb with an optional `url` requires: an open page only if it has no URL."""
    return Requires.REOPEN if values["url"] else Requires.PAGE


async def open_to_observe(ctx: StepContext, url: str | None) -> None:
    """Opens the URL, if one is given, and checks that the agent may observe the resulting page."""
    if url is None:
        return
    if ctx.session.tab is None:
        await ctx.browser.new_tab()
    try:
        await visit(ctx, url)
    except Error:
        # The pipeline would follow an approved redirect without running the rest of the verb.
        if needs := [
            s.reason for s in ctx.browser.blocked_navigations if isinstance(s.reason, Permission)
        ]:
            ctx.browser.blocked_navigations = []
            raise ApprovalNeeded(*needs) from None
        raise
    ctx.if_dialog = None
    ctx.require(Permission(Effect.OBSERVE, ctx.tab.origin))
