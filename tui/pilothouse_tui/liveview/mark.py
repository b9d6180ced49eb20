"""Marks the control that a request is about."""

from textual.geometry import Region

from pilothouse_tui.liveview.layout import Layout
from pilothouse_tui.liveview.painting import Cell, CellStyle, write
from pilothouse_tui.theme.colours import WHITE, Rgb

PageBox = tuple[float, float, float, float]  # x, y, width and height in the viewport

_BACKGROUND: Rgb = (176, 0, 120)
_STYLE = CellStyle(WHITE, _BACKGROUND, bold=True, inverted=True)


def is_in_view(box: PageBox, width: float, height: float) -> bool:
    """Whether any of the box is within a viewport of this size."""
    return -box[2] < box[0] < width and -box[3] < box[1] < height


def marked_region(layout: Layout, box: PageBox) -> Region:
    """Return the cells of a box's text, which the layout may have moved, or else the box's own."""
    x, y, width, height = box
    glyphs = []
    for index, row in enumerate(layout.rows):
        for label in row.labels:
            column = label.column
            for glyph in label.glyphs:
                if x <= glyph.x <= x + width and y <= label.y <= y + height:
                    glyphs.append(Region(column, index, glyph.cells, 1))
                column += glyph.cells
    if glyphs:
        return Region.from_union(glyphs)
    left, right = (round(layout.columns.at(edge)) for edge in (x, x + width))
    return Region(left, layout.row_at(y + height / 2), max(right - left, 1), 1)


def draw_mark(rows: list[list[Cell]], region: Region) -> None:
    """Highlight a region between two arrows, which also show in a terminal without colour."""
    for cells in rows[max(region.y, 0) : max(region.bottom, 0)]:
        for column in range(max(region.x, 0), min(region.right, len(cells))):
            cells[column] = cells[column][0].replace("▀", " "), _STYLE
        write(cells, region.x - 1, "▶", 1, _STYLE)
        write(cells, region.right, "◀", 1, _STYLE)
