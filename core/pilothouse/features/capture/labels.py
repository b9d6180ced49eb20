"""Finds where each control of a page lies in a screenshot of it."""

from typing import Any

from playwright.async_api import Locator

from pilothouse.browser import isolated_world
from pilothouse.browser.scripts import script
from pilothouse.browser.snapshot.node import Node
from pilothouse.browser.snapshot.outline import Shape
from pilothouse.features.capture.screenshots import Box
from pilothouse.features.page.snapshots import take_snapshot
from pilothouse.pipeline.step_context import StepContext


async def find_annotations(
    ctx: StepContext, element: Locator | None, full: bool, size: tuple[int, int]
) -> list[dict[str, Any]]:
    """Lists the controls that a screenshot shows, with their refs and boxes.

    Boxes are in CSS pixels from the picture's corner, and a label's number is its ref's.
    """
    left, top = (
        await isolated_world.evaluate(ctx.page, "() => [-scrollX, -scrollY]") if full else (0, 0)
    )
    if element and (outer := await element.bounding_box()):
        left, top = outer["x"], outer["y"]
    picture = {"x": left, "y": top, "width": size[0], "height": size[1]}
    frame_boxes: dict[Node, Box] = {}

    async def locate(node: Node) -> Box | None:
        """Returns a node's box in the top viewport. `node.box` is within its own frame."""
        frame = next((each for each in node.ancestors() if each.role == "iframe"), None)
        if not (frame and node.box):
            return node.box
        if frame not in frame_boxes:
            if not (frame.key and (box := await locate(frame))):
                return None
            inset = await isolated_world.evaluate(
                frame.locate(ctx.page), script("features/capture/js/frame-inset.js")
            )
            frame_boxes[frame] = _moved(box, *inset)
        box = _moved(node.box, frame_boxes[frame]["x"], frame_boxes[frame]["y"])
        return box if _overlap(box, frame_boxes[frame]) else None

    found = []
    for line in (await take_snapshot(ctx, Shape(interactive=True), boxes=True)).lines:
        node = line.node
        if line.ref and node.interactive and (box := await locate(node)) and _overlap(box, picture):
            facts = {"role": node.role, "name": line.row.name, "box": _moved(box, -left, -top)}
            found.append({"ref": line.ref, "number": int(line.ref[1:]), **facts})
    return found


def _moved(box: Box, right: float, down: float) -> Box:
    return box | {"x": round(box["x"] + right), "y": round(box["y"] + down)}


def _overlap(one: Box, other: Box) -> bool:
    return all(
        max(one[at], other[at]) < min(one[at] + one[length], other[at] + other[length])
        for at, length in (("x", "width"), ("y", "height"))
    )
