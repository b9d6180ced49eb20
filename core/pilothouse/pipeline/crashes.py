"""Detects that a step's tab crashed or lost its browser, as opposed to closing itself."""

from contextlib import suppress

from playwright.async_api import Error

from pilothouse.base.effects import Effect
from pilothouse.base.failures import Category, Failure, NextAction
from pilothouse.base.origins import is_site, origin_of
from pilothouse.browser.session_browser import LIST_TABS, SessionBrowser
from pilothouse.browser.tab import Tab
from pilothouse.pipeline.core import Core
from pilothouse.pipeline.verbs.step import Step
from pilothouse.sessions.session import Session

_DEATH_NOTICE_SECONDS = 0.25
_MAY_HAVE_ACTED = "The action may have taken effect, so look before repeating it."


async def crash_during(
    core: Core, session: Session, browser: SessionBrowser, tab: Tab, step: Step
) -> Failure | None:
    """Returns a failure to replace the step's result if its tab crashed or its browser was lost."""

    def is_lost() -> bool:
        return session.browser is not browser or session.closing

    if not (tab.crashed or tab.page.is_closed() or is_lost()):
        return None
    if not tab.crashed:
        # A browser's tabs are reported closed a moment before its death is.
        with suppress(Error, Failure):
            await core.sessions.pool.ping(browser)
        await core.changes.wait_until(is_lost, _DEATH_NOTICE_SECONDS)
    if is_lost():
        failure = session.loss()
    elif tab.crashed:
        again = ("open", tab.page.url) if is_site(origin_of(tab.page.url)) else ("open",)
        failure = Failure(
            Category.TAB_GONE,
            f"Tab {tab.id} crashed while the command ran.",
            NextAction("reopen-page", "Open it in a new tab.", again),
            LIST_TABS,
        )
    else:
        return None
    if step.verb.effect not in (Effect.OBSERVE, None):
        failure.message += f" {_MAY_HAVE_ACTED}"
        failure.details["mayHaveTakenEffect"] = True
    return failure
