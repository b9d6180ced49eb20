"""Says when a picture of a whole page or element lacks what a scrolling pane hides."""

from contextlib import suppress
from typing import Any

import anyio
from playwright.async_api import Error, Frame, Locator

from pilothouse.browser import isolated_world
from pilothouse.browser.scripts import script
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs.outcome import Outcome

_FIND_CUT = script("features/capture/js/cut-by-panes.js")
_LEAST_FRAME_AREA = 90_000  # in square pixels
_FRAME_LIMIT = 10
_SECONDS = 3


async def note_cut(ctx: StepContext, element: Locator | None, outcome: Outcome) -> None:
    """Adds to the outcome of a picture of `element`, or of the whole page, if it is not whole."""
    cuts: list[dict[str, Any] | None] = []
    with suppress(Error), anyio.move_on_after(_SECONDS):
        cuts.append(await isolated_world.evaluate(element or _root(ctx.page.main_frame), _FIND_CUT))
        for frame in (await _frames_in(ctx, element))[:_FRAME_LIMIT]:
            cuts.append(await isolated_world.evaluate(_root(frame), _FIND_CUT, _LEAST_FRAME_AREA))
    if cut := max(filter(None, cuts), key=lambda each: each["pixels"], default=None):
        outcome.data["cutBy"] = {"pane": cut["pane"], "hiddenPixels": cut["pixels"]}
        outcome.text += (
            f"\nThe picture is not the whole: {cut['pane']} scrolls, and {cut['pixels']} px are "
            f"cut off. Make the viewport that much {'taller' if cut['vertical'] else 'wider'}, "
            "or scroll and take more pictures."
        )


def _root(frame: Frame) -> Locator:
    return frame.locator(":root").first


async def _frames_in(ctx: StepContext, element: Locator | None) -> list[Frame]:
    frames: list[Frame | None] = [*ctx.page.frames[1:]]
    if element and frames:
        owners = [
            await element.element_handle(),
            *await element.locator("iframe").element_handles(),
        ]
        frames = [await ctx.handles.hold(owner).content_frame() for owner in owners]
    return [frame for frame in frames if frame and frame.url]  # the others never answer
