"""Paints a console's screen as a terminal would, and scans the QR code on it."""

import zxingcpp
from PIL import Image, ImageDraw, ImageOps
from rich.style import Style

from pilothouse_tui.demo.screen_reader import screen_rows

CELL_WIDTH, CELL_HEIGHT = 8, 16
BLACK, WHITE = (0, 0, 0), (255, 255, 255)
# What each character covers of its cell, in eighths: left, top, right and bottom.
_SHAPES = {
    " ": [],
    "▘": [(0, 0, 4, 4)],
    "▝": [(4, 0, 8, 4)],
    "▖": [(0, 4, 4, 8)],
    "▗": [(4, 4, 8, 8)],
    "▚": [(0, 0, 4, 4), (4, 4, 8, 8)],
    **{shape: [(0, 7 - index, 8, 8)] for index, shape in enumerate("▁▂▃▄▅▆▇")},
    **{shape: [(0, 0, index + 1, 8)] for index, shape in enumerate("▏▎▍▌▋▊▉")},
}


def pixels(console, ink=WHITE, paper=BLACK):
    """Paint the screen as a terminal with these default colours would. A letter is a blot."""
    return paint_rows(screen_rows(console.app), console.app.size, ink, paper)


def paint_rows(rows, size, ink=WHITE, paper=BLACK):
    """Paint rows of Rich segments on a screen of so many columns and rows."""
    image = Image.new("RGB", (size[0] * CELL_WIDTH, size[1] * CELL_HEIGHT))
    draw = ImageDraw.Draw(image)

    def fill(x, y, part, colour):
        left, right = (x * CELL_WIDTH + each * CELL_WIDTH // 8 for each in part[::2])
        top, bottom = (y * CELL_HEIGHT + each * CELL_HEIGHT // 8 for each in part[1::2])
        draw.rectangle((left, top, right - 1, bottom - 1), colour)

    for y, row in enumerate(rows):
        cells = ((letter, part.style or Style()) for part in row for letter in part.text)
        for x, (letter, style) in enumerate(cells):
            front = style.color.get_truecolor() if style.color else ink
            back = style.bgcolor.get_truecolor() if style.bgcolor else paper
            front, back = (back, front) if style.reverse else (front, back)
            fill(x, y, (0, 0, 8, 8), back)
            for part in _SHAPES.get(letter, [(0, 0, 8, 8)]):
                fill(x, y, part, front)
    return image


def codes_in(image):
    """Give the QR codes in a picture that are dark on light."""
    return zxingcpp.read_barcodes(image, zxingcpp.BarcodeFormat.QRCode, try_invert=False)


def scan(image):
    """Give the text of the one QR code, which must be black on white with a quiet zone."""
    (code,) = codes_in(image)
    start, end = code.position.top_left, code.position.bottom_right
    quiet = 3 * CELL_WIDTH
    # What `crop` takes from beyond the screen is black.
    around = image.crop((start.x - quiet, start.y - quiet, end.x + quiet, end.y + quiet))
    assert {colour for _, colour in around.getcolors()} == {BLACK, WHITE}
    assert ImageOps.invert(around).getbbox()[:2] == (quiet, quiet)
    assert ImageOps.invert(around).getbbox()[2:] == (around.width - quiet, around.height - quiet)
    return code.text
