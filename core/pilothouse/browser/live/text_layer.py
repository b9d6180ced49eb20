"""Reads the text layer of a page, frame by frame, without ever waiting long."""

import asyncio
import json
from dataclasses import dataclass
from typing import TypeVar

from playwright.async_api import Error, Frame, Page
from pydantic import ValidationError

from pilothouse.browser import isolated_world, page_world
from pilothouse.browser.handles import Handles
from pilothouse.browser.isolated_world import IsolatedHandle
from pilothouse.browser.live.password_history import PasswordField, password_history_of
from pilothouse.browser.scripts import script
from pilothouse.protocol.live_view import Box, TextBlock, TextLayer, TextRun

READ_LAYER = script("browser/live/js/layer.js", "readLayer")
# These two go with real pixels: all but the passages, and only the menu and the passwords.
READ_OUTLINE = script("browser/live/js/outline.js", "readOutline")
READ_ESSENTIALS = script("browser/live/js/outline.js", "readEssentials")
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


class _FrameLayer(TextLayer):
    """Holds what was read in a frame, and in the frames inside it."""

    passwords: list[PasswordField] = []
    scroll: tuple[float, float] = (0, 0)


class TextLayerReader:
    """Reads the visible text of all the frames of a page.

    A frame that does not answer keeps its last text, and is not asked again until it does.
    """

    def __init__(self, page: Page) -> None:
        self._page = page
        self._history = password_history_of(page)
        self._reads: dict[Frame, asyncio.Task[None]] = {}
        self._layers: dict[Frame, _FrameLayer] = {}
        self._elements: dict[Frame, IsolatedHandle] = {}
        self.stale = False  # whether the last read left some frame's text as it was
        self.saw_passwords = False  # whether it told where all known password fields now are

    async def read(self, function: str = READ_LAYER) -> TextLayer:
        """Reads the page with one of this module's `READ_` scripts."""
        self.stale = False
        self._layers = {f: layer for f, layer in self._layers.items() if not f.is_detached()}
        self._release([frame for frame in self._elements if frame.is_detached()])
        top = self._page.main_frame
        layer = await self._latest(top, function, _PAGE_SECONDS)
        missing = {f.id for f in self._history.latest_fields} - {f.id for f in layer.passwords}
        answered = top in self._layers and top not in self._reads
        self.saw_passwords = answered and not (self.stale and missing)
        if self.saw_passwords:
            self._history.add(layer.passwords, layer.scroll)
        revealed = [
            Box(x=field.x, y=field.y, width=field.width, height=field.height)
            for field in layer.passwords
            if field.is_revealed
        ]
        parts = {name: getattr(layer, name) for name in TextLayer.model_fields}
        return TextLayer.model_validate(parts | {"revealed": revealed})

    def close(self) -> None:
        for read in list(self._reads.values()):
            read.cancel()
        self._release(list(self._elements))

    async def _latest(self, frame: Frame, function: str, timeout: float) -> _FrameLayer:
        if frame not in self._reads:
            self._reads[frame] = read = asyncio.create_task(self._refresh(frame, function))
            await asyncio.wait([read], timeout=timeout)
        layer = self._layers.get(frame, _FrameLayer())
        if frame not in self._reads:
            return layer
        self.stale = True
        return layer.model_copy(update={"passwords": []})  # they may be anywhere by now

    async def _refresh(self, frame: Frame, function: str) -> None:
        try:
            read = self._embedded if frame.parent_frame else self._with_children
            self._layers[frame] = await read(frame, function)
        except (Error, ValidationError):
            # The document went away in mid-read, or its scripts have broken ours.
            self._layers.pop(frame, None)
        finally:
            del self._reads[frame]

    async def _with_children(self, frame: Frame, function: str) -> _FrameLayer:
        own = _FrameLayer.model_validate_json(await page_world.evaluate(frame, function))
        reads = (self._latest(child, function, _FRAME_SECONDS) for child in frame.child_frames)
        layers = [own, *await asyncio.gather(*reads)]
        return _FrameLayer(
            passages=[block for layer in layers for block in layer.passages],
            pictures=[picture for layer in layers for picture in layer.pictures],
            menu=next((layer.menu for layer in layers if layer.menu), None),
            subject=next((layer.subject for layer in reversed(layers) if layer.subject), None),
            targets=[target for layer in layers for target in layer.targets],
            passwords=[field for layer in layers for field in layer.passwords],
            scroll=own.scroll,
        )

    async def _embedded(self, frame: Frame, function: str) -> _FrameLayer:
        element = await self._element_of(frame)
        if not (found := await isolated_world.evaluate(element, _PLACE_FRAME)):
            return _FrameLayer()
        place = _Placement(**found)
        inner = await self._with_children(frame, function)
        return _FrameLayer(
            passages=await _uncovered(element, [place.block(p) for p in inner.passages]),
            pictures=[place.box(picture) for picture in inner.pictures],
            menu=place.box(inner.menu) if inner.menu and place.focused else None,
            subject=place.box(inner.subject) if inner.subject and place.focused else None,
            targets=await _reachable(element, [place.box(box) for box in inner.targets]),
            passwords=[place.box(field) for field in inner.passwords],
        )

    async def _element_of(self, frame: Frame) -> IsolatedHandle:
        """Returns the element that shows a frame. Finding it takes several round trips."""
        if frame not in self._elements:
            with Handles() as handles:
                element = handles.hold(await frame.frame_element())
                self._elements[frame] = await isolated_world.evaluate_handle(element)
        return self._elements[frame]

    def _release(self, frames: list[Frame]) -> None:
        with Handles() as handles:
            for frame in frames:
                handles.hold(self._elements.pop(frame))


async def _are_visible(frame_element: IsolatedHandle, points: list[tuple[float, float]]) -> str:
    """Returns a "1" for each point at which the parent document shows the frame, or else a "0"."""
    if not points:
        return ""
    return str(await isolated_world.evaluate(frame_element, _VISIBLE_POINTS, json.dumps(points)))


async def _reachable(frame_element: IsolatedHandle, targets: list[Box]) -> list[Box]:
    """Returns the targets that the parent document neither covers nor clips."""
    middles = [(box.x + box.width / 2, box.y + box.height / 2) for box in targets]
    seen = await _are_visible(frame_element, middles)
    return [box for box, flag in zip(targets, seen, strict=False) if flag == "1"]


async def _uncovered(frame_element: IsolatedHandle, blocks: list[TextBlock]) -> list[TextBlock]:
    """Returns the blocks without the lines that the parent document covers or clips."""
    starts = [line[0] for block in blocks for line in block.lines]
    points = [(run.x + min(run.width / 2, 40), run.y + run.height / 2) for run in starts]
    seen = iter(await _are_visible(frame_element, points))
    return [
        block.model_copy(update={"lines": lines})
        for block in blocks
        if (lines := [line for line in block.lines if next(seen, "0") == "1"])
    ]
