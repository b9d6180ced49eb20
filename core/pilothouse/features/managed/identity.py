"""Signs a new session in, and leaves nothing of the password for its CDP client to find."""

import time
from contextlib import suppress

from playwright.async_api import Error

from pilothouse.base.effects import Permission
from pilothouse.base.failures import policy_blocked
from pilothouse.base.origins import origin_of
from pilothouse.browser import isolated_world
from pilothouse.browser.isolated_world import IsolatedHandle
from pilothouse.browser.scripts import script
from pilothouse.features.state.login_store import Login
from pilothouse.features.state.sign_in import open_login_page, sign_in
from pilothouse.pipeline.step_context import StepContext
from pilothouse.redaction import Redactor


async def sign_in_as(ctx: StepContext, login: Login) -> None:
    """Signs in with a saved login, for `session create --identity`."""
    try:
        await open_login_page(ctx, login)
        await _erase_password(ctx, await sign_in(ctx, login))
    finally:
        _refuse_blocked_sign_in(ctx)


def _refuse_blocked_sign_in(ctx: StepContext) -> None:
    """Fails the step if the sign-in was blocked on its way to another site.

    Otherwise the pipeline would ask to go there, and report that visit as the step's result.
    """
    blocked_navigations, ctx.browser.blocked_navigations = ctx.browser.blocked_navigations, []
    if blocked_navigations:
        reason = blocked_navigations[0].reason
        why = f"{reason} is not approved." if isinstance(reason, Permission) else reason.message
        raise policy_blocked(f"The sign-in was stopped on its way to another site: {why}")


async def _erase_password(ctx: StepContext, field: IsolatedHandle) -> None:
    """Clears the password from the page, the tab's history and the logs."""
    # A field that the page has removed is still in its memory, where CDP can search.
    with suppress(Error):  # unless its document has gone too
        await field.evaluate("field => { field.value = '' }")
    tab, url = ctx.tab, ctx.page.url
    # A reload would post the form again, and a form that is sent by GET leaves it in the URL.
    posted = tab.response and tab.response.request.method != "GET"
    if posted or ctx.session.redactor.text(url) != Redactor().text(url):
        await ctx.page.goto(origin_of(url), wait_until="domcontentloaded")
    for frame in ctx.page.frames:
        with suppress(Error):  # a frame may be detaching
            await isolated_world.evaluate(frame, script("features/managed/js/empty-passwords.js"))
    await tab.cdp.send("Page.resetNavigationHistory")
    ctx.browser.logs.network.clear()
    ctx.session.private_until = time.time()
