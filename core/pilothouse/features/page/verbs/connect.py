"""Attaches a session to a browser that is already running."""

from pilothouse.base.effects import Effect
from pilothouse.base.failures import NextAction, invalid
from pilothouse.browser.launch.attached import Choice
from pilothouse.browser.launch.endpoints import read_endpoint
from pilothouse.browser.options import LaunchOptions
from pilothouse.browser.tab import Tab
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs.global_flags import ENDPOINT
from pilothouse.pipeline.verbs.outcome import Outcome
from pilothouse.pipeline.verbs.table import Operand, Requires, verb
from pilothouse.sessions.session import Session


async def attach(
    ctx: StepContext, endpoint: str, *, choose: Choice | None = None, session: Session | None = None
) -> Tab | None:
    """Attaches a session to a CDP endpoint, given as a port or a URL, and returns the active tab.

    The calling verb must be of class `launch`, since nothing is asked here, and of
    `Requires.SESSION`, so that no browser is started for it. `session`, by default the call's own,
    must have no browser.

    `choose` gets the browser's pages, each a `Tab` with `page.url`, `title` and `target_id`, and
    returns the one to work in. It may raise a `Failure`, which leaves the session as it was. With
    `choose`, no tab is ever opened. Playwright sees targets of the type `page` only.

    The gate has not seen the tab's origin, so call `ctx.require` before reading its page.
    `core.sessions.close(session)` detaches, and leaves the browser running.
    """
    session = session or ctx.session
    if session.browser:
        close = NextAction("close-session", "Then repeat the command.", ("close",))
        raise invalid(f"Session {session.name} has a browser already. Close it first.", close)
    options = LaunchOptions(cdp=read_endpoint(endpoint))
    await ctx.core.sessions.launch(session, options, None, choose)
    ctx.core.restore.discard(session)
    return session.tab


@verb(
    "connect",
    Effect.LAUNCH,
    "Attach the session to a running browser, by its debugging port or its CDP URL.",
    Operand("endpoint", ENDPOINT),
    requires=Requires.REOPEN,
    origin=lambda values, page: None,  # the endpoint brings its own permission
    title="Attach to a running browser, with its tabs and sign-ins",
    repeatable=True,
    in_scripts=False,
    attaches=True,
    moves_to="unknown page",
)
async def connect(ctx: StepContext, endpoint: str) -> Outcome:
    """Reports the attachment, which the pipeline has made by now, as it does for `--cdp`."""
    browser, tab = ctx.browser, ctx.session.tab
    count = len(browser.all_tabs)
    data = {"launched": True, "place": browser.place, "tabId": tab and tab.id, "total": count}
    text = f"The session is {browser.place}.".replace("attached", "attached to", 1)
    if tab:
        data |= ctx.tab_summary(tab)
        text += f" Tab {tab.id} is active: {data['url']}"
    return Outcome(data, text, from_page=True)
