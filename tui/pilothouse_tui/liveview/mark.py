"""Marks the control that a request is about."""

from textual.geometry import Region

from pilothouse.protocol.live_view import Box
from pilothouse_tui.liveview.layout import Layout
from pilothouse_tui.liveview.painting import Cell, CellStyle, is_text, write
from pilothouse_tui.theme.colours import WHITE, Rgb

PageBox = tuple[float, float, float, float]  # x, y, width and height in the viewport

_BACKGROUND: Rgb = (176, 0, 120)
_STYLE = CellStyle(WHITE, _BACKGROUND, bold=True, inverted=True)


def is_in_view(box: PageBox, width: float, height: float) -> bool:
    """Whether any of the box is within a viewport of this size."""
    return -box[2] < box[0] < width and -box[3] < box[1] < height


def marked_region(layout: Layout, box: PageBox) -> Region:
    """Return the cells of a box's text, or else the box's own."""
    area = Box(x=box[0], y=box[1], width=box[2], height=box[3])
    return Region.from_union(layout.text_in(area) or [layout.region_of(area)])


def draw_mark(rows: list[list[Cell]], region: Region) -> None:
    """Highlight a region between two arrows, which also show in a terminal without colour."""
    for cells in rows[max(region.y, 0) : max(region.bottom, 0)]:
        for column in range(max(region.x, 0), min(region.right, len(cells))):
            cells[column] = cells[column][0].replace("▀", " "), _STYLE
        for column, step, arrow in ((region.x - 1, -1, "▶"), (region.right, 1, "◀")):
            # An arrow in place of a digit would leave another number.
            while is_text(cells, column):
                column += step
            write(cells, column, arrow, 1, _STYLE)
