"""Draws a QR code in half blocks, one module to a column and two to a row."""

from functools import lru_cache

import segno
from textual.content import Content
from textual.geometry import Size

# The standard asks for four modules. Three above the code let 134 characters fit in 24 rows.
QUIET_ZONE = 4
# Not the theme's colours, nor the terminal's: a camera needs dark on light.
_ON_WHITE, _ON_BLACK = "#000000 on #ffffff", "#ffffff on #000000"


@lru_cache(maxsize=1)
def draw_qr_code(text: str, room: Size, inverted: bool = False) -> Content | None:
    """Return the whole code with its quiet zone, or None if that does not fit in `room`."""
    try:
        code = segno.make_qr(text, error="L")
    except segno.DataOverflowError:
        return None
    if not largest_scale(code, room):
        return None
    return Content("\n").join(
        Content.assemble(
            *((shape, _ON_BLACK if dark != inverted else _ON_WHITE) for shape, dark in row)
        )
        for row in half_blocks(code, room.height)
    )


def least_room(code: segno.QRCode) -> Size:
    """Return the cells that a code needs, with its quiet zone."""
    modules = int(code.symbol_size(1, QUIET_ZONE)[0])
    return Size(modules, modules // 2)


def largest_scale(code: segno.QRCode, room: Size) -> int:
    """Return the most columns to a module at which a code fits, or 0 if it does not fit."""
    return min(room.width, 2 * room.height + 1) // least_room(code).width


def half_blocks(code: segno.QRCode, height: int, scale: int = 1) -> list[list[tuple[str, bool]]]:
    """Return each cell's character, and whether its background is dark and not the character.

    A cell of one colour is all background, because in many terminals a full block leaves a gap
    between the rows.
    """
    rows = [[bool(dark) for dark in row] for row in code.matrix_iter(scale, QUIET_ZONE)]
    if len(rows) % 2:  # the quiet zone gains or loses a line to make whole rows
        rows = [*rows, rows[-1]] if len(rows) < 2 * height else rows[1:]
    return [
        [(" " if above == below else "▄", above) for above, below in zip(*pair, strict=True)]
        for pair in zip(rows[::2], rows[1::2], strict=True)
    ]
