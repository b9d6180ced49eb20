"""Declares the verbs that open pages and move through a tab's history."""

from pilothouse.base.effects import Effect
from pilothouse.base.failures import NextAction, upstream_error
from pilothouse.base.origins import origin_of
from pilothouse.browser import isolated_world, page_world
from pilothouse.browser.scripts import script
from pilothouse.features.commits.new_sites import require_site
from pilothouse.pipeline.navigation import navigate, visit
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs import arg_types
from pilothouse.pipeline.verbs.outcome import Outcome
from pilothouse.pipeline.verbs.table import Operand, Requires, describe_url, verb


@verb(
    "open",
    Effect.NAVIGATE,
    "Go to a URL, starting the session's browser if need be. HTTP 400 and above is a failure.",
    Operand("url", arg_types.PAGE_URL, optional=True),
    aliases=("goto", "navigate"),
    requires=Requires.REOPEN,
    repeatable=True,
    describe=describe_url,
)
async def open_page(ctx: StepContext, url: str | None) -> Outcome:
    if ctx.session.tab is None:
        await ctx.browser.new_tab()
    return await visit(ctx, url)


async def _step_through_history(ctx: StepContext, offset: int) -> Outcome:
    """Goes one page back (-1) or forward (1)."""
    tab, page = ctx.tab, ctx.page
    match await tab.history.neighbour(tab.cdp, offset):
        case None:
            raise upstream_error(
                f"There is no page to go {'back' if offset < 0 else 'forward'} to."
            )
        case str(url):
            previous_url, document = page.url, tab.document
            try:
                return await navigate(ctx, lambda **options: page.goto(url, **options))
            finally:
                if (page.url, tab.document) != (previous_url, document):
                    await tab.history.note_move(tab.cdp, offset, previous_url)
    return await navigate(ctx, page.go_back if offset < 0 else page.go_forward)


@verb("back", Effect.NAVIGATE, "Go back one page.", moves_to="previous page")
async def back(ctx: StepContext) -> Outcome:
    return await _step_through_history(ctx, -1)


@verb("forward", Effect.NAVIGATE, "Go forward one page.")
async def forward(ctx: StepContext) -> Outcome:
    return await _step_through_history(ctx, 1)


@verb("reload", Effect.NAVIGATE, "Load the page again.")
async def reload(ctx: StepContext) -> Outcome:
    if ctx.tab.posted:
        raise upstream_error(
            "This page is the answer to a form, and a reload would send that form again. "
            "Nothing was done. To send it again, go back to the form.",
            NextAction(
                "open-address", "Open this address without the form.", ("open", ctx.page.url)
            ),
        )
    return await navigate(ctx, ctx.page.reload)


@verb(
    "pushstate",
    Effect.NAVIGATE,
    "Change the URL within a single-page app, without loading a document.",
    Operand("url", arg_types.WORDS),
)
async def pushstate(ctx: StepContext, url: str) -> Outcome:
    target = await isolated_world.evaluate(ctx.page, "url => new URL(url, location.href).href", url)
    if origin_of(target) != origin_of(ctx.page.url):
        raise upstream_error(f"{target} is on another origin. Use `open` for it.")
    require_site(ctx.core, ctx.session, ctx.authorization, target)
    reached = await page_world.evaluate(ctx.page, script("features/page/js/push-state.js"), target)
    return Outcome({"url": reached}, f"The URL is now {reached}")
