"""Arranges one frame as a true picture, which the terminal draws over blank cells."""

import math
from typing import cast

from textual.geometry import Offset, Region, Size, clamp

from pilothouse.protocol.live_view import Box, Menu, PageView
from pilothouse_tui.graphics.picture import Fractions, PlacedPicture
from pilothouse_tui.liveview.mark import PageBox, is_in_view
from pilothouse_tui.liveview.overlays import MenuBox, draw_scrollbars
from pilothouse_tui.liveview.painting import Cell, CellStyle
from pilothouse_tui.liveview.subject import subject_of
from pilothouse_tui.theme.colours import Rgb

_LEGIBLE_ROW = 24  # page pixels to a row of cells, at which ordinary text can be read
_SHARPNESS = 1.5  # the terminal scales the picture too, which blurs one of just the right size
_LARGEST_PICTURE = 4096


def wanted_pixels(size: Size, cell: Size, zoom: float, is_marked: bool) -> tuple[int, int]:
    """Return the width and height that the hub's pictures should fit, for a widget of this size."""
    width, height = (
        clamp(round(cells * pixels * zoom * _SHARPNESS), 1, _LARGEST_PICTURE)
        for cells, pixels in zip(size, cell, strict=True)
    )
    return width, _LARGEST_PICTURE if is_marked else height


class PixelScene:
    """One frame at one size and zoom. At the least zoom it shows the whole page.

    A page with a `mark` is enlarged up to the widget's width, if that is needed to read it. Where
    not all fits, the window goes to the page's subject whenever that or the zoom changes.
    """

    def __init__(
        self,
        view: PageView,
        size: Size,
        cell: Size,
        zoom: float,
        before: "PixelScene | None",
        mark: PageBox | None,
        background: Rgb,
    ) -> None:
        self.menu: MenuBox | None = before.menu if before else None
        self._view, self._background = view, background
        self._mark = mark if mark and is_in_view(mark, view.width, view.height) else None
        across = size.width * cell.width / view.width
        scale = min(across, size.height * cell.height / view.height)
        if self._mark:
            beside_scrollbar = across * (size.width - 1) / size.width
            scale = max(scale, min(beside_scrollbar, cell.height / _LEGIBLE_ROW))
        self._whole = whole = Size(
            max(round(view.width * scale * zoom / cell.width), 1),
            max(round(view.height * scale * zoom / cell.height), 1),
        )
        # A scrollbar takes a column or a row of its own.
        self._bars = Offset(whole.height > size.height, whole.width > size.width)
        width = clamp(size.width - self._bars.x, 1, whole.width)
        self._window = Region(0, 0, width, clamp(size.height - self._bars.y, 1, whole.height))
        self.indent = max(size.width - width - self._bars.x, 0) // 2
        self._subject = self._cells_of(subject_of(view, self._mark))
        is_same_shape = before and (before._whole, before._window.size) == (
            whole,
            self._window.size,
        )
        if before and is_same_shape:
            self.pan(*before._window.offset)
            if before._subject != self._subject and not self._window.overlaps(self._subject):
                self._go_to_subject()
            elif before._subject != self._subject and self._subject.area < self._window.area:
                self.pan(*Region.get_scroll_to_visible(self._window, self._subject))
        else:
            self._go_to_subject()

    def picture(self) -> PlacedPicture:
        """Return what the terminal is to draw, and where in the widget."""
        (left, top, right, bottom), (width, height) = self._window.corners, self._whole
        return PlacedPicture(
            self._view.picture,
            self._window.size.region.translate((self.indent, 0)),
            shown=(left / width, top / height, right / width, bottom / height),
            covered=tuple(
                self._fractions(box)
                for each in self._view.layer.revealed
                if is_in_view(box := (each.x, each.y, each.width, each.height), *self._page_size)
            ),
            marked=self._fractions(self._mark) if self._mark else None,
        )

    def holes(self) -> tuple[Region, ...]:
        """Return the cells of the widget in which `cells` last drew over the picture's place."""
        return (self.menu.region.translate((self.indent, 0)),) if self.menu else ()

    def cells(self) -> list[list[Cell]]:
        """Paint blanks for the picture, with the scrollbars and any open select."""
        blank = " ", CellStyle(self._background, self._background)
        width, height = self._window.size + self._bars
        rows = [[blank] * width for _ in range(height)]
        draw_scrollbars(rows, self._window, self._whole + self._bars)
        self.menu = self._menu_box(self._view.layer.menu) if self._view.layer.menu else None
        if self.menu:
            self.menu.draw(rows)
        return rows

    def thumbnail(self) -> list[list[Cell]]:
        """Paint the picture itself, in half blocks."""
        image = self.picture().render(Size(1, 2))
        lines = [
            [cast(Rgb, image.getpixel((x, y))) for x in range(image.width)]
            for y in range(image.height)
        ]
        return [
            [("▀", CellStyle(*pair)) for pair in zip(upper, lower, strict=True)]
            for upper, lower in zip(lines[0::2], lines[1::2], strict=True)
        ]

    def pan(self, dx: int, dy: int) -> bool:
        before = self._window
        self._window = before.translate((dx, dy)).translate_inside(self._whole.region)
        return self._window != before

    def point(self, x: int, y: int) -> tuple[float, float]:
        """Return the middle of a cell, or a small control in it that the middle would miss."""
        left, top = self.exact_point(x, y)
        right, bottom = self.exact_point(x + 1, y + 1)
        middle = (left + right) / 2, (top + bottom) / 2
        points = [
            (across, down)
            for box in self._view.layer.targets
            if (across := _reach(left, right, box.x, box.width)) is not None
            and (down := _reach(top, bottom, box.y, box.height)) is not None
        ]
        return min(points, key=lambda point: math.dist(point, middle), default=middle)

    def exact_point(self, x: float, y: float) -> tuple[float, float]:
        """Return the point on the page at a position in the widget, in cells and their parts."""
        width, height = self._page_size
        across = (x - self.indent + self._window.x) * width / self._whole.width
        down = (y + self._window.y) * height / self._whole.height
        return clamp(across, 0, width - 1), clamp(down, 0, height - 1)

    @property
    def _page_size(self) -> tuple[int, int]:
        return self._view.width, self._view.height

    def _fractions(self, box: PageBox) -> Fractions:
        (x, y, width, height), (across, down) = box, self._page_size
        return x / across, y / down, (x + width) / across, (y + height) / down

    def _cells_of(self, box: Box) -> Region:
        left, top, right, bottom = self._fractions((box.x, box.y, box.width, box.height))
        width, height = self._whole
        corners = (
            int(left * width),
            int(top * height),
            int(right * width) + 1,
            int(bottom * height) + 1,
        )
        return Region.from_corners(*corners).intersection(self._whole.region)

    def _go_to_subject(self) -> None:
        """Centre the subject, or show its start if it is larger than the window."""
        subject, window = self._subject, self._window
        x = subject.x - max(window.width - subject.width, 0) // 2
        y = subject.y - max(window.height - subject.height, 0) // 2
        self.pan(x - window.x, y - window.y)

    def _menu_box(self, menu: Menu) -> MenuBox:
        select = self._cells_of(menu).translate(-self._window.offset)
        return MenuBox.beside(select, menu, self._window.size, self.menu.first if self.menu else 0)


def _reach(first: float, last: float, start: float, length: float) -> float | None:
    """Return where, along one axis, a cell meets a control: at the middle of either, if at all."""
    if start <= (middle := (first + last) / 2) < start + length:
        return middle
    return start + length / 2 if first <= start + length / 2 < last else None
