"""NO_COLOR: the terminal's own ink and paper, with bold, dim, reverse and underline.

Textual's way is to paint in greys, which are colour codes still. Here the console is laid out in
white on black, and a filter turns each shade into an attribute.
"""

from functools import lru_cache

from rich.segment import Segment
from rich.style import Style
from textual.color import Color
from textual.filter import LineFilter

from pilothouse_themes.sheet import Sheet

_WHITE = ("foreground", "muted", "primary", "secondary", "accent", "warning", "error", "success")
COLOURLESS = Sheet.model_validate(
    dict.fromkeys(("background", "surface", "panel"), "black")
    | dict.fromkeys((*_WHITE, "selection"), "white")
    | dict.fromkeys(("faint", "border"), "gray")
).theme("no-color")
_DIM_BELOW = 0.6


class Colourless(LineFilter):
    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(text, style and _attributes(style), code) for text, style, code in segments]


@lru_cache(1024)
def _attributes(style: Style) -> Style:
    ink, paper = (
        Color.from_rich_color(colour).brightness if colour else default
        for colour, default in ((style.color, 1), (style.bgcolor, 0))
    )
    lit = paper > 0.5
    dim = ink < _DIM_BELOW and not lit
    looks = Style(reverse=lit != bool(style.reverse), dim=dim or None)
    # Rich's `without_color` drops the meta, by which a key's label can be clicked.
    return style.without_color + looks + Style(meta=style.meta)
