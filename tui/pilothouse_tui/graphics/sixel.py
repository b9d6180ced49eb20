"""Writes pictures as Sixel, in which one character holds six pixels of a column."""

import re

from PIL import Image
from textual.geometry import Size

from pilothouse_tui.graphics.output import InCellOutput, Piece

_MOST_COLOURS = 128  # more take longer, and add little to a web page
_FEW_COLOURS = 30_000
BAND = 6  # rows of pixels
_ONLY = [bytes(index == colour for index in range(256)) for colour in range(256)]
_CHARACTERS = bytes((bits + 63) % 256 for bits in range(256))
# Blanks go first, since they are most of a line and this pattern is the quicker.
_RUNS = re.compile(rb"\?{4,}"), re.compile(rb"([@-~])\1{3,}")


class SixelOutput(InCellOutput):
    """Draws within the colours and the size in pixels that the terminal allows."""

    def __init__(self, colours: int, largest: Size) -> None:
        super().__init__()
        self._colours = max(min(colours, _MOST_COLOURS), 2)
        self._largest = largest

    def largest_piece(self, cell: Size) -> Size:
        columns, rows = self._largest.width // cell.width, self._largest.height // cell.height
        return Size(max(columns, 1), max(rows, 1))

    def encode(self, image: Image.Image) -> str:
        width, height = image.size
        indexed = _indexed(image, self._colours)
        palette = [round(value / 2.55) for value in indexed.getpalette() or []]
        data, step = indexed.tobytes(), width * BAND
        bands = (_band(data[start : start + step], width) for start in range(0, len(data), step))
        colours = (
            "#{};2;{};{};{}".format(colour, *palette[3 * colour : 3 * colour + 3])
            for colour in sorted(set(data))
        )
        return f'"1;1;{width};{height}{"".join(colours)}{b"-".join(bands).decode()}'

    def codes_of(self, piece: Piece) -> str:
        return f"\x1bP0;1q{piece.data}\x1b\\"


def _indexed(image: Image.Image, colours: int) -> Image.Image:
    """Reduce the colours. The quick way merges pale shades; the other is slow on photographs."""
    if image.getcolors(_FEW_COLOURS) is None:
        return image.quantize(colours, Image.Quantize.FASTOCTREE)
    # One round of k-means makes the colours of plain areas nearly exact.
    return image.quantize(
        colours, Image.Quantize.MAXCOVERAGE, kmeans=image.width * image.height + 1
    )


def _band(pixels: bytes, width: int) -> bytes:
    """Encode six rows of colour numbers, as one line for each colour."""
    row = 8 * width
    three_rows, one_row = (1 << 3 * row) - 1, (1 << row) - 1
    lines = []
    for colour in set(pixels):
        # A byte for each pixel, in one integer. The shifts move row n to bit n of the first row.
        bits = int.from_bytes(pixels.translate(_ONLY[colour]), "little")
        bits = (bits | bits >> (3 * row - 3)) & three_rows
        bits = (bits | bits >> (row - 1) | bits >> (2 * row - 2)) & one_row
        line = bits.to_bytes(width, "little").rstrip(b"\0").translate(_CHARACTERS)
        for run in _RUNS:
            line = run.sub(_repeat, line)
        lines.append(b"#%d%b" % (colour, line))
    return b"$".join(lines)


def _repeat(run: re.Match[bytes]) -> bytes:
    return b"!%d%b" % (len(run[0]), run[0][:1])
