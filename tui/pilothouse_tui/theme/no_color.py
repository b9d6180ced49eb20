"""Supports NO_COLOR, with the terminal's own colours and bold, dim, reverse and underline.

Textual would paint in greys, which are still colour codes. Here the console is laid out in white on
black, and a filter turns each shade into an attribute.
"""

from functools import lru_cache

from rich.segment import Segment
from rich.style import Style
from textual.color import Color
from textual.filter import LineFilter

from pilothouse_themes.theme_file import ThemeFile

_WHITE = ("foreground", "muted", "primary", "secondary", "accent", "warning", "error", "success")
NO_COLOR_THEME = ThemeFile.model_validate(
    dict.fromkeys(("background", "surface", "panel"), "black")
    | dict.fromkeys((*_WHITE, "selection"), "white")
    | dict.fromkeys(("faint", "border"), "gray")
).theme("no-color")
_DIM_BELOW = 0.6


class NoColorFilter(LineFilter):
    """Replaces the colours of each line with text attributes."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(text, style and _attributes(style), code) for text, style, code in segments]


@lru_cache(1024)
def _attributes(style: Style) -> Style:
    foreground, background = (
        Color.from_rich_color(colour).brightness if colour else default
        for colour, default in ((style.color, 1), (style.bgcolor, 0))
    )
    inverted = background > 0.5
    dim = foreground < _DIM_BELOW and not inverted
    attributes = Style(reverse=inverted != bool(style.reverse), dim=dim or None)
    # Rich's `without_color` drops the meta, by which a key's label can be clicked.
    return style.without_color + attributes + Style(meta=style.meta)
