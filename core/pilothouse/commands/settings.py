"""Settings that hold for every tab of a session, those opened later included."""

from collections.abc import Awaitable, Callable
from typing import Any

from pilothouse.browser.browsing import Browsing
from pilothouse.browser.tab import Tab


async def for_every_tab(
    browsing: Browsing, setting: str, apply: Callable[[Tab], Awaitable[object]]
) -> None:
    """Replaces what was set before under the same name."""
    browsing.tab_setups[setting] = apply
    for tab in list(browsing.tabs):
        await tab.attached.wait()
        await apply(tab)


async def set_media(browsing: Browsing, feature: str, value: Any) -> None:
    """`feature` is a keyword of Playwright's `emulate_media`."""
    await for_every_tab(browsing, feature, lambda tab: tab.page.emulate_media(**{feature: value}))
