"""Waits for a page to come to rest after a step, so that what it then shows can be reported."""

import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

import anyio
from playwright.async_api import Error, Request

from pilothouse.base.origins import origin_of
from pilothouse.browser.logs import NetworkEntry, page_of
from pilothouse.browser.snapshot.tree import wait_until_quiet
from pilothouse.pipeline.step_context import StepContext

_REACTION_SECONDS, _LOADING_SECONDS = 3, 10  # the longest waits: after input, and for a new page
_QUIET_SECONDS = 1
_ANSWER_SECONDS = 2  # a request that takes longer may be one that the server holds open
_ROLLBACK_SECONDS = 0.7
_POLL_SECONDS = 0.02
_STOPPED = ("net::ERR_ABORTED", "net::ERR_BLOCKED_BY_CLIENT")
_DRAWING = ("fetch", "xhr", "document", "script")  # the requests whose answers change a page


def is_on_new_page(ctx: StepContext) -> bool:
    return (ctx.tab.id, ctx.tab.document) != ctx.document


def seconds_left(ctx: StepContext, most: float) -> float:
    """Returns a time to wait that leaves the call some over, since its action has succeeded."""
    return max(0, min(most, ctx.time_left() / 1000 / 2))


def own_requests(ctx: StepContext) -> list[NetworkEntry]:
    """Lists the requests that the tab has sent since the step began."""
    since = time.time() - (time.monotonic() - ctx.began)
    recent = (each for each in ctx.browser.logs.network if each.at >= since)
    return [each for each in recent if page_of(each.request) is ctx.page]


def failed_requests(ctx: StepContext) -> list[NetworkEntry]:
    """Lists the requests that the page's scripts and frames have sent in vain during the step."""

    def is_wanted(request: Request) -> bool:
        is_own_page = request.is_navigation_request() and not request.frame.parent_frame
        return request.resource_type in ("fetch", "xhr", "document") and not is_own_page

    failed = (each for each in own_requests(ctx) if each.failed and is_wanted(each.request))
    return [each for each in failed if not (each.failure or "").startswith(_STOPPED)]


async def await_rollback(ctx: StepContext) -> None:
    """Gives a page time to take back what it has shown, if its server has just refused that."""
    refused = [
        each.ended_at or time.time()
        for each in failed_requests(ctx)
        if each.response or origin_of(each.request.url) == ctx.tab.origin  # not a blocked tracker
    ]
    if refused and not is_on_new_page(ctx):
        await anyio.sleep(seconds_left(ctx, max(refused) + _ROLLBACK_SECONDS - time.time()))


async def wait_for_rest(ctx: StepContext, at_pause: Callable[[], Awaitable[None]]) -> bool:
    """Waits until the step's requests are answered and the page is still. Says whether it is.

    It calls `at_pause` once if the page has changed and then only waits for a timer.
    """
    tab, waited = ctx.tab, ctx.waited
    may_pause = not is_on_new_page(ctx)
    longest = _LOADING_SECONDS if is_on_new_page(ctx) else _REACTION_SECONDS
    end = time.monotonic() + seconds_left(ctx, longest)

    def left() -> float:
        return end + ctx.waited - waited - time.monotonic()  # without the time of a held request

    def drawing() -> list[NetworkEntry]:
        return [each for each in own_requests(ctx) if each.request.resource_type in _DRAWING]

    def is_answer_due() -> bool:
        recent = time.time() - _ANSWER_SECONDS
        firsts = {_address(each): each for each in reversed(drawing())}.values()
        return tab.loading or any(not each.ended and each.at > recent for each in firsts)

    while left() > 0 and not tab.page.is_closed():
        if is_answer_due():
            await ctx.await_holds()
            await anyio.sleep(_POLL_SECONDS)
            continue
        await await_rollback(ctx)
        known = drawing()
        has_fetched = any(not each.request.is_navigation_request() for each in known)
        with suppress(Error), anyio.move_on_after(left()):
            if await wait_until_quiet(
                tab.page,
                is_busy=has_fetched or tab.has_background_activity,
                longest_ms=min(left(), _QUIET_SECONDS) * 1000,
                stops_at_pause=may_pause,
            ):
                may_pause = False
                await at_pause()
                continue
        await ctx.await_holds()
        # A page that asks for the same address again and again is polling, and never done.
        addresses = {_address(each) for each in known}
        if all(_address(each) in addresses for each in drawing()):
            return not tab.loading and all(each.ended or each.response for each in known)
    return False


def _address(entry: NetworkEntry) -> str:
    return entry.request.url.partition("?")[0]
