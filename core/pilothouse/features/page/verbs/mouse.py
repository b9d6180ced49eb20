"""Declares the verbs that use the mouse by coordinates, and `drag`."""

from dataclasses import replace
from typing import Any

import anyio

from pilothouse.base.effects import Effect
from pilothouse.base.failures import Category, Failure
from pilothouse.browser import isolated_world
from pilothouse.browser.scripts import script
from pilothouse.features.page.actions import drag as dragging
from pilothouse.features.page.actions.aim import Point
from pilothouse.features.page.actions.changes import watching
from pilothouse.features.page.verbs.click import POSITION
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs import arg_types
from pilothouse.pipeline.verbs.outcome import Outcome
from pilothouse.pipeline.verbs.table import Flag, Operand, Sends, verb

_BUTTON = Operand("button", arg_types.choice("left", "right", "middle"), optional=True)
_FRAME_MS = 16


@verb(
    "mouse move",
    Effect.INTERACT,
    "Move the mouse to a point in the viewport.",
    Operand("x", arg_types.NUMBER),
    Operand("y", arg_types.NUMBER),
    Flag("--steps", "In this many moves.", arg_types.number(1, 240, whole=True), "N"),
    Flag("--duration", "Over this long.", arg_types.number(0, 20_000, whole=True), "MS"),
    repeatable=True,
)
async def move(
    ctx: StepContext, x: float, y: float, steps: int | None, duration: int | None
) -> Outcome:
    mouse = ctx.tab.mouse
    if duration:
        steps = steps or min(240, duration // _FRAME_MS + 1)
        activity = script("browser/js/lib/activity.js", "pageActivity")
        from_x, from_y = (await isolated_world.evaluate(ctx.page, activity))["pointer"].values()
        began = anyio.current_time()
        for part in (step / steps for step in range(1, steps + 1)):
            await anyio.sleep_until(began + part * duration / 1000)
            await mouse.move(from_x + (x - from_x) * part, from_y + (y - from_y) * part)
    else:
        await mouse.move(x, y, steps=steps)
    return Outcome({"moved": True, "x": x, "y": y}, f"The mouse is at x={x:g} y={y:g}.")


@verb(
    "mouse down",
    Effect.INTERACT,
    "Press a mouse button (left).",
    _BUTTON,
    sends=Sends.CHOICE,
    input_goes_to=":hover",
)
async def down(ctx: StepContext, button: Any) -> Outcome:
    outcome = Outcome({"pressed": True}, f"The {button or 'left'} button is down.")
    async with watching(ctx, outcome):
        await ctx.tab.mouse.down(button=button)
    return outcome


@verb(
    "mouse up",
    Effect.INTERACT,
    "Release a mouse button (left).",
    _BUTTON,
    sends=Sends.CLICK,
    input_goes_to=":hover",
)
async def up(ctx: StepContext, button: Any) -> Outcome:
    outcome = Outcome({"released": True}, f"The {button or 'left'} button is up.")
    async with watching(ctx, outcome):
        await ctx.tab.mouse.up(button=button)
    return outcome


@verb(
    "mouse wheel",
    Effect.INTERACT,
    "Turn the wheel where the mouse is. It fails if nothing moves.",
    Operand("dy", arg_types.NUMBER),
    Operand("dx", arg_types.NUMBER, optional=True),
)
async def wheel(ctx: StepContext, dy: float, dx: float | None) -> Outcome:
    data = {"scrolled": True, "deltaX": dx or 0, "deltaY": dy}
    outcome = Outcome(data, f"Turned the wheel by x={dx or 0:g} y={dy:g}.")
    async with watching(ctx, outcome, ("scroll", "wheel"), 1000) as seen:
        await ctx.page.mouse.wheel(dx or 0, dy)
    if seen.isdisjoint(("scroll", "wheel")):
        why = "nothing under the mouse can scroll that way"
        details = {"scrollNoop": {"reason": why}}
        caveat = (
            " The page did change, so it may have taken the wheel." if "content" in seen else ""
        )
        raise Failure(Category.UPSTREAM_ERROR, f"Nothing moved: {why}.{caveat}", details=details)
    return outcome


@verb(
    "drag",
    Effect.INTERACT,
    "Drag one element onto another, and say where it has ended. It fails if the drop is not taken.",
    Operand("source", arg_types.TARGET),
    Operand("target", arg_types.TARGET),
    replace(POSITION, name="--source-position", help="Press here, in pixels from its top left."),
    replace(POSITION, name="--target-position", help="Drop here, in pixels from its top left."),
    Flag(
        "--hold",
        f"Press this long before moving ({dragging.HOLD_MS}).",
        arg_types.number(0, 10_000, whole=True),
        "MS",
    ),
    sends=Sends.DRAG,
)
async def drag(
    ctx: StepContext,
    source: str,
    target: str,
    source_position: Point | None,
    target_position: Point | None,
    hold: int | None,
) -> Outcome:
    start, end = dragging.End(source, source_position), dragging.End(target, target_position)
    return await dragging.drag(ctx, start, end, hold)
