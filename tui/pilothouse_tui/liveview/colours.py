"""Colours for text that must be readable on whatever the page puts behind it."""

from functools import lru_cache

Rgb = tuple[int, int, int]

BLACK: Rgb = (0, 0, 0)
WHITE: Rgb = (255, 255, 255)
_READABLE = 4.5  # the contrast ratio that WCAG asks of body text


def unpack(colour: int) -> Rgb:
    return colour >> 16, colour >> 8 & 255, colour & 255


def mix(one: Rgb, other: Rgb, share: float) -> Rgb:
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(one, other, strict=True))
    return red, green, blue


def contrast(one: Rgb, other: Rgb) -> float:
    darker, lighter = sorted((_luminance(one), _luminance(other)))
    return (lighter + 0.05) / (darker + 0.05)


@lru_cache(maxsize=4096)
def opposite(colour: Rgb) -> Rgb:
    return max(BLACK, WHITE, key=lambda pole: contrast(pole, colour))


@lru_cache(maxsize=4096)
def readable(ink: Rgb, paper: Rgb) -> Rgb:
    """The ink, taken towards black or white no further than it needs to go."""
    pole = WHITE if _luminance(ink) > _luminance(paper) else BLACK
    # White on a mid-tone button is what the page means, though black would measure better.
    if contrast(pole, paper) < 3:
        pole = opposite(paper)
    shades = (mix(ink, pole, tenths / 10) for tenths in range(10))
    return next((shade for shade in shades if contrast(shade, paper) >= _READABLE), pole)


def _luminance(colour: Rgb) -> float:
    red, green, blue = (
        part / 3294.6 if part <= 10 else float(((part / 255 + 0.055) / 1.055) ** 2.4)
        for part in colour
    )
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue
