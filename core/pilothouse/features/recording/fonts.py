"""Chooses a font that has a caption's characters."""

from contextlib import suppress
from functools import cache

from PIL import ImageFont

Font = ImageFont.FreeTypeFont | ImageFont.ImageFont

# Pillow looks for these in the system's font folders. Its own font has little more than ASCII.
_SYSTEM_FONTS = (
    "DejaVuSans.ttf",
    "NotoSans-Regular.ttf",
    "LiberationSans-Regular.ttf",
    "Arial Unicode.ttf",
    "NotoSansCJK-Regular.ttc",
    "wqy-zenhei.ttc",
)
_NO_CHARACTER = "\uffff"


def font_for(text: str, size: int) -> Font:
    """Returns the first font that lacks the fewest of the characters. Those are drawn as boxes."""
    unusual = {each for each in text if not each.isascii()}
    return min(_fonts(size), key=lambda font: sum(_lacks(font, each) for each in unusual))


@cache
def _fonts(size: int) -> list[Font]:
    fonts: list[Font] = []
    for name in _SYSTEM_FONTS:
        with suppress(OSError):
            fonts.append(ImageFont.truetype(name, size))
    return [*fonts, ImageFont.load_default(size)]


@cache
def _lacks(font: Font, character: str) -> bool:
    return bytes(font.getmask(character)) == bytes(font.getmask(_NO_CHARACTER))
