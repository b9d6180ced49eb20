"""Finds the QR codes in a picture of a page, whatever elements they are made of."""

from collections.abc import Iterable, Iterator

from PIL import Image, ImageOps
from textual.geometry import Region

# Other kinds, such as GS1's, say more than their bytes do, so a copy would not mean the same.
_PLAIN_KINDS = ("]Q1", "]Q2")
_LARGEST_ENLARGED = 400  # pixels; a larger picture's modules are large enough as they are
_MOST_ENLARGED = 12
_LEAST_CONTRAST = 110  # of 255, between a code's dark and light modules


def find_qr_codes(page: Image.Image, pictures: Iterable[Region]) -> dict[Region, bytes | None]:
    """Return the place and the contents of each code. `pictures` get a closer look.

    A faded code has no contents, since that is how a page says that it has expired.
    """
    grey = page.convert("L")
    whole = Region(0, 0, *grey.size)
    codes = dict(_read(grey, whole, 1)) or dict(_read(grey, whole, 2))
    squares = [
        each
        for each in pictures
        if max(each.size) <= min(_LARGEST_ENLARGED, 1.5 * min(each.size))
        and not any(map(each.overlaps, codes))
    ]
    for square in squares[:_MOST_ENLARGED]:
        # The page may leave a code no quiet zone, and the code may be light on dark.
        for border in ("white", "black"):
            if found := dict(_read(grey, square, 3, border)):
                codes |= found
                break
    return {at: None if _is_faded(grey.crop(at.corners)) else code for at, code in codes.items()}


def _is_faded(code: Image.Image) -> bool:
    # The extremes are left out, for they may be words written over it.
    shades = sorted(code.tobytes())
    tenth = len(shades) // 10
    return shades[-1 - tenth] - shades[tenth] < _LEAST_CONTRAST


def _read(
    page: Image.Image, part: Region, scale: int, border: str | None = None
) -> Iterator[tuple[Region, bytes]]:
    import zxingcpp  # here, so that it adds nothing to the console's start

    image, margin = page.crop(part.corners), 8 if border else 0
    if border:
        image = ImageOps.expand(ImageOps.autocontrast(image), margin, border)
    image = image.resize((image.width * scale, image.height * scale), Image.Resampling.BICUBIC)
    formats = zxingcpp.BarcodeFormats(zxingcpp.BarcodeFormat.QRCode)
    for code in zxingcpp.read_barcodes(image, formats):
        at = code.position
        corners = at.top_left, at.top_right, at.bottom_left, at.bottom_right
        xs = [part.x - margin + corner.x // scale for corner in corners]
        ys = [part.y - margin + corner.y // scale for corner in corners]
        place = Region.from_corners(min(xs), min(ys), max(xs), max(ys)).intersection(part)
        if place.area and code.symbology_identifier in _PLAIN_KINDS:
            yield place, code.bytes
