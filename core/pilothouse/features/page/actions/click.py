"""Clicks an element, and checks that the click reached it."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any, Literal

import anyio
from playwright.async_api import Error, Keyboard

from pilothouse.base.concurrency import spawn
from pilothouse.base.failures import REFRESH_REFS, Category, Failure, upstream_error
from pilothouse.browser import errors
from pilothouse.browser.scripts import script
from pilothouse.features.page.actions.aim import Aim, Point, Target, aim_at
from pilothouse.features.page.actions.reaction import reacting
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs.outcome import Outcome

Button = Literal["left", "right", "middle"]

_WATCH_CLICK = script("features/page/js/watch-click.js")
_UNDELIVERED = {
    "swallowed": "no click event reached the element",
    "halved": "its first click changed what is under the pointer, so the second was held back",
}
# What a page may do to an element between press and release, so that no click follows.
_FATES = ("replaced", "redrawn", "moved", "removed", "hidden", "disabled", "covered")
_PRESSES = {"pointerdown", "mousedown"}


@dataclass(frozen=True)
class ClickOptions:
    """Says how to click."""

    count: int = 1
    button: Button = "left"
    modifiers: tuple[str, ...] = ()  # the keys to hold
    position: Point | None = None  # from the top left corner of the element's box


PLAIN = ClickOptions()


async def click(
    ctx: StepContext,
    target: Target,
    outcome: Outcome,
    options: ClickOptions = PLAIN,
    *,
    caller_verifies: bool = False,
) -> None:
    """Clicks a target, and adds the page's reaction to `outcome`.

    Set `caller_verifies` if the caller still has to verify a result, as `check` does. A dialog
    then fails the step, because it blocks that check.
    """
    aim = await _aim_at_control(ctx, target, options)
    if await ctx.before_click():
        aim = await _aim_at_control(ctx, target, options)
    async with reacting(ctx, outcome) as reaction:
        if caller_verifies:
            ctx.if_dialog = None
        report = await press(ctx, aim, options)
        reaction.changed = bool(report["changed"])
        reaction.awaited = bool(report.get("awaited"))
        reaction.downloads = bool(report.get("downloads"))
        if not caller_verifies:
            outcome.text += _caveat(report["delivery"])
    if outcome.details["pageChangeSummary"]["observed"] or caller_verifies:
        return
    if aim.cover and not report["focused"] and not await _events_heard(aim) & {"click", *_PRESSES}:
        raise upstream_error(
            f"The element is covered by {aim.cover}. That was clicked in its place, as it seemed "
            "a part of it, and nothing changed.",
            REFRESH_REFS,
        )
    nothing = "nothing observable changed" + (" in its frame" if aim.is_in_frame else "")
    if report["intercepted"]:
        outcome.text += f" The page caught the click on its way to the element, and {nothing}."
    elif report["delivery"] == "delivered":
        outcome.text += f" The click reached it, but {nothing}."


async def _aim_at_control(ctx: StepContext, target: Target, options: ClickOptions) -> Aim:
    aim = await aim_at(ctx, target, options.position)
    if aim.has_inner:
        await ctx.name_control(await aim.inner_control())
    return aim


async def press(
    ctx: StepContext, aim: Aim, options: ClickOptions = PLAIN, *, needs_click: bool = True
) -> dict[str, Any]:
    """Sends a click within `reacting`, and returns the page's report. Raises if it did not land.

    Without `needs_click` the press alone will do, since the caller looks at what came of it.
    """
    requests = ctx.browser.logs.request_count
    while (report := await _send(ctx, aim, options))["delivery"] == "missed":
        await aim.wait_after_miss()  # such as by a tooltip that the mouse brought up
    delivery = report["delivery"]
    problem = _UNDELIVERED.get(delivery)
    has_acted = ctx.browser.logs.request_count > requests
    if needs_click and delivery in _FATES and not has_acted and await _needed_click(aim, report):
        problem = f"the element was {delivery} between press and release"
    if not problem:
        return report
    message = f"The {'double click' if options.count > 1 else 'click'} did not land: {problem}."
    if report["pressed"]:
        message += " The press may have had its effect, so look before repeating it."
    details = {"clickDispatch": {"delivered": False, "reason": delivery}}
    raise Failure(Category.UPSTREAM_ERROR, message, REFRESH_REFS, details=details)


def _caveat(delivery: str) -> str:
    if delivery in _FATES:
        return f" It was {delivery} as soon as it was pressed, so only the press reached it."
    if delivery == "framed":
        return " The click went into the frame, where its effect was not checked."
    return ""


async def _needed_click(aim: Aim, report: dict[str, Any]) -> bool:
    """Says whether an element that got only the press was waiting for the click."""
    if aim.cover:  # a widget's parts come and go as it is pressed
        return False
    heard = await _events_heard(aim)
    if report["acts"] or "click" in heard:
        return True
    # If it is still on the page and does not hear presses, something around it hears its clicks.
    return report["delivery"] in ("replaced", "moved") and heard.isdisjoint(_PRESSES)


async def _events_heard(aim: Aim) -> set[str]:
    """Lists the events for which the element that takes the click has listeners of its own."""
    element = aim.ctx.handles.hold(await aim.handle.evaluate_handle("aim => aim.place.receiver"))
    request = {"objectId": element.object_id, "pierce": True, "depth": 1}  # in every world
    found = await element.cdp.send("DOMDebugger.getEventListeners", request)
    return {each["type"] for each in found["listeners"]}


async def _send(ctx: StepContext, aim: Aim, options: ClickOptions) -> dict[str, Any]:
    if aim.is_in_frame:  # a press that lands in a page around the frame could not be held back
        await aim.move_mouse()
        await aim.wait()
    watching = {"double": options.count > 1, "isFrame": aim.is_frame}
    watch = ctx.handles.hold(await aim.handle.evaluate_handle(_WATCH_CLICK, watching))
    async with _holding(ctx.page.keyboard, options.modifiers):
        with errors.answered_within(ctx.time_left()):
            await ctx.tab.mouse.click(*aim.point, button=options.button, click_count=options.count)
    if not ctx.tab.loading:
        with anyio.move_on_after(2):
            try:
                return dict(await watch.evaluate("watch => watch.result()"))
            except Error as error:
                if not errors.is_navigation(error):
                    raise
    return {"delivery": "delivered", "changed": True}  # the click has ended the document


@asynccontextmanager
async def _holding(keyboard: Keyboard, keys: tuple[str, ...]) -> AsyncIterator[None]:
    async def release() -> None:
        for key in reversed(keys):
            with suppress(Error):
                await keyboard.up(key)

    try:
        for key in keys:
            await keyboard.down(key)
        yield
    except BaseException:
        spawn(release())  # which an open dialog would block
        raise
    await release()
