"""Gets hold of a form control before an action, and finds it again afterwards."""

from typing import Any

from playwright.async_api import Error, Locator
from playwright.async_api import TimeoutError as PlaywrightTimeout

from pilothouse.base.failures import REFRESH_REFS, upstream_error
from pilothouse.browser import errors, isolated_world
from pilothouse.browser.isolated_world import IsolatedHandle
from pilothouse.browser.scripts import script
from pilothouse.features.page.actions.reaction import next_frame, settle
from pilothouse.pipeline.step_context import StepContext

_HAS_FOCUS = script("browser/js/field.js", "hasFocus")
_TRACK = script("features/page/js/track-element.js", "trackElement")
_FOCUS = script("features/page/js/focus.js")


async def scroll_and_resolve(ctx: StepContext, target: str | Locator) -> Locator:
    """Finds a target and, for a ref, scrolls to it and waits until it is enabled.

    A list may reuse a row for another item during a scroll or a wait, so the ref is then resolved
    again.
    """
    locator = await ctx.find(target)
    if not ctx.is_bound(target) or await isolated_world.evaluate(
        locator, script("features/page/js/scroll-if-needed.js")
    ):
        return locator
    control = ctx.handles.hold(await locator.element_handle())
    try:
        await ctx.when_ready(control.wait_for_element_state, state="enabled")
    except PlaywrightTimeout:
        raise upstream_error("Nothing was done: it is disabled.", REFRESH_REFS) from None
    await next_frame(control)
    return await ctx.find(target)


class Control:
    """Tracks a form control, or the one that the page has drawn in its place."""

    def __init__(self, ctx: StepContext, tracker: IsolatedHandle) -> None:
        self._ctx, self._tracker = ctx, ctx.handles.hold(tracker)

    async def evaluate(self, function: str, arg: Any = None) -> Any:
        """Runs a function on the element that was last found."""
        return await self._tracker.evaluate(f"(it, arg) => ({function})(it.element, arg)", arg)

    async def element(self) -> IsolatedHandle:
        return self._ctx.handles.hold(await self._tracker.evaluate_handle("it => it.element"))

    async def read_back(self, function: str, arg: Any = None) -> Any:
        """Runs a function on the control once the page has reacted.

        Returns None if the control has gone, as a code field does.
        """
        reading = f"(it, arg) => it.find() ? ({function})(it.element, arg) : null"
        try:
            if self._ctx.tab.loading:
                return None
            return await settle(self._ctx, self._tracker, reading, arg)
        except Error as error:
            if errors.is_navigation(error):
                return None
            raise

    async def evaluate_original(self, function: str) -> Any:
        """Runs a function on the element that was first tracked, even if it has left the page."""
        return await self._tracker.evaluate(f"it => ({function})(it.original)")

    async def follow_item(self) -> bool:
        """Says whether a list has given the control to another item. If so, it tracks its own."""
        return bool(await self._tracker.evaluate("it => it.followItem()"))

    async def has_focus(self) -> bool:
        return bool(await self._tracker.evaluate(f"it => it.find() && ({_HAS_FOCUS})(it.element)"))


async def track_control(ctx: StepContext, control: isolated_world.Element) -> Control:
    """Starts to track a control."""
    with errors.answered_within(ctx.time_left()):
        return Control(ctx, await isolated_world.evaluate_handle(control, _TRACK))


async def focus_control(ctx: StepContext, locator: Locator) -> Control:
    """Focuses a control and tracks it, without checking that it took the focus."""
    with errors.answered_within(ctx.time_left()):
        return Control(ctx, await isolated_world.evaluate_handle(locator, _FOCUS))


async def take_focus(ctx: StepContext, locator: Locator, name: str) -> Control:
    """Focuses a control, and fails unless it keeps the focus.

    Keys go wherever the focus is, so none may be sent before this returns.
    """
    for last_try in (False, True):
        control = await focus_control(ctx, locator)
        if await control.has_focus():
            return control
        if not last_try:  # this waits, and names the obstacle
            await ctx.when_ready(locator.click, trial=True)
    raise upstream_error(f"Nothing was done: {name} does not take or keep the focus.", REFRESH_REFS)
