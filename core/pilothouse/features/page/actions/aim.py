"""Finds the point at which the mouse reaches an element, and waits until there is one."""

import time
from dataclasses import dataclass
from typing import Any

import anyio
from playwright.async_api import Error, Locator
from playwright.async_api import TimeoutError as PlaywrightTimeout

from pilothouse.base.failures import REFRESH_REFS, Category, Failure, invalid, upstream_error
from pilothouse.browser import errors, isolated_world
from pilothouse.browser.isolated_world import IsolatedHandle
from pilothouse.browser.scripts import script
from pilothouse.features.page.actions.reaction import next_frame
from pilothouse.pipeline.step_context import StepContext

Point = tuple[float, float]
# A handle is an element that the step has found by itself, such as an option of a list.
Target = str | Locator | IsolatedHandle

_AIM = script("features/page/js/aim.js")
_FRAME_POINTS = script("features/page/js/frame-points.js")
_POLL_SECONDS = 0.05
_MOTION_SECONDS = 1  # after which an element is taken to move for ever
_OBSTACLES = {
    "disabled": "it is disabled",
    "hidden": "it is not visible",
    "inert": "it is inert, so the page takes no input there; a dialog may be open",
    "outside": "it lies outside the viewport and cannot be scrolled into it",
    "passive": "it takes no input from the mouse (pointer-events: none)",
    "missed": "the mouse did not reach it; it may move too fast. Try `focus` and `press Enter`",
}


@dataclass
class Aim:
    """Holds where the mouse reaches one element. It stays on that node, and off any look-alike."""

    ctx: StepContext
    handle: IsolatedHandle  # of the object that aim.js returns
    deadline: float  # by `_clock`
    point: Point = (0, 0)  # in the viewport
    cover: str = ""  # names the part of the element's own widget that lies over it there
    has_inner: bool = False  # a control inside the element lies there
    is_frame: bool = False  # a frame lies there, in which events cannot be followed

    @property
    def is_in_frame(self) -> bool:
        return bool(self.handle.frame and self.handle.frame.parent_frame)

    async def wait(self) -> bool:
        """Waits until the element is in reach, and still if it ever is.

        Says whether it has come to rest only after a wait or a scroll.
        """
        began, tries, align = _clock(self.ctx), 0, None
        found: dict[str, Any] = {}
        while True:
            try:
                with errors.answered_within(self.ctx.time_left()):
                    inside = await self.handle.evaluate("(aim, align) => aim.take(align)", align)
                    is_clear_inside = "obstacle" not in inside
                    found = inside | await self._through_frames(inside)
            except PlaywrightTimeout:
                if "obstacle" in found:  # it has used up the time
                    raise _refusal(found) from None
                raise
            now, obstacle = _clock(self.ctx), found.get("obstacle")
            is_moving = found["moving"] and now < began + _MOTION_SECONDS
            is_late = now > self.deadline and tries > 1
            if not obstacle and (is_late or not (is_moving or found["scrolled"])):
                (x, y), (left, top) = found["points"][0], found["offset"]
                self.point, self.cover = (x - left, y - top), found["cover"]
                self.has_inner, self.is_frame = found["hasInner"], found["isFrame"]
                return tries > 0 and not found["moving"]
            if obstacle and (is_late or obstacle in ("detached", "beyond")):
                raise _refusal(found)
            # Only the element's own scrolling brings its frame into view too.
            align = tries // 2 if obstacle and is_clear_inside and align is None else None
            tries += 1
            if found.get("isTooltip"):  # of whatever the mouse was last left on
                await self.ctx.tab.mouse.move(0, 0)
            await (anyio.sleep(_POLL_SECONDS) if obstacle else next_frame(self.handle))

    async def wait_after_miss(self) -> None:
        """Aims again after the mouse met something else, or fails if the time is up."""
        is_late = _clock(self.ctx) > self.deadline
        await self.wait()
        if is_late:
            raise _refusal({"obstacle": "missed"})

    async def move_mouse(self) -> None:
        """Moves the mouse to the point, until the browser agrees that it is over the element."""
        while True:
            with errors.answered_within(self.ctx.time_left()):
                await self.handle.evaluate("aim => aim.expectMouse()")
                await self.ctx.tab.mouse.move(*self.point)
                if await self.handle.evaluate("aim => aim.hasMouse()"):
                    return
            await next_frame(self.handle)
            await self.wait_after_miss()

    async def inner_control(self) -> Locator:
        """Returns the control inside the element that lies at the point. See `has_inner`."""
        inner = await self.handle.evaluate_handle("aim => aim.place.inner")
        return await self.ctx.handles.hold(inner).locator()

    async def _through_frames(self, found: dict[str, Any]) -> dict[str, Any]:
        """Turns the points of a frame into those of the page."""
        frame = self.handle.frame
        while frame and frame.parent_frame and "obstacle" not in found:
            owner = self.ctx.handles.hold(await frame.frame_element())
            found = await isolated_world.evaluate(owner, _FRAME_POINTS, found)
            frame = frame.parent_frame
        return found


async def aim_at(
    ctx: StepContext,
    target: Target,
    position: Point | None = None,
    *,
    hovers: bool = False,
    patient: bool = True,
) -> Aim:
    """Finds a target, scrolls to it, and waits until the mouse can reach it.

    `position` is a point within its box. An element that is only to be hovered may be disabled.
    Unless `patient`, it does not wait for an obstacle to go.
    """
    deadline, options = 0.0, {"position": position, "hovers": hovers}
    is_handle = isinstance(target, IsolatedHandle)
    while True:
        element = target if isinstance(target, IsolatedHandle) else await ctx.find(target)
        deadline = deadline or _clock(ctx) + (ctx.time_to_act() / 1000 if patient else 0)
        try:
            with errors.answered_within(ctx.time_left()):
                handle = await isolated_world.evaluate_handle(element, _AIM, options)
            aim = Aim(ctx, ctx.handles.hold(handle), deadline)
            # A list may reuse a row for another item during a scroll or a wait.
            if not await aim.wait() or is_handle or _clock(ctx) > deadline:
                return aim
        except (Error, Failure) as error:
            was_replaced = errors.as_failure(error).category is Category.STALE_REF
            if not was_replaced or is_handle or _clock(ctx) > deadline:
                raise


def _clock(ctx: StepContext) -> float:
    """Returns seconds that stand still while the page is busy, but not beyond the call's time."""
    return time.monotonic() - (ctx.busy.seconds if ctx.time_left() > 500 else 0)


def _refusal(found: dict[str, Any]) -> Failure:
    match found["obstacle"]:
        case "detached":
            message = "The page replaced the element while the command ran."
            return Failure(Category.STALE_REF, message, REFRESH_REFS)
        case "beyond":
            width, height = found["box"]
            return invalid(f"Nothing was done: --position lies outside its {width}x{height} box.")
        case "covered":
            return errors.covered_by(found["cover"])
    return upstream_error(f"Nothing was done: {_OBSTACLES[found['obstacle']]}.", REFRESH_REFS)
