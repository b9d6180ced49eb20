"""Draws a picture in block characters, with the shape and the two colours that fit each cell best.

The shapes are quadrants and eighths, from Unicode's Block Elements, which Textual's own borders and
scrollbars need too. Sextants and octants are finer, but most fonts lack them.
"""

import math
from collections.abc import Iterator, Sequence

from PIL import Image, ImageChops, ImageStat
from textual.geometry import Size

from pilothouse_tui.liveview.painting import Cell, CellStyle
from pilothouse_tui.theme.colours import Rgb

# For each way to divide a cell, across and down: the shapes, with the parts that each one covers.
_SHAPES: dict[tuple[int, int], dict[str, Sequence[int]]] = {
    (2, 2): {"▄": (2, 3), "▌": (0, 2), "▘": (0,), "▝": (1,), "▖": (2,), "▗": (3,), "▚": (0, 3)},
    (1, 8): {shape: range(7 - index, 8) for index, shape in enumerate("▁▂▃▄▅▆▇")},
    (8, 1): {shape: range(index + 1) for index, shape in enumerate("▏▎▍▌▋▊▉")},
}
_LEAST_GAIN = 4  # of 255; a cell that no shape improves by more is drawn in one colour
_ANY_GAIN = [0] + [255] * 255


def block_cells(picture: Image.Image, size: Size) -> list[list[Cell]]:
    """Stretch an RGB picture over so many cells."""
    fine = picture.resize((size.width * 8, size.height * 8), Image.Resampling.BICUBIC)
    inks, papers = fine.reduce(8), fine.reduce(8)
    shapes, best = Image.new("I", size, ord(" ")), Image.new("L", size, _LEAST_GAIN)
    for shape, share, ink, paper in _divisions(fine):
        # This is greatest for the division that leaves the least squared error.
        weight = 2 * math.sqrt(share * (1 - share))
        gain = ImageChops.difference(ink, paper).convert("L", (weight / 3,) * 3 + (0,))
        better = ImageChops.subtract(gain, best).point(_ANY_GAIN)
        for kept, new in ((best, gain), (inks, ink), (papers, paper)):
            kept.paste(new, mask=better)
        shapes.paste(ord(shape), mask=better)
    styles = map(CellStyle, _colours(inks), _colours(papers))
    cells = list(zip(map(chr, memoryview(shapes.tobytes()).cast("i")), styles, strict=True))
    return [cells[start : start + size.width] for start in range(0, len(cells), size.width)]


def black_and_white(picture: Image.Image, size: Size) -> Image.Image:
    """Reduce a picture to quadrants that are black or white, for a terminal without colour."""
    grey = picture.convert("L").resize((size.width * 2, size.height * 2), Image.Resampling.LANCZOS)
    counts, middle = grey.histogram(), round(ImageStat.Stat(grey).mean[0])
    for _ in range(8):  # the threshold settles half way between the means of its two sides
        sides = counts[:middle] + [0] * (256 - middle), [0] * middle + counts[middle:]
        means = [ImageStat.Stat(side).mean[0] for side in sides if any(side)]
        middle = round(sum(means) / 2) if len(means) == 2 else 128
    two_tones = grey.point([0] * middle + [255] * (256 - middle)).convert("RGB")
    return two_tones.resize((size.width * 8, size.height * 8), Image.Resampling.NEAREST)


def _divisions(fine: Image.Image) -> Iterator[tuple[str, float, Image.Image, Image.Image]]:
    """Yield each shape, its share of a cell, and every cell's mean colour inside and outside it."""
    size = fine.width // 8, fine.height // 8
    for (across, down), shapes in _SHAPES.items():
        grid = fine.reduce((8 // across, 8 // down))
        # Each of these holds the same part of every cell.
        parts = [
            grid.transform(
                size,
                Image.Transform.AFFINE,
                (across, 0, x + 0.5 - across / 2, 0, down, y + 0.5 - down / 2),
            )
            for y in range(down)
            for x in range(across)
        ]
        for shape, covered in shapes.items():
            inside = [parts[index] for index in covered]
            outside = [part for index, part in enumerate(parts) if index not in covered]
            yield shape, len(inside) / len(parts), _mean(inside), _mean(outside)


def _mean(pictures: list[Image.Image]) -> Image.Image:
    mean = pictures[0]
    for count, picture in enumerate(pictures[1:], 2):
        mean = Image.blend(mean, picture, 1 / count)
    return mean


def _colours(picture: Image.Image) -> Iterator[Rgb]:
    data = picture.tobytes()
    return zip(data[0::3], data[1::3], data[2::3], strict=True)
