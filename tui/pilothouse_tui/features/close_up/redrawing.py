"""Redraws a page's QR code from its contents, so that it scans."""

from functools import lru_cache

import segno
from PIL import Image
from textual.geometry import Size

from pilothouse_tui.liveview.painting import Cell, CellStyle
from pilothouse_tui.theme.colours import BLACK, WHITE
from pilothouse_tui.widgets.qr_code import QUIET_ZONE, half_blocks, largest_scale

_STYLES = {False: CellStyle(BLACK, WHITE), True: CellStyle(WHITE, BLACK)}
_MODULE_PIXELS = 8


@lru_cache(maxsize=1)
def encode(contents: bytes) -> segno.QRCode | None:
    """Return the smallest code that holds these bytes, with the most correction for its size."""
    try:
        # Left to itself, segno takes some UTF-8 for Kanji, which a scanner would read otherwise.
        return segno.make_qr(contents, error="L", mode=None if contents.isascii() else "byte")
    except segno.DataOverflowError:  # the page's own code was packed more tightly
        return None


def code_cells(code: segno.QRCode, room: Size) -> list[list[Cell]]:
    """Return the code in black and white cells, as large as fits. There are none if it cannot."""
    scale = largest_scale(code, room)
    rows = half_blocks(code, room.height, scale) if scale else []
    return [[(shape, _STYLES[dark]) for shape, dark in row] for row in rows]


def code_image(code: segno.QRCode) -> Image.Image:
    """Return the code as a picture, for a terminal with real pixels."""
    rows = [bytes(0 if dark else 255 for dark in row) for row in code.matrix_iter(1, QUIET_ZONE)]
    modules = Image.frombytes("L", (len(rows), len(rows)), b"".join(rows))
    side = len(rows) * _MODULE_PIXELS
    return modules.resize((side, side), Image.Resampling.NEAREST).convert("RGB")
