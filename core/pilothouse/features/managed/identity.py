"""Signs a new session in, and leaves nothing of the password for its CDP client to find."""

import time
from contextlib import suppress

from playwright.async_api import ElementHandle, Error

from pilothouse.base.effects import Need
from pilothouse.base.failures import blocked
from pilothouse.base.origins import origin_of
from pilothouse.browser.scripts import script
from pilothouse.features.state.login_store import Login
from pilothouse.features.state.sign_in import open_login_page, sign_in
from pilothouse.pipeline.verbs.context import Stage
from pilothouse.redaction import Redactor


async def assume_identity(stage: Stage, login: Login) -> None:
    try:
        await open_login_page(stage, login)
        await _cover_tracks(stage, await sign_in(stage, login))
    finally:
        _refuse_stopped_sign_in(stage)


def _refuse_stopped_sign_in(stage: Stage) -> None:
    """Left alone, the pipeline would ask to go there, and report that visit in the step's place."""
    stops, stage.browsing.stops = stage.browsing.stops, []
    if stops:
        reason = stops[0].reason
        why = f"{reason} is not approved." if isinstance(reason, Need) else reason.message
        raise blocked(f"The sign-in was stopped on its way to another site: {why}")


async def _cover_tracks(stage: Stage, field: ElementHandle) -> None:
    # A field that the page has removed is still in its memory, where CDP can search.
    with suppress(Error):  # unless its document has gone too
        await field.evaluate("field => { field.value = '' }")
    tab, url = stage.tab, stage.page.url
    # A reload would post the form again, and a form that is sent by GET leaves it in the URL.
    posted = tab.response and tab.response.request.method != "GET"
    if posted or stage.session.redactor.text(url) != Redactor().text(url):
        await stage.page.goto(origin_of(url), wait_until="domcontentloaded")
    for frame in stage.page.frames:
        with suppress(Error):  # a frame may be on its way out
            await frame.evaluate(script("empty-passwords"))
    await tab.cdp.send("Page.resetNavigationHistory")
    stage.browsing.logs.exchanges.clear()
    stage.session.private_until = time.time()
