"""Lays a page out in cells.

A page shrunk evenly leaves too few cells for its text. So it is stretched where there is text and
squeezed where there is none. One map of x to columns and one of y to rows serve the whole page,
picture and text alike, and each text stays in the cells of its own box. So what is above, under or
beside something in the terminal is so on the page. If that takes more cells than the widget has,
the layout is larger than the widget, which pans over it.
"""

from collections.abc import Iterator
from itertools import chain

from textual.geometry import Region, Size

from pilothouse.protocol.live_view import Box, PageView, TextBlock
from pilothouse_tui.liveview.columns import ColumnNeed, Columns, Scales
from pilothouse_tui.liveview.glyphs import Glyph, width
from pilothouse_tui.liveview.labels import PlacedText, field_labels, labels_of
from pilothouse_tui.liveview.lines import PageLine, line_glyphs, lines_of
from pilothouse_tui.liveview.rows import rows_of

_STRETCH = 1.35  # how far a picture may be pulled out of shape to fill the widget
_LARGE_PICTURE = 32  # pixels each way
_LOW_PANE = 10  # rows
_NARROWEST_TEXT = 8  # cells
_LONGEST_NAME = 20  # cells that an icon asks for, before zooming


class Layout:
    """Assigns a page's text and picture to rows and columns, for a widget of the given size."""

    def __init__(self, view: PageView, size: Size, zoom: float) -> None:
        # A cell is about twice as tall as it is wide.
        across, down = size.width / view.width, size.height / view.height
        # No text is wider than the widget, so that each can be read without panning.
        self._widest = max(size.width - 2, _NARROWEST_TEXT)
        blocks = lines_of(view)
        self._pictures = [
            each
            for each in view.layer.pictures
            if min(each.width, each.height) > _LARGE_PICTURE and not _is_background(each, view)
        ]
        needs = {self._need(line, zoom) for lines in blocks for line in lines}
        even = min(across, 2 * down)  # the scale at which the whole page would fit
        spans = [(max(it.x, 0), min(it.x + it.width, view.width)) for it in self._pictures]
        spans = [(left, right) for left, right in spans if left < right]
        # A low pane shows only a strip of a page with text, and that strip may fill its width.
        is_strip = blocks and size.height < _LOW_PANE
        scale = across if is_strip else min(across, 2 * down * _STRETCH)
        self.columns = Columns(needs, spans, view.width, size.width, Scales(even, scale), zoom)
        self.labels = [
            label for lines in blocks for label in labels_of(lines, self.columns, self._widest)
        ]
        scales = Scales(even / 2, min(across / 2 * _STRETCH, down * 2))
        self.rows = rows_of(self.labels, self._pictures, view.height, size.height, scales, zoom)
        self.size = Size(self.columns.count, len(self.rows))

    def _need(self, line: PageLine, zoom: float) -> ColumnNeed:
        most = line.wanted
        if line.block.kind == "icon":
            most = min(width(line.glyphs), int(_LONGEST_NAME * zoom))
        # One more cell parts it from what follows.
        cells = (each and min(each, self._widest) + 1 for each in (line.least, line.wanted, most))
        return ColumnNeed(*line.room, *cells)

    def update_fields(self, before: PageView, view: PageView) -> bool:
        """Show `view` in place of `before`, if only what is in one-line fields differs.

        Returns False, and changes nothing, if it needs a new layout. This keeps typing quick.
        """
        old, new = before.layer.passages, view.layer.passages
        frames = [(each.width, each.height, each.layer.pictures) for each in (before, view)]
        if len(old) != len(new) or frames[0] != frames[1]:
            return False
        changed = [(one, other) for one, other in zip(old, new, strict=True) if one != other]
        if not all(_is_same_field(*pair) for pair in changed):
            return False
        for one, other in changed:
            for label in (
                label for label in self.labels if label.block.kind == "input" and label.block == one
            ):
                line, runs = label.line, other.lines[0]
                line.block, line.glyphs, line.first_run = other, line_glyphs(other, runs), runs[0]
                label.glyphs = field_labels(line, self.columns, self._widest)[0].glyphs
        return True

    def point(self, column: int, row: int) -> tuple[float, float]:
        """Return the point on the page that a cell shows."""
        band = self.rows[min(max(row, 0), len(self.rows) - 1)]
        for label in band.labels:
            for first, glyph in _placed_glyphs(label):
                if first <= column < first + glyph.cells:
                    return glyph.x, glyph.run.y + glyph.run.height / 2
        left, right = self.columns.spans[min(max(column, 0), self.columns.count - 1)]
        return (left + right) / 2, (band.top + band.bottom) / 2

    def row_at(self, y: float) -> int:
        """Return the row that shows this y."""
        below = (index for index, row in enumerate(self.rows) if row.bottom >= y)
        return next(below, len(self.rows) - 1)

    def focus(self) -> Region | None:
        """Return the cell of the caret, or else the first row of whatever has the focus."""
        focused = [label for label in self.labels if label.block.focused]
        for label in focused:
            for column, glyph in _placed_glyphs(label):
                if glyph.caret:
                    return Region(column, label.row, 1, 1)
        return Region(focused[0].column, focused[0].row, focused[0].cells, 1) if focused else None

    def text_in(self, box: Box) -> list[Region]:
        """Return the cells of the text that is in a box of the page, label by label."""
        left, right, top, bottom = box.x, box.x + box.width, box.y, box.y + box.height
        regions = []
        for label in self.labels:
            if label.line.left > right or label.line.right < left:
                continue
            inside = [
                (column, column + glyph.cells)
                for column, glyph in _placed_glyphs(label)
                if left <= glyph.x <= right and top <= glyph.run.y + glyph.run.height / 2 <= bottom
            ]
            if inside:
                regions.append(
                    Region.from_corners(inside[0][0], label.row, inside[-1][1], label.row + 1)
                )
        return regions

    def pictures_in(self, box: Box) -> list[Region]:
        """Return the cells of each large picture whose middle is in a box of the page."""
        return [
            self.region_of(each)
            for each in self._pictures
            if 0 <= each.x + each.width / 2 - box.x <= box.width
            and 0 <= each.y + each.height / 2 - box.y <= box.height
        ]

    def region_of(self, box: Box) -> Region:
        """Return the cells that show a box of the page: at least one."""
        left, right = (round(self.columns.at(x)) for x in (box.x, box.x + box.width))
        inside = [
            index
            for index, row in enumerate(self.rows)
            if box.y <= (row.top + row.bottom) / 2 <= box.y + box.height
        ] or [self.row_at(box.y + box.height / 2)]
        left = min(left, self.columns.count - 1)
        return Region(left, inside[0], max(right - left, 1), inside[-1] + 1 - inside[0])


def _is_background(picture: Box, view: PageView) -> bool:
    """Whether a picture fills most of the page behind text, and may be squeezed as blanks are."""
    is_large = picture.width * picture.height > view.width * view.height / 2
    return is_large and any(
        0 < run.x - picture.x < picture.width and 0 < run.y - picture.y < picture.height
        for block in view.layer.passages
        if block.kind != "picture"
        for run in block.lines[0]
    )


def _is_same_field(one: TextBlock, other: TextBlock) -> bool:
    places = [
        (each.kind, each.left, each.right, [(run.y, run.height) for run in chain(*each.lines)])
        for each in (one, other)
    ]
    return one.kind == "input" and len(one.lines) == 1 and places[0] == places[1]


def _placed_glyphs(label: PlacedText) -> Iterator[tuple[int, Glyph]]:
    column = label.column
    for glyph in label.glyphs:
        yield column, glyph
        column += glyph.cells
