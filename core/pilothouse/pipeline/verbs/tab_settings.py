"""Settings that hold for every tab of a session, those opened later included."""

from collections.abc import Awaitable, Callable
from typing import Any

from pilothouse.base.failures import NextAction, blocked, refused
from pilothouse.browser.session_browser import Browsing
from pilothouse.browser.tab import Tab


def refuse_open_dialogs(browsing: Browsing) -> None:
    """For what needs an answer from every tab: one with a dialog gives none."""
    if tab := next((tab for tab in browsing.tabs if tab.dialog), None):
        raise refused(
            f"Nothing was done: tab {tab.id} is blocked by a dialog. Answer that first.",
            NextAction("switch-to-dialog", "Then accept or dismiss it.", ("tab", tab.id)),
        )


def refuse_attached(browsing: Browsing, harm: str) -> None:
    """For what cannot be confined to the session's own tabs."""
    if browsing.options.attached:
        raise blocked(f"Nothing was done: in an attached browser, that would {harm}.")


async def for_every_tab(
    browsing: Browsing, setting: str, apply: Callable[[Tab], Awaitable[object]]
) -> None:
    """Replaces what was set before under the same name."""
    refuse_open_dialogs(browsing)
    browsing.tab_setups[setting] = apply
    for tab in list(browsing.tabs):
        await tab.attached.wait()
        await apply(tab)


async def set_media(browsing: Browsing, feature: str, value: Any) -> None:
    """`feature` is a keyword of Playwright's `emulate_media`."""
    await for_every_tab(browsing, feature, lambda tab: tab.page.emulate_media(**{feature: value}))
