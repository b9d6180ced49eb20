"""Renders a screen as SVG.

Textual's own export fetches a web font and sets blocks and borders as text, which leaves seams in
the live view. Here they are shapes, and each word is pinned to its cells in any monospaced font.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from html import escape
from itertools import groupby

from rich.cells import cell_len
from rich.style import Style
from textual.strip import Strip

WIDTH, HEIGHT = 9, 18  # of a cell
_MARGIN, _TITLE_BAR, _BASELINE = 10, 34, 13.5
_FONTS = "ui-monospace,Menlo,'DejaVu Sans Mono','Liberation Mono',Consolas,monospace"

# Left, top, width and height, in cells.
_BLOCKS = {"▀": (0.0, 0.0, 1.0, 0.5), "▐": (0.5, 0, 0.5, 1), "▎": (0, 0, 0.25, 1)}
_BLOCKS |= {block: (0, 1 - n / 8, 1, n / 8) for n, block in enumerate("▁▂▃▄▅▆▇█", 1)}
# Paths from a cell's centre, and their thickness.
_LINES = {
    "─": ("m-4.5 0h9", 1),
    "│": ("m0-9v18", 1),
    "╭": ("m0 9v-4.5q0-4.5 4.5-4.5", 1),
    "╮": ("m0 9v-4.5q0-4.5-4.5-4.5", 1),
    "╰": ("m0-9v4.5q0 4.5 4.5 4.5", 1),
    "╯": ("m0-9v4.5q0 4.5-4.5 4.5", 1),
    "━": ("m-4.5 0h9", 3),
    "┃": ("m0-9v18", 3),
    "┏": ("m0 9v-9h4.5", 3),
    "┓": ("m0 9v-9h-4.5", 3),
    "┗": ("m0-9v9h4.5", 3),
    "┛": ("m0-9v9h-4.5", 3),
}
_PIECE = re.compile(r"[!-~]+|\S")


def render_svg(rows: Sequence[Strip], title: str) -> str:
    """Draw the rows in a window frame with this title."""
    fills: dict[str, list[str]] = defaultdict(list)
    blocks: dict[str, list[str]] = defaultdict(list)
    strokes: dict[tuple[str, int], list[str]] = defaultdict(list)
    words = []
    for y, row in enumerate(rows):
        spans = list(_spans(row))
        for background, same in groupby(spans, lambda span: _colours(span[2])[1]):
            run = list(same)
            fills[background].append(_box(run[0][0], y, sum(cell_len(span[1]) for span in run), 1))
        for start, text, style in spans:
            foreground = _colours(style)[0]
            for piece in _PIECE.finditer(text):
                x, word = start + cell_len(text[: piece.start()]), piece[0]
                if word in _BLOCKS:
                    left, top, width, height = _BLOCKS[word]
                    blocks[foreground].append(_box(x + left, y + top, width, height))
                elif word in _LINES:
                    path, weight = _LINES[word]
                    strokes[foreground, weight].append(
                        f"M{(x + 0.5) * WIDTH:g} {(y + 0.5) * HEIGHT:g}{path}"
                    )
                else:
                    words.append(_word(x, y, word, foreground, style))
    shapes = [
        '<g shape-rendering="crispEdges">',
        *(
            f'<path fill="{colour}" d="{"".join(boxes)}"/>'
            for colour, boxes in (*fills.items(), *blocks.items())
        ),
        "</g>",
        *(
            f'<path fill="none" stroke="{colour}" stroke-width="{weight}" d="{"".join(paths)}"/>'
            for (colour, weight), paths in strokes.items()
        ),
    ]
    return _window([*shapes, *words], rows[0].cell_length * WIDTH, len(rows) * HEIGHT, title)


def _spans(row: Strip) -> Iterator[tuple[int, str, Style]]:
    x = 0
    for segment in row:
        yield x, segment.text, segment.style or Style()
        x += segment.cell_length


def _colours(style: Style) -> tuple[str, str]:
    foreground = style.color.get_truecolor().hex if style.color else "#ffffff"
    background = style.bgcolor.get_truecolor().hex if style.bgcolor else "#000000"
    return (background, foreground) if style.reverse else (foreground, background)


def _box(x: float, y: float, width: float, height: float) -> str:
    return (
        f"M{x * WIDTH:g} {y * HEIGHT:g}h{width * WIDTH:g}v{height * HEIGHT:g}h-{width * WIDTH:g}z"
    )


def _word(x: int, y: int, word: str, foreground: str, style: Style) -> str:
    attributes = ' font-weight="bold"' if style.bold else ""
    if style.italic:
        attributes += ' font-style="italic"'
    if style.underline or style.strike:
        attributes += f' text-decoration="{"underline" if style.underline else "line-through"}"'
    if len(word) > 1:
        attributes += f' textLength="{len(word) * WIDTH}"'
    place = f'x="{x * WIDTH}" y="{y * HEIGHT + _BASELINE:g}"'
    return f'<text {place} fill="{foreground}"{attributes}>{escape(word, quote=False)}</text>'


def _window(content: list[str], width: int, height: int, title: str) -> str:
    width, height = width + 2 * _MARGIN, height + _TITLE_BAR + _MARGIN
    buttons = enumerate(("#ff5f57", "#febc2e", "#28c840"), 1)
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" '
            f'width="{width}" height="{height}" font-family="{_FONTS}" font-size="15">',
            f'<rect width="{width}" height="{height}" rx="10" fill="#090d12"/>',
            *(f'<circle cx="{20 * n}" cy="17" r="6" fill="{colour}"/>' for n, colour in buttons),
            f'<text x="50%" y="22" text-anchor="middle" fill="#7d8996">{escape(title)}</text>',
            f'<g transform="translate({_MARGIN} {_TITLE_BAR})">',
            *content,
            "</g></svg>\n",
        ]
    )
