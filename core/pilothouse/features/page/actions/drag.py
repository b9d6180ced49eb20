"""Drags with the mouse at a person's pace, which is what drag libraries are written for."""

import math
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import anyio
from playwright.async_api import Error, Frame

from pilothouse.base.failures import REFRESH_REFS, invalid, upstream_error
from pilothouse.browser import errors, isolated_world
from pilothouse.browser.isolated_world import IsolatedHandle
from pilothouse.browser.scripts import script
from pilothouse.features.page.actions.aim import Point, aim_at
from pilothouse.features.page.actions.drag_result import DragResult
from pilothouse.features.page.actions.reaction import is_answered, reacting
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs.outcome import Outcome

HOLD_MS = 600  # longer than the delays by which libraries tell a drag from a click
_WATCH = script("features/page/js/watch-drag.js")
_FIRST_MOVES = (3, 6, 9)  # in pixels. They begin a drag, and stay within a row
_MOVES_BEFORE_SCROLL = (16, 24)  # a drag that began after a scroll would be off by that much
_APPROACH_MOVES = 4
_MOVE_SECONDS = 0.02
_REST_MOVE_SECONDS = 0.05
_SHORTEST_REST = 0.2
_LONGEST_REST = 0.7
_SCROLL_SECONDS = 0.1
_ANSWER_SECONDS = 3


@dataclass(frozen=True)
class End:
    """Names one end of a drag: an element and, if it is not the middle, a point in its box."""

    target: str
    position: Point | None


async def drag(ctx: StepContext, source: End, target: End, hold_ms: int | None) -> Outcome:
    """Drags one element onto another, and checks what has come of that."""
    data = {"dragged": True, "source": source.target, "target": target.target}
    outcome = Outcome(data, f"Dragged {source.target} onto {target.target}.")
    gesture = await _prepare(ctx, source, target)
    tab, document = ctx.tab, ctx.tab.document
    fetched_at = tab.fetched_at
    try:
        async with reacting(ctx, outcome) as reaction:
            ctx.if_dialog = None  # until the item has been dropped
            await gesture.carry(hold_ms)
            fetched_at, ctx.if_dialog = tab.fetched_at, outcome
            await ctx.tab.mouse.up()
            result = await gesture.read_result()
            reaction.changed = not result or result.has_moved or result.has_changed
        sent_request = tab.fetched_at > fetched_at
        if result and sent_request:  # its answer may move the item, or move it back
            await ctx.core.changes.wait_until(lambda: is_answered(ctx), _ANSWER_SECONDS)
            result = await gesture.read_result()
        if result and result.has_changed and not result.has_moved:
            await ctx.tab.mouse.move(*gesture.start)  # what only the hover has changed goes back
            result = await gesture.read_result()
    finally:
        await gesture.stop_watching()
    if result and tab.document == document:
        first, newline, rest = outcome.text.partition("\n")
        verdict = result.judge(source.target, target.target, sent_request=sent_request)
        outcome.text = f"{first} {verdict}{newline}{rest}"
    return outcome


async def _prepare(ctx: StepContext, source: End, target: End) -> "_Gesture":
    """Finds both ends, puts the mouse on the source, and starts to watch their documents."""
    hold = ctx.handles.hold
    await ctx.find(source.target)  # first, since it is the control that the commit gate reads
    goal = hold(await isolated_world.evaluate_handle(await ctx.find(target.target)))
    aim = await aim_at(ctx, source.target, source.position)
    await aim.move_mouse()
    item = hold(await aim.handle.evaluate_handle("aim => aim.target"))
    at_source = at_target = hold(await item.evaluate_handle(_WATCH))
    await at_source.evaluate("(watch, element) => watch.setSource(element)", item)
    if goal.frame is not item.frame:
        at_target = hold(await goal.evaluate_handle(_WATCH))
    await at_target.evaluate("(watch, element) => watch.setTarget(element)", goal)
    return _Gesture(ctx, target, aim.point, at_source, at_target)


@dataclass
class _Gesture:
    """Moves the mouse for one drag. The two watches are one unless it goes into another frame."""

    ctx: StepContext
    target: End
    start: Point
    at_source: IsolatedHandle
    at_target: IsolatedHandle

    async def carry(self, hold_ms: int | None) -> None:
        """Presses the mouse, and takes it to the target. If that fails, it takes the item back."""
        plan = await self._ask("plan", self.target.position)
        position, (width, height) = self.target.position, plan["size"]
        if position and width and (position[0] >= width or position[1] >= height):
            raise invalid(
                f"Nothing was done: --target-position is outside its {width:.0f}x{height:.0f} box."
            )
        if hold_ms is None:
            hold_ms = 0 if await self.at_source.evaluate("it => it.beginsAtOnce()") else HOLD_MS
        heading = await self._in_viewport(plan["point"])
        await self.ctx.tab.mouse.down()
        try:
            await anyio.sleep(hold_ms / 1000 + _MOVE_SECONDS)
            for distance in (*_FIRST_MOVES, *(() if plan["isInView"] else _MOVES_BEFORE_SCROLL)):
                await self._move(_towards(self.start, heading, distance))
            await self._rest(await self._approach())
            for watch in self._watches:
                await watch.evaluate("watch => watch.beforeRelease()")
        except BaseException:
            with anyio.move_on_after(1, shield=True), suppress(Error):
                await self._take_back()
            raise

    async def read_result(self) -> DragResult | None:
        """Waits for the page to come to rest. Returns None if the drop has ended its document."""
        if self.ctx.tab.loading:
            return None
        reading = "async (watch) => { await watch.comeToRest(); return watch.report() }"
        try:
            reports = [await watch.evaluate(reading) for watch in self._watches]
        except Error as error:
            if errors.is_navigation(error):
                return None
            raise
        return DragResult(**{name: reports[0][name] or reports[-1][name] for name in reports[0]})

    async def stop_watching(self) -> None:
        with anyio.move_on_after(0 if self.ctx.tab.loading else 1), suppress(Error):
            for watch in self._watches:
                await watch.evaluate("watch => watch.stop()")

    @property
    def _watches(self) -> list[IsolatedHandle]:
        return list(dict.fromkeys([self.at_source, self.at_target]))

    async def _approach(self) -> Point:
        """Enters the target from the source's side, and returns the point that it has reached.

        It jumps over what lies between the two, or a list on the way would take the item.
        """
        if await self._ask("revealTarget"):
            await anyio.sleep(_SCROLL_SECONDS)  # libraries measure their targets again
        if not (spot := await self._ask("chooseSpot")):
            raise upstream_error(
                f"{self.target.target} is not visible, even during the drag, so nothing was "
                "dropped. The mouse was released where it had been pressed.",
                REFRESH_REFS,
            )
        point = await self._in_viewport(spot["point"])
        run_up = min(min(spot["size"]) * 0.4, math.dist(point, self.start))
        for moves_left in range(_APPROACH_MOVES, -1, -1):
            await self._move(_towards(point, self.start, run_up * moves_left / _APPROACH_MOVES))
        return point

    async def _rest(self, point: Point) -> None:
        """Stays over the target until the page has made room there, or has had its time to.

        The pointer stirs meanwhile, since a page hears nothing from one that is still.
        """
        began = anyio.current_time()
        while True:
            progress = await self._ask("progress")
            rested = anyio.current_time() - began
            is_ready = progress["hasArrived"] or progress["isAccepted"]
            if rested > (_SHORTEST_REST if is_ready else _LONGEST_REST):
                return
            if not progress["hasArrived"]:  # a page scrolls by itself near its edges
                point = await self._in_viewport(progress["point"])
                await self._move(_towards(point, self.start, 1))
                await self._move(point)
            await anyio.sleep(_REST_MOVE_SECONDS)

    async def _take_back(self) -> None:
        if (await self.at_source.evaluate("watch => watch.progress()"))["isNative"]:
            await self.ctx.page.keyboard.press("Escape")
        await self._move(self.start)
        await self.ctx.tab.mouse.up()

    async def _move(self, point: Point) -> None:
        await self.ctx.tab.mouse.move(*point)
        await anyio.sleep(_MOVE_SECONDS)

    async def _ask(self, method: str, argument: Any = None) -> Any:
        return await self.at_target.evaluate(f"(watch, given) => watch.{method}(given)", argument)

    async def _in_viewport(self, point: list[float]) -> Point:
        """Turns a point of the target's frame into one of the page."""
        frame = self.at_target.frame
        left, top, scale = await _placement(frame) if frame and frame.parent_frame else (0, 0, 1)
        return left + point[0] * scale, top + point[1] * scale


async def _placement(frame: Frame) -> tuple[float, float, float]:
    """Returns where a frame's window begins in the page, and its scale."""
    outer = await frame.locator(":root").first.bounding_box()
    inner = await isolated_world.evaluate(
        frame, "() => document.documentElement.getBoundingClientRect().toJSON()"
    )
    if not (outer and inner["width"]):
        raise upstream_error("The target's frame is not visible.", REFRESH_REFS)
    scale = outer["width"] / inner["width"]
    return outer["x"] - inner["x"] * scale, outer["y"] - inner["y"] * scale, scale


def _towards(start: Point, end: Point, distance: float) -> Point:
    part = distance / (math.dist(start, end) or 1)
    return start[0] + (end[0] - start[0]) * part, start[1] + (end[1] - start[1]) * part
