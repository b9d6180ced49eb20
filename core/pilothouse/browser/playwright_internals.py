"""Holds every use of a private Playwright name. Check each when Playwright's version changes."""

from collections.abc import Callable

from playwright.async_api import Locator, Playwright


def on_driver_exit(playwright: Playwright, callback: Callable[[], None]) -> None:
    """Calls `callback` when the driver process ends.

    No public event reports that, and the driver's browsers stay "connected" for ever.
    """
    playwright._impl_obj._connection.on("close", callback)


class LocatorWrapper(Locator):
    """Acts as an existing locator, so that a subclass can override some of its methods."""

    def __init__(self, locator: Locator) -> None:
        super().__init__(locator._impl_obj)
