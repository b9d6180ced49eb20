"""Applies settings to every tab of a session, including tabs that are opened later."""

from collections.abc import Awaitable, Callable
from typing import Any

from pilothouse.base.failures import NextAction, policy_blocked, upstream_error
from pilothouse.browser.session_browser import SessionBrowser
from pilothouse.browser.tab import Tab


def refuse_open_dialogs(browser: SessionBrowser) -> None:
    """Raises if any tab has a dialog open, since such a tab does not answer."""
    if tab := next((tab for tab in browser.tabs if tab.dialog), None):
        raise upstream_error(
            f"Nothing was done: tab {tab.id} is blocked by a dialog. Answer that first.",
            NextAction("switch-to-dialog", "Then accept or dismiss it.", ("tab", tab.id)),
        )


def refuse_attached(browser: SessionBrowser, harm: str) -> None:
    """Raises in an attached browser, for what cannot be confined to the session's own tabs."""
    if browser.options.attached:
        raise policy_blocked(f"Nothing was done: in an attached browser, that would {harm}.")


async def for_every_tab(
    browser: SessionBrowser, setting: str, apply: Callable[[Tab], Awaitable[object]]
) -> None:
    """Runs `apply` on each tab, now and as tabs open, in place of the last one for `setting`."""
    refuse_open_dialogs(browser)
    browser.tab_setups[setting] = apply
    for tab in list(browser.tabs):
        await tab.attached.wait()
        await apply(tab)


async def set_media(browser: SessionBrowser, feature: str, value: Any) -> None:
    """Emulates a media feature in every tab. `feature` is a keyword of `Page.emulate_media`."""
    await for_every_tab(browser, feature, lambda tab: tab.page.emulate_media(**{feature: value}))
