"""Waits for a page's reaction to an action, and says what it was."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import anyio
from playwright.async_api import Error

from pilothouse.base.failures import REFRESH_REFS, Failure, upstream_error
from pilothouse.browser import errors, isolated_world
from pilothouse.browser.scripts import call_script, script
from pilothouse.features.page.actions.file_chooser import note_file_chooser
from pilothouse.features.page.actions.rest import await_rollback
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs.outcome import Outcome

_NEXT_FRAME = script("browser/js/lib/activity.js", "nextFrame")
_HOVER_DELAY = script("browser/js/lib/activity.js", "afterHoverDelay")
_ANSWER_SECONDS = 1
_DOWNLOAD_SECONDS = 1
_POPUP_SECONDS = 2
_NAVIGATION_SECONDS = 10


async def next_frame(handle: isolated_world.Element) -> None:
    """Waits for the next frame of the handle's document, by when it has redrawn after a scroll.

    A background tab draws nothing, so the wait is limited.
    """
    with anyio.move_on_after(1):
        await isolated_world.evaluate(handle, _NEXT_FRAME)


async def await_hover_delay(handle: isolated_world.Element) -> None:
    """Waits out the delay after which the handle's document answers the mouse, as by a tooltip."""
    with suppress(Error), anyio.move_on_after(1.5):
        await isolated_world.evaluate(handle, _HOVER_DELAY)


def is_answered(ctx: StepContext) -> bool:
    """Says whether the requests that the page has sent during this step have had their answers."""
    return all(sent < ctx.began for sent in ctx.tab.fetches.values())


async def settle(
    ctx: StepContext, handle: isolated_world.Element, then: str = "() => null", arg: Any = None
) -> Any:
    """Lets the handle's frame finish reacting, and then returns `then(handle, arg)` from it."""
    settling = call_script("features/page/js/settle.js", then)
    result = await isolated_world.evaluate(handle, settling, [ctx.tab.has_background_activity, arg])
    if ctx.tab.fetched_at > ctx.began:
        await ctx.core.changes.wait_until(lambda: is_answered(ctx), _ANSWER_SECONDS)
        await await_rollback(ctx)
        result = await isolated_world.evaluate(
            handle, settling, [True, arg]
        )  # its body may still be on the way
    return result


class Reaction:
    """Collects what an action itself has found out about the page's reaction."""

    changed = False  # set by an action that watched the DOM itself
    downloads = False  # set by an action that knows it has asked for a file
    awaited = False  # set by an action that has waited for the page's next frame itself


@asynccontextmanager
async def reacting(ctx: StepContext, outcome: Outcome) -> AsyncIterator[Reaction]:
    """Waits after the block for what its action led to, and adds that to `outcome`.

    `outcome` must already be true when the block begins, since a dialog may end the step at any
    point.
    """
    tab, browser, changes = ctx.tab, ctx.browser, ctx.core.changes
    url, document, response = tab.page.url, tab.document, tab.response
    announced, seen, tabs = tab.popups_announced, browser.popups_seen, list(browser.tabs)
    requests, downloads = browser.logs.request_count, list(browser.downloads)
    reaction = Reaction()
    ctx.if_dialog = outcome
    try:
        yield reaction
    except Error as error:
        if not (errors.is_closure(error) and tab.page.is_closed()):
            raise
    except Failure as failure:
        if browser.logs.request_count > requests:
            failure.message += " The page sent a request meanwhile, so it may have acted."
        raise
    if not (tab.loading or reaction.awaited):
        with suppress(Error), anyio.move_on_after(1):
            await isolated_world.evaluate(tab.page, _NEXT_FRAME)
    reaction.changed |= await note_file_chooser(ctx, outcome)
    began_loading = tab.loading
    await ctx.await_holds()
    while True:
        await changes.wait_until(
            lambda: not tab.loading or tab.crashed or tab.page.is_closed() or ctx.holds,
            _NAVIGATION_SECONDS,
        )
        if not (ctx.holds and await ctx.await_holds()):
            break
    if began_loading and not tab.loading and tab.document == document:
        # A renderer's death ends a load, a moment before it is reported. Wait for the report.
        with suppress(Error), anyio.move_on_after(1):
            await tab.page.evaluate("0")
    if tab.popups_announced > announced:
        await changes.wait_until(
            lambda: browser.popups_seen > seen or browser.blocked_navigations, _POPUP_SECONDS
        )
    # A new response that brought no new document is a file, whose event comes a little later.
    if reaction.downloads or (tab.response is not response and tab.document == document):
        await changes.wait_until(lambda: browser.downloads != downloads, _DOWNLOAD_SECONDS)
    kind, summary = "mutation", "The page changed."
    if tab.page.is_closed():  # if it crashed or lost its browser, the pipeline says so instead
        kind, summary = "navigation", f"Tab {tab.id} closed itself."
    elif tab.document != document or tab.page.url != url:
        with suppress(Error):
            await tab.page.wait_for_load_state("domcontentloaded", timeout=5000)
        if tab.page.url.startswith("chrome-error:"):
            raise upstream_error(f"{outcome.text} The page that it led to did not load.")
        kind, summary = "navigation", f"Now at {tab.page.url}"
        if tab.response and tab.response is not response and tab.response.status >= 400:
            summary += f" (HTTP {tab.response.status})"
        await tab.read_title()
    elif tab.loading:
        kind, summary = "navigation", "Another page is still loading."
    elif opened := [each.id for each in browser.tabs if each not in tabs]:
        summary = f"Opened tab {opened[0]}."
        outcome.data["newTabs"] = opened
    elif browser.downloads != downloads:
        summary = "A download began."
    elif not reaction.changed and browser.logs.request_count > requests:
        summary = "The page sent a request."
    elif not reaction.changed:
        summary = ""
    if kind == "navigation":
        outcome.text += f"\n{summary}"
        outcome.next_actions.append(REFRESH_REFS)
    outcome.details["pageChangeSummary"] = {
        "changeType": kind,
        "summary": summary or "No change was seen.",
        "url": tab.page.url,
        "title": tab.title,
        "nextActionIds": [action.id for action in outcome.next_actions],
        "observed": bool(summary),
    }
