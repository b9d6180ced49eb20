"""Lays a page out in cells.

A page shrunk evenly leaves too few cells for its text. So the picture is stretched where there is
text and squeezed where there is none: every line gets a row, and boxes still hold their words.
If that takes more rows than there are, the layout is taller than the widget, which pans over it.
"""

from dataclasses import dataclass, field, replace

from pilothouse.protocol.live_view import PageView
from pilothouse_tui.liveview.columns import Columns, largest
from pilothouse_tui.liveview.labels import PlacedText, labels_of
from pilothouse_tui.liveview.lines import lines_of

_SAME_LEVEL = 5  # pixels between the middles of texts that are side by side
_TEXT_BAND = 9  # pixels above and below its middle that a row of text stands for
_THINNEST = 1 / 90  # rows per pixel
_STRETCH = 1.35  # how far a picture may be pulled out of shape to fill the widget


@dataclass
class LayoutRow:
    """One terminal row: the range of y that it shows, and the text in it."""

    top: float
    bottom: float
    labels: list[PlacedText] = field(default_factory=list)


class Layout:
    """Assigns a page's text and picture to rows and columns, for a widget of the given size."""

    def __init__(self, view: PageView, width: int, height: int) -> None:
        # A cell is about twice as tall as it is wide.
        across, down = width / view.width, height / view.height
        blocks = lines_of(view)
        lines = [line for lines in blocks for line in lines]
        self.columns = Columns(lines, view.width, width, min(across, 2 * down * _STRETCH))
        labels = [label for lines in blocks for label in labels_of(lines, self.columns)]
        levels = _levels(labels, self.columns.count)
        tallest = across / 2 * _STRETCH
        scale = largest(
            lambda each: len(_rows(levels, view.height, each)) <= height,
            min(_THINNEST, down, tallest),
            min(tallest, down * 2),
        )
        self.rows = _rows(levels, view.height, scale)
        if height * 0.8 <= len(self.rows) < height:
            _pad(self.rows, height)

    def point(self, column: int, row: int) -> tuple[float, float]:
        """Return the point on the page that a cell shows."""
        band = self.rows[min(max(row, 0), len(self.rows) - 1)]
        for label in band.labels:
            edge = label.column
            for glyph in label.glyphs:
                if edge <= column < edge + glyph.cells:
                    return glyph.x, glyph.run.y + glyph.run.height / 2
                edge += glyph.cells
        left, right = self.columns.spans[min(max(column, 0), self.columns.count - 1)]
        return (left + right) / 2, (band.top + band.bottom) / 2

    def row_at(self, y: float) -> int:
        """Return the row that shows this y."""
        below = (index for index, row in enumerate(self.rows) if row.bottom >= y)
        return next(below, len(self.rows) - 1)

    def focus(self) -> tuple[int, int] | None:
        """Return the cell of the caret, or else the first cell of whatever has the focus."""
        found = None
        for index, row in enumerate(self.rows):
            for label in (label for label in row.labels if label.block.focused):
                found = found or (label.column, index)
                column = label.column
                for glyph in label.glyphs:
                    if glyph.caret:
                        return column, index
                    column += glyph.cells
        return found


def _levels(labels: list[PlacedText], count: int) -> list[list[PlacedText]]:
    """Group the labels that go side by side, from the top down, and move colliding ones apart."""
    groups: list[list[PlacedText]] = []
    for label in sorted(labels, key=lambda label: label.y):
        group = groups[-1] if groups else []
        beside = group and label.y - group[0].y <= _SAME_LEVEL
        if beside and all(other.block is not label.block for other in group):
            group.append(label)
        else:
            groups.append([label])
    levels = []
    for group in groups:
        level: list[PlacedText] = []
        for label in sorted(group, key=lambda label: label.column):
            if level and sum(other.cells + 1 for other in level) + label.cells > count:
                levels.append(_spread(level, count))
                level = []
            level.append(label)
        levels.append(_spread(level, count))
    return levels


def _spread(level: list[PlacedText], count: int) -> list[PlacedText]:
    moved, edge = [], 0
    for label in level:
        moved.append(replace(label, column=max(label.column, edge)))
        edge = moved[-1].column + label.cells + 1
    edge = count
    for label in reversed(moved):
        label.column = max(min(label.column, edge - label.cells), 0)
        edge = label.column - 1
    return moved


def _rows(levels: list[list[PlacedText]], page_height: int, scale: float) -> list[LayoutRow]:
    rows: list[LayoutRow] = []
    y = 0.0

    def add_blank_rows(until: float) -> None:
        count = int(max(until - y, 0) * scale + 0.45)
        step = (until - y) / max(count, 1)
        rows.extend(LayoutRow(y + step * index, y + step * (index + 1)) for index in range(count))

    for level in levels:
        middle = min(max(level[0].y, 1), page_height - 1)
        if rows and _can_share(rows[-1], level, scale):
            rows[-1].labels += level
            continue
        half = min(level[0].height / 2, _TEXT_BAND)
        above = [label.block for label in rows[-1].labels] if rows else []
        if not any(label.block is block for label in level for block in above):
            add_blank_rows(middle - half)
        y = min(middle + half, page_height)
        rows.append(LayoutRow(max(middle - half, 0), y, list(level)))
    add_blank_rows(page_height)
    return rows or [LayoutRow(0, page_height)]


def _can_share(row: LayoutRow, level: list[PlacedText], scale: float) -> bool:
    return level[0].y - row.labels[0].y < min(0.75 / scale, 20) and all(
        new.block is not old.block
        and (new.column > old.column + old.cells or old.column > new.column + new.cells)
        for new in level
        for old in row.labels
    )


def _pad(rows: list[LayoutRow], height: int) -> None:
    """Use up the rows that rounding left over, by splitting the tallest blank rows."""
    while len(rows) < height and (blank := [i for i, row in enumerate(rows) if not row.labels]):
        index = max(blank, key=lambda i: (round(rows[i].bottom - rows[i].top), i))
        top, bottom = rows[index].top, rows[index].bottom
        rows[index : index + 1] = [
            LayoutRow(top, (top + bottom) / 2),
            LayoutRow((top + bottom) / 2, bottom),
        ]
