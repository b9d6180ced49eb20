"""Combines one frame's layout and picture with the window through which they are seen."""

from collections import Counter

from textual.geometry import Offset, Region, Size, clamp

from pilothouse.protocol.live_view import Box, Menu, PageView
from pilothouse_tui.liveview.backdrop import Backdrop
from pilothouse_tui.liveview.layout import Layout
from pilothouse_tui.liveview.mark import PageBox, draw_mark, is_in_view, marked_region
from pilothouse_tui.liveview.overlays import MenuBox, draw_scrollbars
from pilothouse_tui.liveview.painting import (
    Cell,
    CellStyle,
    is_text,
    mark_cut,
    paint_picture,
    paint_text,
)
from pilothouse_tui.liveview.subject import subject_of

_MARGIN = Offset(8, 2)
_EDGE_PIXELS = 24
# Shares of the lines that two frames have in common.
_SAME_PAGE = 1 / 3
_SAME_CONTENT = 0.9


class TextScene:
    """One frame at one size and zoom.

    It takes over the layout of the scene `before` if it can, and that scene is then of no more use.
    It opens on the page's subject and follows it, until the person pans. From then on, only another
    page, a move of the focus or a new `mark` moves the window.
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
        # A control at the page's left edge needs a column before it, for the mark's arrow.
        self._margin = int(mark is not None and mark[0] < _EDGE_PIXELS and size.width > 1)
        size = Size(size.width - self._margin, size.height)
        self._shape = size, zoom
        kept = before if before and before._shape == self._shape else None
        if kept and not kept.layout.update_fields(kept.view, view):
            kept = None
        self.layout: Layout = kept.layout if kept else Layout(view, size, zoom)
        self._backdrop: Backdrop = (
            kept._backdrop
            if kept and kept.view.picture == view.picture
            else Backdrop(view, self.layout.size.width)
        )
        whole = self.layout.size
        shown = Size(min(size.width, whole.width), min(size.height, whole.height))
        self.window: Region = shown.region
        self.indent = (size.width - shown.width) // 2
        self._focus = self._focused_text()
        self._subject: Box = subject_of(view, mark)
        self._mark = mark if mark and is_in_view(mark, view.width, view.height) else None
        self._marked = marked_region(self.layout, self._mark) if self._mark else None
        self._is_panned: bool = False
        if before is None or self._likeness(before) < _SAME_PAGE:
            self._open_on_subject()
        elif before._shape != self._shape:
            self._keep_centre(before)
        else:
            self._follow(before)

    def pan(self, dx: int, dy: int) -> bool:
        """Move the window by so many cells. Returns False if it is already at that edge."""
        before = self.window
        self._move_to(before.x + dx, before.y + dy)
        self._is_panned |= self.window != before
        return self.window != before

    def point(self, x: int, y: int) -> tuple[float, float]:
        """Return the point on the page that a cell of the widget shows."""
        column = x - self.indent - self._margin + self.window.x
        px, py = self.layout.point(column, y + self.window.y)
        return clamp(px, 0, self.view.width - 1), clamp(py, 0, self.view.height - 1)

    def cells(self) -> list[list[Cell]]:
        """Paint the window, with its scrollbars, any mark and any open select."""
        rows = paint_picture(self.layout, self._backdrop, self.window)
        draw_scrollbars(rows, self.window, self.layout.size)
        paint_text(rows, self.layout, self._backdrop, self.window)
        self.menu = self._menu_box(self.view.layer.menu) if self.view.layer.menu else None
        if self.menu:
            _mark_cuts_beside(rows, self.menu.region)
            self.menu.draw(rows)
        if self._margin:
            rows = [[_blank_like(row[0]), *row] for row in rows]
        if self._marked:
            draw_mark(rows, self._marked.translate(Offset(self._margin, 0) - self.window.offset))
        return rows

    def _menu_box(self, menu: Menu) -> MenuBox:
        left, right = (round(self.layout.columns.at(x)) for x in (menu.x, menu.x + menu.width))
        row = self.layout.row_at(menu.y + menu.height / 2)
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

    def _likeness(self, before: "TextScene") -> float:
        """Return the share of the lines of text that are the same as in `before`."""
        old, new = (set(scene.view.text.split("\n")) for scene in (before, self))
        fewest = min(len(old), len(new))
        return len(old & new) / fewest if fewest >= 3 else 1

    def _move_to(self, x: int, y: int) -> None:
        self.window = Region(x, y, *self.window.size).translate_inside(self.layout.size.region)

    def _contents(self, box: Box) -> list[Region]:
        return self.layout.text_in(box) + self.layout.pictures_in(box)

    def _open_on_subject(self) -> None:
        if self.window.size == self.layout.size:
            return
        contents = self._contents(self._subject) or [self.layout.region_of(self._subject)]
        self._show(self._marked or Region.from_union(contents))
        if not any(map(self.window.overlaps, contents)):
            self._show(min(contents, key=lambda region: (region.y, region.x)))
        if not self._marked and (focus := self.layout.focus()):
            self._reveal_focus(focus)

    def _show(self, region: Region) -> None:
        """Show as much of a region as fits, from its start, with what is before and around it."""
        width, height = self.window.size
        self._move_to(0, region.y - max(height - region.height + 1, 0) // 2)
        rows = self.layout.rows[self.window.y : self.window.bottom]
        ends = [(each.column, each.column + each.cells) for row in rows for each in row.labels]
        cuts = Counter(column for first, last in ends for column in range(first + 1, last))
        # Of the places that show it and a cell on each side, take the first that cuts least text.
        last = clamp(region.x - 1, 0, self.layout.size.width - width)
        places = range(clamp(region.right + 1 - width, 0, last), last + 1)
        self._move_to(min(places, key=lambda x: cuts[x] + cuts[x + width]), self.window.y)

    def _keep_centre(self, before: "TextScene") -> None:
        """Go to the subject, unless that is the page or the person has panned to something."""
        x, y = before.layout.point(*map(int, before.window.center))
        centre = self.layout.region_of(Box(x=x, y=y, width=0, height=0))
        self._move_to(centre.x - self.window.width // 2, centre.y - self.window.height // 2)
        page = Box(x=0, y=0, width=self.view.width, height=self.view.height)
        is_whole = self._subject.width * self._subject.height > page.width * page.height * 0.9
        may_stay = before._is_panned or is_whole
        if may_stay and any(map(self.window.overlaps, self._contents(page))):
            self._is_panned = before._is_panned
        else:
            self._open_on_subject()

    def _follow(self, before: "TextScene") -> None:
        """Keep the window where it was, unless there is something new to show."""
        was_at_bottom = before.window.y > 0 and before.window.bottom == before.layout.size.height
        at_bottom = before._is_panned and was_at_bottom
        self._move_to(before.window.x, self.layout.size.height if at_bottom else before.window.y)
        self._is_panned = before._is_panned
        focus = self.layout.focus() if before._focus != self._focus else None
        if self._marked and (before._mark != self._mark or not self._is_panned):
            self._reveal(self._marked)
        elif focus:
            self._is_panned = False
            self._reveal_focus(focus)
        elif not self._is_panned and self._has_lost_subject(before):
            self._open_on_subject()

    def _has_lost_subject(self, before: "TextScene") -> bool:
        """Whether the subject is another one, and the window must move to show it."""
        if self._subject == before._subject and self.layout.size == before.layout.size:
            return False
        contents = self._contents(self._subject) or [self.layout.region_of(self._subject)]
        seen = sum(map(self.window.overlaps, contents))
        # The pointer has only left a control: the content around it is in view already.
        is_around = (
            _contains(self._subject, before._subject) and self._likeness(before) > _SAME_CONTENT
        )
        return seen == 0 if is_around or self._subject == before._subject else seen < len(contents)

    def _reveal_focus(self, focus: Region) -> None:
        """Show the focus, and as much of its label or its open list as leaves it in view."""
        self._reveal(focus)
        whole = Region.from_union(self._contents(self._subject) or [focus])
        if whole.overlaps(focus):
            width, height = self.window.size
            x = max(whole.x - 1, min(focus.right + 1 - width, focus.x))
            y = max(whole.y, focus.bottom - height)
            wanted = Region.from_corners(x, y, whole.right, whole.bottom).crop_size((width, height))
            shift = Region.get_scroll_to_visible(self.window, wanted)
            self._move_to(*(self.window.offset + shift))

    def _reveal(self, region: Region) -> None:
        """Move no further than it takes to show a region, with a margin."""
        spare = self.window.width - region.width, self.window.height - region.height
        margin = _MARGIN.clamp(*(max(each + 1, 0) // 2 for each in spare))
        around = region.grow((margin.y, margin.x, margin.y, margin.x))
        self._move_to(*(self.window.offset + Region.get_scroll_to_visible(self.window, around)))


def _contains(outer: Box, inner: Box) -> bool:
    across, down = inner.x - outer.x, inner.y - outer.y
    return 0 <= across <= outer.width - inner.width and 0 <= down <= outer.height - inner.height


def _mark_cuts_beside(rows: list[list[Cell]], covered: Region) -> None:
    """Put `…` on each word that something is about to be drawn over a part of."""
    for cells in rows[covered.y : covered.bottom]:
        for outside, inside in ((covered.x - 1, covered.x), (covered.right, covered.right - 1)):
            if is_text(cells, inside):
                mark_cut(cells, outside)


def _blank_like(cell: Cell) -> Cell:
    return " ", CellStyle(cell[1].background, cell[1].background)
