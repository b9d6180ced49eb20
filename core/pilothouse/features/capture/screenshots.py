"""Takes screenshots of a page, and saves, labels and compares them."""

import io
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import Any

from PIL import Image, ImageChops, ImageDraw, ImageFont
from playwright.async_api import Locator

from pilothouse.base.atomic_write import atomic_replace_output
from pilothouse.base.failures import invalid, upstream_error
from pilothouse.browser.screenshots import TOO_LARGE, screenshot_png
from pilothouse.features.capture.hide_secrets import hiding_secrets
from pilothouse.pipeline.step_context import StepContext

_MARK_COLOUR = (224, 17, 95)
_DEFAULT_QUALITY = 80
_MAX_JPEG_SIDE = 65_500
_OTHER_FORMATS = (".webp", ".gif", ".avif", ".bmp", ".tif", ".tiff", ".svg", ".pdf")

Box = dict[str, float]


@dataclass(frozen=True)
class Difference:
    """Says how many of two images' pixels differ. `mask` is white where they do."""

    pixels: int
    total: int
    mask: Image.Image

    @property
    def ratio(self) -> float:
        return self.pixels / self.total


def format_of(path: str | Path | None) -> str | None:
    """Return the format that a file's suffix names, if any. Raises for an unsupported one."""
    suffix = Path(path or "").suffix.lower()
    if suffix in _OTHER_FORMATS:
        raise ValueError(f"pictures are PNG or JPEG, not {suffix}")
    return {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg"}.get(suffix)


def choose_format(path: str | None, asked: str | None) -> str:
    """Choose the format that was asked for, or the path's, or PNG. Raises if they conflict."""
    named = format_of(path)
    if named and asked and named != asked.lower():
        raise ValueError(f"{path} is not a name for a {asked} file")
    return asked or named or "png"


async def take(ctx: StepContext, element: Locator | None, *, full: bool, **options: Any) -> bytes:
    """Take a screenshot of the tab or of an element, with secrets hidden."""
    async with hiding_secrets(ctx):
        timeout = ctx.time_to_act() if element else ctx.time_left()
        return await screenshot_png(ctx.tab, element, full_page=full, timeout=timeout, **options)


def save(path: Path, picture: bytes) -> None:
    """Write a file atomically, so that an existing one stays until the new one is whole."""
    try:
        with atomic_replace_output(path) as draft:
            draft.write_bytes(picture)
    except OSError as error:
        raise upstream_error(f"{path} could not be written: {error.strerror}.") from None


def decode(source: bytes | Path) -> Image.Image:
    """Read a PNG or JPEG as an RGB image, or raise a `Failure`."""
    name = source if isinstance(source, Path) else "The screenshot"
    stream = source if isinstance(source, Path) else io.BytesIO(source)
    try:
        with Image.open(stream, formats=("PNG", "JPEG")) as image:
            return image.convert("RGB")
    except Image.DecompressionBombError:
        raise invalid(f"{name} has too many pixels to work on.") from None
    except (OSError, SyntaxError):  # Pillow raises SyntaxError for a damaged PNG
        raise invalid(f"{name} is not a whole PNG or JPEG image.") from None


def encode(image: Image.Image, format: str, quality: int | None = None) -> bytes:
    if format.lower() == "jpeg" and max(image.size) > _MAX_JPEG_SIDE:
        raise upstream_error(TOO_LARGE)
    stream = io.BytesIO()
    image.save(stream, format, quality=_DEFAULT_QUALITY if quality is None else quality)
    return stream.getvalue()


def label(image: Image.Image, boxes: dict[int, Box]) -> None:
    """Draw each box and its number onto the image."""
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(12)
    for box in boxes.values():
        corners = (box["x"], box["y"], box["x"] + box["width"], box["y"] + box["height"])
        draw.rectangle(corners, outline=_MARK_COLOUR, width=2)
    for number, box in boxes.items():
        x, y = max(0, box["x"]), max(0, box["y"] - 14)
        draw.rectangle(
            (x, y, x + draw.textlength(str(number), font) + 5, y + 14), fill=_MARK_COLOUR
        )
        draw.text((x + 3, y), str(number), fill="white", font=font)


def compare(before: Image.Image, after: Image.Image, tolerance: float) -> Difference:
    """Find the pixels in which two images differ.

    A pixel differs if a channel is off by more than `tolerance` (0 to 1), or only one image has it.
    """
    shared = (0, 0, min(before.width, after.width), min(before.height, after.height))
    channels = ImageChops.difference(before.crop(shared), after.crop(shared)).split()
    distance = reduce(ImageChops.lighter, channels)
    mask = Image.new("L", (max(before.width, after.width), max(before.height, after.height)), 255)
    mask.paste(distance.point([255 if level > tolerance * 255 else 0 for level in range(256)]))
    return Difference(mask.histogram()[255], mask.width * mask.height, mask)


def show_difference(after: Image.Image, difference: Difference) -> Image.Image:
    """Draw the differing pixels in colour over a faded copy of `after`."""
    faded = Image.new("RGB", difference.mask.size, "white")
    faded.paste(after.convert("L").point([170 + level // 3 for level in range(256)]))
    faded.paste(_MARK_COLOUR, mask=difference.mask)
    return faded
