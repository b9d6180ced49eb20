"""Clicks an element, and checks that the click reached it."""

from typing import Any

import anyio
from playwright.async_api import Error, Locator

from pilothouse.base.failures import REFRESH_REFS, Category, Failure
from pilothouse.browser import errors, isolated_world
from pilothouse.browser.isolated_world import IsolatedHandle
from pilothouse.browser.scripts import script
from pilothouse.features.page.actions.reaction import next_frame, reacting
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs.outcome import Outcome

Point = tuple[float, float]
_CLICK_POINT = script("features/page/js/click-point.js")
_WATCH_CLICK = script("features/page/js/watch-click.js")
_UNDELIVERED = {
    "replaced": "the page replaced the element between press and release",
    "moved": "the element moved or was disabled between press and release",
    "swallowed": "no click event reached the element",
    "halved": "its first click changed what is under the pointer, so the second was held back",
}


async def click(
    ctx: StepContext,
    target: str | Locator,
    outcome: Outcome,
    count: int = 1,
    *,
    caller_verifies: bool = False,
) -> None:
    """Clicks a target, and adds the page's reaction to `outcome`.

    Set `caller_verifies` if the caller still has to verify a result, as `check` does. A dialog
    then fails the step, because it blocks that check.
    """
    aim, position, point = await _find_click_point(ctx, target)
    async with reacting(ctx, outcome) as reaction:
        if caller_verifies:
            ctx.if_dialog = None
        report = await _press(ctx, aim, count, position, point if count == 1 else None)
        if report["delivery"] == "missed":  # such as by a tooltip that the mouse brought up
            report = await _press(ctx, aim, count, position, None)
        if problem := _UNDELIVERED.get(str(report["delivery"])):
            message = f"The {'double click' if count > 1 else 'click'} did not land: {problem}."
            if report["pressed"]:
                message += " The press may have had its effect, so look before repeating it."
            raise Failure(
                Category.UPSTREAM_ERROR,
                message,
                REFRESH_REFS,
                details={"clickDispatch": {"delivered": False, "reason": report["delivery"]}},
            )
        reaction.changed = bool(report["changed"])
        reaction.awaited = bool(report.get("awaited"))
        reaction.downloads = bool(report.get("downloads"))
    if not outcome.details["pageChangeSummary"]["observed"]:
        lead = "The click reached it, but"
        if report.get("intercepted"):
            lead = "The page caught the click on its way to the element, and"
        outcome.text += f" {lead} nothing observable changed."


async def _find_click_point(
    ctx: StepContext, target: str | Locator
) -> tuple[IsolatedHandle, Any, Point | None]:
    """Finds the element to click and where to click it.

    The element comes in a handle, so that a retry cannot fall on a look-alike.
    """
    for last_try in (False, True):
        locator = await ctx.find(target)
        aim = await isolated_world.evaluate_handle(locator, _CLICK_POINT)
        ctx.handles.hold(aim)
        ready, scrolled, position, point = await aim.evaluate(
            "s => [s.ready, s.scrolled, s.position, s.point]"
        )
        if scrolled and ctx.is_bound(target):  # a list that reuses its rows does so as it scrolls
            await next_frame(aim)
            await ctx.find(target)
        if ready or last_try:
            break
        # This waits and names the obstacle. The target is then found anew, as it may have changed.
        await locator.click(trial=True, timeout=ctx.time_to_act())
    return aim, position, point


async def _press(
    ctx: StepContext, aim: IsolatedHandle, count: int, position: Any, point: Point | None
) -> dict[str, Any]:
    """Sends the click, and returns the page's report of it.

    With a `point` it clicks at once. Without one, Playwright waits until the element is still and
    uncovered.
    """
    watch = await aim.evaluate_handle(_WATCH_CLICK, {"double": count > 1, "guarded": bool(point)})
    ctx.handles.hold(watch)
    if point:
        with errors.answered_within(ctx.time_to_act()):
            await ctx.page.mouse.click(*point)
    else:
        element = ctx.handles.hold(await aim.evaluate_handle("s => s.element"))
        await (await element.locator()).click(
            position=position, click_count=count, timeout=ctx.time_to_act(), no_wait_after=True
        )
    if not ctx.tab.loading:
        with anyio.move_on_after(2):
            try:
                return dict(await watch.evaluate("watch => watch.result()"))
            except Error as error:
                if not errors.is_navigation(error):
                    raise
    return {"delivery": "delivered", "changed": True}  # the click has ended the document
