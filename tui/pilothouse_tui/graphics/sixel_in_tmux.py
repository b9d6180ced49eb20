"""Writes Sixel to tmux, which keeps each picture and draws it again with every redraw."""

from PIL import Image
from textual.geometry import Offset, Region, Size

from pilothouse_tui.graphics.output import Piece, move_to
from pilothouse_tui.graphics.sixel import BAND, SixelOutput

# tmux takes 1 MB at a time, and does not pass on the limit of xterm, which is 1,000 pixels a side.
_LARGEST = Size(1000, 600)
_ERASE_CELL = "\x1b[X"


class SixelInTmuxOutput(SixelOutput):
    """Erases its pictures, since tmux does not forget one that Textual's text is written over."""

    def __init__(self, colours: int) -> None:
        super().__init__(colours, _LARGEST)
        self._corners: set[Offset] = set()

    def largest_piece(self, cell: Size) -> Size:
        columns, rows = super().largest_piece(cell)
        return Size(columns, max(rows - rows % BAND, 1))

    def encode(self, image: Image.Image) -> str:
        # tmux rounds the height up to whole bands, which would reach into the next row.
        height = image.height - image.height % BAND
        return super().encode(image.crop((0, 0, image.width, height)))

    def draw(self, pieces: list[Piece], visible: list[Region], *, replace: bool) -> str:
        erasure = self.remove() if replace else ""
        self._corners |= {piece.region.offset for piece in pieces}
        return erasure + super().draw(pieces, visible, replace=replace)

    def restore(self) -> str:
        return self._erasure() + super().restore()

    def clip(self, visible: list[Region]) -> str:
        erasure, self._corners = self._erasure(), set()
        return erasure + super().clip(visible)

    def _erasure(self) -> str:
        return "".join(move_to(corner) + _ERASE_CELL for corner in self._corners)
