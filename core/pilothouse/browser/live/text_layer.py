"""Reads the text layer of a page, frame by frame, without ever waiting long."""

import asyncio
import json
from dataclasses import dataclass
from typing import TypeVar

from playwright.async_api import ElementHandle, Error, Frame, Page
from pydantic import ValidationError

from pilothouse.browser import isolated_world, page_world
from pilothouse.browser.handles import Handles
from pilothouse.browser.scripts import script
from pilothouse.protocol.live_view import Box, TextBlock, TextLayer, TextRun

_READ_LAYER = script("browser/live/js/layer.js", "readLayer")
_READ_OUTLINE = script("browser/live/js/outline.js", "readOutline")
_PLACE_FRAME = script("browser/live/js/visibility.js", "placeFrame")
_VISIBLE_POINTS = script("browser/live/js/visibility.js", "visiblePoints")
_PAGE_SECONDS = 1.0
_FRAME_SECONDS = 0.4

AnyBox = TypeVar("AnyBox", bound=Box)


@dataclass(frozen=True)
class _Placement:
    """Converts a frame's coordinates to those of its parent."""

    x: float
    y: float
    width: float
    height: float
    scale: float
    focused: bool

    def box(self, box: AnyBox) -> AnyBox:
        return box.model_copy(
            update={
                "x": self.x + box.x * self.scale,
                "y": self.y + box.y * self.scale,
                "width": box.width * self.scale,
                "height": box.height * self.scale,
            }
        )

    def block(self, block: TextBlock) -> TextBlock:
        return block.model_copy(
            update={
                "lines": [[self._run(run) for run in line] for line in block.lines],
                "left": self.x + max(block.left * self.scale, 0),
                "right": self.x + min(block.right * self.scale, self.width),
                "focused": block.focused and self.focused,
            }
        )

    def _run(self, run: TextRun) -> TextRun:
        # Each document has an active element, even one that the keyboard is not in.
        return self.box(run if self.focused else run.model_copy(update={"caret": None}))


class TextLayerReader:
    """Reads the visible text of all the frames of a page.

    A frame that does not answer keeps its last text, and is not asked again until it does.
    Without `passages` it reads the outline that goes with real pixels, which is much cheaper.
    """

    def __init__(self, page: Page, passages: bool = True) -> None:
        self._page = page
        self._script = _READ_LAYER if passages else _READ_OUTLINE
        self._reads: dict[Frame, asyncio.Task[None]] = {}
        self._layers: dict[Frame, TextLayer] = {}
        self.stale = False  # whether the last read left some frame's text as it was

    async def read(self) -> TextLayer:
        self.stale = False
        self._layers = {f: layer for f, layer in self._layers.items() if not f.is_detached()}
        return await self._latest(self._page.main_frame, _PAGE_SECONDS)

    def close(self) -> None:
        for read in list(self._reads.values()):
            read.cancel()

    async def _latest(self, frame: Frame, timeout: float) -> TextLayer:
        if frame in self._reads:
            self.stale = True
        else:
            self._reads[frame] = read = asyncio.create_task(self._refresh(frame))
            await asyncio.wait([read], timeout=timeout)
            self.stale |= not read.done()
        return self._layers.get(frame, TextLayer())

    async def _refresh(self, frame: Frame) -> None:
        try:
            read = self._embedded if frame.parent_frame else self._with_children
            self._layers[frame] = await read(frame)
        except (Error, ValidationError):
            # The document went away in mid-read, or its scripts have broken ours.
            self._layers.pop(frame, None)
        finally:
            del self._reads[frame]

    async def _with_children(self, frame: Frame) -> TextLayer:
        own = TextLayer.model_validate_json(await page_world.evaluate(frame, self._script))
        reads = (self._latest(child, _FRAME_SECONDS) for child in frame.child_frames)
        layers = [own, *await asyncio.gather(*reads)]
        return TextLayer(
            passages=[block for layer in layers for block in layer.passages],
            pictures=[picture for layer in layers for picture in layer.pictures],
            menu=next((layer.menu for layer in layers if layer.menu), None),
            subject=own.subject,
            revealed=[box for layer in layers for box in layer.revealed],
            targets=[box for layer in layers for box in layer.targets],
        )

    async def _embedded(self, frame: Frame) -> TextLayer:
        with Handles() as handles:
            element = handles.hold(await frame.frame_element())
            if not (found := await isolated_world.evaluate(element, _PLACE_FRAME)):
                return TextLayer()
            placement = _Placement(**found)
            inner = await self._with_children(frame)
            return TextLayer(
                passages=await _uncovered(element, [placement.block(p) for p in inner.passages]),
                pictures=[placement.box(picture) for picture in inner.pictures],
                menu=placement.box(inner.menu) if inner.menu and placement.focused else None,
                revealed=[placement.box(box) for box in inner.revealed],
                targets=[placement.box(box) for box in inner.targets],
            )


async def _uncovered(frame_element: ElementHandle, blocks: list[TextBlock]) -> list[TextBlock]:
    """Returns the blocks without the lines that the parent document covers or clips."""
    starts = [line[0] for block in blocks for line in block.lines]
    points = [(run.x + min(run.width / 2, 40), run.y + run.height / 2) for run in starts]
    seen = iter(await isolated_world.evaluate(frame_element, _VISIBLE_POINTS, json.dumps(points)))
    return [
        block.model_copy(update={"lines": lines})
        for block in blocks
        if (lines := [line for line in block.lines if next(seen, "0") == "1"])
    ]
