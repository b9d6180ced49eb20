"""Combines one frame's layout and picture with the window through which they are seen."""

from textual.geometry import Offset, Region, Size, clamp

from pilothouse.protocol.live_view import Menu, PageView
from pilothouse_tui.liveview.backdrop import Backdrop
from pilothouse_tui.liveview.layout import Layout
from pilothouse_tui.liveview.mark import PageBox, draw_mark, is_in_view, marked_region
from pilothouse_tui.liveview.overlays import MenuBox, draw_scrollbars
from pilothouse_tui.liveview.painting import Cell, paint

_FOCUS_MARGIN = Offset(8, 2)


def _has_same_text(one: PageView, other: PageView) -> bool:
    return (one.width, one.height, one.layer) == (other.width, other.height, other.layer)


class TextScene:
    """One frame at one size and zoom.

    It reuses the layout of the scene `before` if the text is the same, and keeps that scene's
    scroll position if the page is the same. It scrolls to a `mark` that is new or has moved.
    """

    def __init__(
        self,
        view: PageView,
        size: Size,
        zoom: float,
        before: "TextScene | None",
        mark: PageBox | None = None,
    ) -> None:
        self.view: PageView = view
        self.menu: MenuBox | None = before.menu if before else None
        self._shape = size, zoom
        if before and before._shape == self._shape and _has_same_text(before.view, view):
            # The backdrop looks runs up by identity, so it must get those of the kept layout.
            self.view = view.model_copy(update={"layer": before.view.layer})
            self._layout: Layout = before._layout
        else:
            self._layout = Layout(view, round(size.width * zoom), round(size.height * zoom))
        self._backdrop = Backdrop(self.view)
        self._whole = Size(self._layout.columns.count, len(self._layout.rows))
        shown = Size(min(size.width, self._whole.width), min(size.height, self._whole.height))
        self.window: Region = shown.region
        self.indent = (size.width - shown.width) // 2
        self._focus = self._focused_text()
        resized = before is not None and before._shape != self._shape
        if before and resized:
            self._keep_centre(before)
        elif before and self._is_same_page(before):
            self._keep_position(before)
        if (
            before is None
            or resized
            or before._focus != self._focus
            or not self._is_same_page(before)
        ):
            self._reveal_focus()
        self._marked: Region | None = None
        if mark and is_in_view(mark, view.width, view.height):
            self._marked = marked_region(self._layout, mark)
            if before is None or resized or before._marked != self._marked:
                self._reveal(self._marked)

    def pan(self, dx: int, dy: int) -> bool:
        """Move the window by so many cells. Returns False if it is already at that edge."""
        before = self.window
        self.window = before.translate((dx, dy)).translate_inside(self._whole.region)
        return self.window != before

    def point(self, x: int, y: int) -> tuple[float, float]:
        """Return the point on the page that a cell of the widget shows."""
        px, py = self._layout.point(x - self.indent + self.window.x, y + self.window.y)
        return clamp(px, 0, self.view.width - 1), clamp(py, 0, self.view.height - 1)

    def cells(self) -> list[list[Cell]]:
        """Paint the window, with its scrollbars, any mark and any open select."""
        rows = paint(self._layout, self._backdrop, self.window)
        draw_scrollbars(rows, self.window, self._whole)
        if self._marked:
            draw_mark(rows, self._marked.translate(-self.window.offset))
        self.menu = self._menu_box(self.view.layer.menu) if self.view.layer.menu else None
        if self.menu:
            self.menu.draw(rows)
        return rows

    def _menu_box(self, menu: Menu) -> MenuBox:
        left, right = (round(self._layout.columns.at(x)) for x in (menu.x, menu.x + menu.width))
        row = self._layout.row_at(menu.y + menu.height / 2)
        select = Region(left, row, right - left, 1).translate(-self.window.offset)
        return MenuBox.beside(select, menu, self.window.size, self.menu.first if self.menu else 0)

    def _focused_text(self) -> list[object]:
        """Return a value that changes when the focus or caret moves, but not on scrolling."""
        return [
            (block.left, run.text, run.caret, run.y - block.lines[0][0].y)
            for block in self.view.layer.passages
            if block.focused
            for line in block.lines
            for run in line
        ] + [self._focus_order()]

    def _focus_order(self) -> int:
        # Tells one empty field from the next.
        fields = (block for block in self.view.layer.passages if block.kind != "text")
        return next((index for index, block in enumerate(fields) if block.focused), -1)

    def _is_same_page(self, before: "TextScene") -> bool:
        """Whether enough text is the same as in `before`. A new page is shown from its top."""
        old, new = (set(scene.view.text.split("\n")) for scene in (before, self))
        return min(len(old), len(new)) < 3 or len(old & new) * 3 >= min(len(old), len(new))

    def _keep_centre(self, before: "TextScene") -> None:
        x, y = before.window.center
        x *= self._whole.width / before._whole.width
        y *= self._whole.height / before._whole.height
        self.pan(round(x - self.window.width / 2), round(y - self.window.height / 2))

    def _keep_position(self, before: "TextScene") -> None:
        at_bottom = before.window.y > 0 and before.window.bottom == before._whole.height
        self.pan(before.window.x, self._whole.height if at_bottom else before.window.y)

    def _reveal_focus(self) -> None:
        if focus := self._layout.focus():
            self._reveal(Region(*focus, 1, 1))

    def _reveal(self, region: Region) -> None:
        spare = self.window.width - region.width, self.window.height - region.height
        margin = _FOCUS_MARGIN.clamp(*(max(each + 1, 0) // 2 for each in spare))
        around = region.grow((margin.y, margin.x, margin.y, margin.x))
        self.pan(*Region.get_scroll_to_visible(self.window, around))
