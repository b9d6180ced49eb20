"""Keeps the terminal's picture in step with the widget that shows it.

Textual knows nothing of pictures. So before each of its updates, this works out which of the
picture's cells nothing else is drawn in, and keeps the picture to those.
"""

import asyncio
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product

from PIL import Image, ImageChops
from textual.geometry import Region, Size
from textual.widget import Widget

from pilothouse_tui.graphics.output import MOST_PIECES, Output, Piece
from pilothouse_tui.graphics.pacing import Pacer
from pilothouse_tui.graphics.picture import PlacedPicture
from pilothouse_tui.textual_internals import regions_in_front

_REST_SECONDS = 0.15  # without a new frame
_LONGEST_WAIT_SECONDS = 1.0  # for a page that never rests
_SMALL_CHANGE = 0.15  # of the picture; drawn at once, on top of the rest


@dataclass(frozen=True)
class Shown:
    """A widget's picture. `on_taken` is called when the painter is ready for the next one."""

    picture: PlacedPicture
    on_taken: Callable[[], object]
    holes: tuple[Region, ...] = ()  # cells in which the widget itself draws


@dataclass(frozen=True)
class _Place:
    widget: Widget
    region: Region  # on the screen
    visible: list[Region]


class Painter:
    """Draws the picture of the active screen: every frame if it can, or else the page at rest."""

    def __init__(
        self,
        output: Output,
        cell: Size,
        pacer: Pacer,
        write: Callable[[str], None],
        send: Callable[[str], None],
    ) -> None:
        """`write` is for short codes, and `send` for pictures, which it counts in the pacer."""
        self.cell = cell
        self._output, self._pacer, self._write, self._send = output, pacer, write, send
        self._shown: dict[Widget, Shown] = {}
        self._place: _Place | None = None
        self._changed = asyncio.Event()
        self._drawn: PlacedPicture | None = None
        self._image: Image.Image | None = None  # what is drawn, if it was rendered here
        self._pieces = 0
        self._is_overwritten = False
        self._moving_since: float | None = None

    def show(self, widget: Widget, shown: Shown | None) -> None:
        """Set or take away a widget's picture."""
        if shown:
            self._shown[widget] = shown
        else:
            self._shown.pop(widget, None)
        self._find_place()
        self._changed.set()

    def before_display(self, repainted: list[Region]) -> None:
        """Make way for what Textual is about to write to these regions."""
        self._find_place()
        if (place := self._place) and self._output.restore():
            # Textual writes a widget's row from its start, wherever in it the change is.
            area = place.widget.content_region
            rows = [Region(area.x, each.y, area.width, each.height) for each in place.visible]
            own = (part for each in repainted for part in _without(each, self._in_front(place)))
            if any(part.overlaps(row) for part, row in product(own, rows)):
                self._is_overwritten = True
                self._changed.set()

    def start_again(self) -> None:
        """Remove the picture, and draw it afresh if it is still wanted."""
        self._write(self._output.remove())
        self._place = self._drawn = self._image = None
        self._changed.set()

    async def run(self) -> None:
        while True:
            await self._changed.wait()
            await self._pacer.wait_for_room(2 if self._drawn and self._is_live(self._drawn) else 1)
            self._find_place()
            self._changed.clear()
            if place := self._place:
                shown = self._shown[place.widget]
                shown.on_taken()
                if self._is_overwritten and self._drawn:
                    self._send(self._output.restore())
                self._is_overwritten = False
                if shown.picture != self._drawn:
                    await self._draw(shown.picture, place)

    def _in_front(self, place: _Place) -> list[Region]:
        return regions_in_front(place.widget) or []

    def _find_place(self) -> None:
        before = self._place
        place = next(filter(None, (_place_of(*each) for each in self._shown.items())), None)
        if place == before:
            return
        if place and before and (place.widget, place.region) == (before.widget, before.region):
            self._write(self._output.clip(place.visible))
            self._drawn = self._image = None
            self._changed.set()
        else:
            self.start_again()
        self._place = place

    def _is_live(self, picture: PlacedPicture) -> bool:
        return self._output.is_live and not self._pacer.is_slow(len(picture.file))

    async def _draw(self, picture: PlacedPicture, place: _Place) -> None:
        is_live = self._is_live(picture)
        image, patch = None, None
        if is_live and picture.is_plain_png:
            pieces = [Piece(place.region, picture.file, picture.shown_pixels())]
        else:
            image = await asyncio.to_thread(picture.render, self.cell)
            patch = self._small_change(image, place.region)
            if patch is None and self._drawn and not is_live and await self._is_moving(picture):
                return
            if patch and self._pieces + sum(map(patch.overlaps, place.visible)) > MOST_PIECES:
                patch = None
            parts = place.visible if patch is None else map(patch.intersection, place.visible)
            pieces = await asyncio.to_thread(self._encode, image, place.region, list(parts))
        self._find_place()
        if self._place is not place:
            return  # it was hidden or moved meanwhile
        if pieces:
            self._send(self._output.draw(pieces, place.visible, replace=patch is None))
        self._pieces = len(pieces) + (0 if patch is None else self._pieces)
        self._drawn, self._image, self._moving_since = picture, image, None

    def _small_change(self, image: Image.Image, region: Region) -> Region | None:
        """Return the cells that differ from what is drawn, or None if those are many."""
        if self._image is None or self._image.size != image.size:
            return None
        if not (box := ImageChops.difference(self._image, image).getbbox()):
            return Region()
        width, height = self.cell
        # With a row to spare, since Sixel in tmux leaves out the last few lines of a piece.
        corners = box[0] // width, box[1] // height, -(-box[2] // width), -(-box[3] // height) + 1
        cells = Region.from_corners(*corners).translate(region.offset)
        return cells if cells.area <= region.area * _SMALL_CHANGE else None

    async def _is_moving(self, picture: PlacedPicture) -> bool:
        """Wait a moment, and say whether a newer frame came. Every so often it says no anyway."""
        self._moving_since = self._moving_since or time.monotonic()
        if time.monotonic() - self._moving_since > _LONGEST_WAIT_SECONDS:
            return False
        await asyncio.sleep(_REST_SECONDS)
        return all(shown.picture != picture for shown in self._shown.values())

    def _encode(self, image: Image.Image, region: Region, parts: list[Region]) -> list[Piece]:
        pieces, largest = [], self._output.largest_piece(self.cell)
        for tile in (tile for part in parts for tile in _tiles(part, largest)):
            left, top, right, bottom = tile.translate(-region.offset).corners
            width, height = self.cell
            cut = image.crop((left * width, top * height, right * width, bottom * height))
            pieces.append(Piece(tile, self._output.encode(cut), (0, 0, *cut.size)))
        return pieces


def _place_of(widget: Widget, shown: Shown) -> _Place | None:
    """Return where on the screen a picture is, or None if none of it can be seen."""
    if (in_front := regions_in_front(widget)) is None:
        return None
    area, screen = widget.content_region, widget.app.size
    region = shown.picture.region.translate(area.offset)
    # A picture that reached the last row would scroll the screen.
    room = area.intersection(Region(0, 0, screen.width, screen.height - 1))
    holes = [hole.translate(area.offset) for hole in shown.holes]
    visible = _without(region.intersection(room), in_front + holes)
    return _Place(widget, region, visible) if visible else None


def _without(region: Region, holes: list[Region]) -> list[Region]:
    """Return what is left of a region, as rectangles."""
    parts = [region]
    for hole in holes:
        parts = [rest for part in parts for rest in _around(part, part.intersection(hole))]
    return [part for part in parts if part]


def _around(outer: Region, inner: Region) -> list[Region]:
    if not inner:
        return [outer]
    return [
        Region.from_corners(outer.x, outer.y, outer.right, inner.y),
        Region.from_corners(outer.x, inner.y, inner.x, inner.bottom),
        Region.from_corners(inner.right, inner.y, outer.right, inner.bottom),
        Region.from_corners(outer.x, inner.bottom, outer.right, outer.bottom),
    ]


def _tiles(region: Region, largest: Size) -> Iterator[Region]:
    for y, x in product(
        region.line_range[:: largest.height], region.column_range[:: largest.width]
    ):
        yield Region(x, y, *largest).intersection(region)
