"""Mixes RGB colours and measures their contrast, for the themes and the live view."""

from functools import lru_cache

Rgb = tuple[int, int, int]

BLACK: Rgb = (0, 0, 0)
WHITE: Rgb = (255, 255, 255)
_READABLE = 4.5  # the contrast ratio that WCAG asks of body text


def unpack(colour: int) -> Rgb:
    """Split a colour given as 0xRRGGBB."""
    return colour >> 16, colour >> 8 & 255, colour & 255


def mix(one: Rgb, other: Rgb, share: float) -> Rgb:
    """Move `one` towards `other` by `share`, from 0 to 1."""
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(one, other, strict=True))
    return red, green, blue


def contrast(one: Rgb, other: Rgb) -> float:
    """Return the WCAG contrast ratio of two colours, from 1 to 21."""
    darker, lighter = sorted((_luminance(one), _luminance(other)))
    return (lighter + 0.05) / (darker + 0.05)


@lru_cache(maxsize=4096)
def opposite(colour: Rgb) -> Rgb:
    """Return black or white, whichever contrasts more with `colour`."""
    return max(BLACK, WHITE, key=lambda extreme: contrast(extreme, colour))


@lru_cache(maxsize=4096)
def readable(foreground: Rgb, background: Rgb) -> Rgb:
    """Move a text colour towards black or white, just far enough to be readable."""
    extreme = WHITE if _luminance(foreground) > _luminance(background) else BLACK
    # White on a mid-tone button is what the page means, though black would measure better.
    if contrast(extreme, background) < 3:
        extreme = opposite(background)
    default_variables = (mix(foreground, extreme, tenths / 10) for tenths in range(10))
    return next(
        (shade for shade in default_variables if contrast(shade, background) >= _READABLE), extreme
    )


def _luminance(colour: Rgb) -> float:
    red, green, blue = (
        part / 3294.6 if part <= 10 else float(((part / 255 + 0.055) / 1.055) ** 2.4)
        for part in colour
    )
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue
