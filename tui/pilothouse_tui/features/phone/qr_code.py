"""Draws a QR code in half blocks, one module to a column and two to a row."""

from functools import lru_cache

import segno
from textual.content import Content
from textual.geometry import Size

# The standard asks for four modules. Three above the code let 134 characters fit in 24 rows.
_QUIET_ZONE = 4
# Not the theme's colours, nor the terminal's: a camera needs dark on light.
_ON_WHITE, _ON_BLACK = "#000000 on #ffffff", "#ffffff on #000000"
# By whether the upper and the lower module are dark. A cell of one colour is all background,
# because in many terminals a full block leaves a gap between the rows.
_CELLS = {
    (False, False): (" ", _ON_WHITE),
    (True, False): ("▄", _ON_BLACK),
    (False, True): ("▄", _ON_WHITE),
    (True, True): (" ", _ON_BLACK),
}


@lru_cache(maxsize=1)
def draw_qr_code(text: str, room: Size, inverted: bool = False) -> Content | None:
    """Return the whole code with its quiet zone, or None if that does not fit in `room`."""
    try:
        code = segno.make_qr(text, error="L")
    except segno.DataOverflowError:
        return None
    # The count of modules is odd, so the quiet zone gains or loses a line to make whole rows.
    rows = [[bool(dark) != inverted for dark in row] for row in code.matrix_iter(1, _QUIET_ZONE)]
    rows = [*rows, rows[-1]] if len(rows) < 2 * room.height else rows[1:]
    if len(rows) > 2 * room.height or len(rows[0]) > room.width:
        return None
    return Content("\n").join(
        Content.assemble(*(_CELLS[pair] for pair in zip(upper, lower, strict=True)))
        for upper, lower in zip(rows[::2], rows[1::2], strict=True)
    )
