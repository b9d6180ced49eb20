"""Takes a tab to a page and waits for it, for every verb that has a URL."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from urllib.parse import unquote

import anyio
from playwright.async_api import Error, Response
from playwright.async_api import TimeoutError as PlaywrightTimeout

from pilothouse.base.concurrency import spawn
from pilothouse.base.failures import NextAction
from pilothouse.browser import errors
from pilothouse.browser.scripts import script
from pilothouse.browser.snapshot.tree import prepare_reading
from pilothouse.pipeline.evaluate import evaluate
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs.outcome import ErrorPage, Outcome

_LOAD_MS = 5_000
_REFRESHES = 3
_CHALLENGE = (
    NextAction(
        "wait-for-content", "A challenge may clear by itself.", ("wait", "--load", "networkidle")
    ),
    NextAction(
        "hand-off",
        "Ask the operator to get past it.",
        ("handoff", "This page refuses me. Please pass its challenge or sign in."),
    ),
)


async def navigate(ctx: StepContext, move: Callable[..., Awaitable[Response | None]]) -> Outcome:
    """Runs a navigation, waits for the page to load, and returns the outcome.

    `move` is a Playwright method such as `page.reload`. If the final document has an HTTP error
    status, this raises `ErrorPage`.
    """
    tab, page = ctx.tab, ctx.page
    tab.response, document = None, tab.document
    ctx.if_dialog = None
    # Unsaved input in a tab that is older than the session is the browser owner's work.
    tab.leaving, tab.drops_unsaved = True, ctx.browser.may_close(tab)
    try:
        await move(wait_until="commit", timeout=ctx.timeout())
    except Error as error:
        if errors.is_download(error):
            return Outcome({"url": page.url, "download": True}, "The URL is a file, not a page.")
        if not errors.is_superseded(error):
            if not ctx.browser.blocked_navigations:
                # Chromium's error page arrives after the error, and would cut the next move short.
                await ctx.core.changes.wait_until(lambda: tab.document != document, 0.5)
            if not (errors.is_http_error(error) and tab.response):
                raise
    finally:
        tab.leaving = False
    _refuse_error_status(ctx)
    ctx.if_dialog = Outcome({"url": page.url}, f"Opened {page.url}")
    for _ in range(_REFRESHES):
        document = tab.document
        note = await _await_load(ctx)
        if tab.loading or not await _is_refreshed(ctx, document):
            break
    _refuse_error_status(ctx)
    title = await tab.read_title()
    spawn(prepare_reading(page))
    outcome = Outcome(
        {"url": page.url, "title": title, "targetId": tab.target_id},
        f"Opened {page.url}" + (f"\nTitle: {title}" if title else "") + note,
        from_page=True,
    )
    outcome.details["pageChangeSummary"] = {
        "changeType": "navigation",
        "summary": f"Now at {page.url}",
        "url": page.url,
        "title": title,
        "nextActionIds": [],
        "observed": True,
    }
    return outcome


async def _await_load(ctx: StepContext) -> str:
    """Waits for the page to load. Returns a note for the reply if resources are still loading."""
    await ctx.page.wait_for_load_state("domcontentloaded", timeout=ctx.timeout())
    note = "\nSome of the page's resources are still loading."
    with suppress(PlaywrightTimeout):
        await ctx.page.wait_for_load_state("load", timeout=min(_LOAD_MS, ctx.timeout()))
        note = ""
    await ctx.core.changes.wait_until(lambda: not ctx.tab.loading, _LOAD_MS / 1000)
    return note


async def _is_refreshed(ctx: StepContext, document: int) -> bool:
    """Waits for an immediate <meta> redirect, and returns whether the document was replaced.

    Such a redirect starts only after the load event, so it has to be looked for.
    """
    tab, changes = ctx.tab, ctx.core.changes
    with anyio.move_on_after(1), suppress(Error):  # a busy page never answers
        if tab.document == document and await tab.ask(script("browser/js/refreshes-at-once.js")):
            await changes.wait_until(lambda: tab.loading or tab.document != document)
    await changes.wait_until(lambda: not tab.loading, _LOAD_MS / 1000)
    return tab.document != document


def _refuse_error_status(ctx: StepContext) -> None:
    response = ctx.tab.response
    if response and response.status >= 400:
        failure = ErrorPage(
            f"{response.url} answered HTTP {response.status} {response.status_text}".strip() + ".",
            *(_CHALLENGE if response.status == 403 else ()),
            NextAction("inspect-error-page", "Read what it says.", ("snapshot", "-c")),
            stays_loaded=not ctx.step.verb.starts_own_session,
        )
        failure.data = {"url": response.url, "status": response.status}
        failure.details["httpStatus"] = response.status
        raise failure


async def visit(ctx: StepContext, url: str | None) -> Outcome:
    """Opens a URL in the active tab. A javascript: URL is evaluated, and None stays on the page."""
    page = ctx.page
    if url is None:
        return Outcome({"url": page.url, "title": ctx.tab.title}, f"The page is {page.url}")
    if url.startswith("javascript:"):
        return await evaluate(ctx, unquote(url.removeprefix("javascript:")))
    return await navigate(ctx, lambda **how: page.goto(url, **how))
