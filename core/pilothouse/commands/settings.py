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


async def set_color_scheme(browsing: Browsing, scheme: Any) -> None:
    await for_every_tab(
        browsing, "color-scheme", lambda tab: tab.page.emulate_media(color_scheme=scheme)
    )


async def scope_headers(browsing: Browsing, origin: str, headers: dict[str, str]) -> None:
    """Only for `origin`: a redirect or a subresource elsewhere never gets them."""
    raise NotImplementedError
