"""Prepares untrusted text for reading: styles it, marks invisible characters and wraps it."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from rich.cells import get_character_cell_size
from textual.content import Content

from pilothouse_tui.shell.status_text import FAINT, LINE_BREAK, MUTED

MARKER = "bold reverse $text-error"
_HOST = re.compile(r"[a-z][a-z0-9+.-]*://(?:[^/\\?#]*@)?([^/\\?#]*)", re.IGNORECASE)
_INVISIBLE_CATEGORIES = {"Cc", "Cf", "Cs", "Co", "Cn", "Zs", "Zl", "Zp"}
# Letters, marks and symbols by category, yet drawn as nothing: fillers and variation selectors.
_BLANK = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\ufffc"
    "\U0001d159\U000e0100-\U000e01ef]"
)


@dataclass(frozen=True)
class StyledLine:
    """One line of text, with a style for each character and a label for the gutter."""

    text: str
    styles: Sequence[str]  # one for each character
    label: str = ""  # for the gutter
    label_style: str = FAINT
    prose: bool = False  # whether to wrap between words

    def wrap(self, width: int) -> Iterator[tuple[int, int]]:
        """Yield the start and end of each row. No character is left out, not even a space."""
        start = used = after_space = 0
        for index, character in enumerate(self.text):
            cells = get_character_cell_size(character)
            while used + cells > width and index > start:
                end = after_space if self.prose and after_space > start else index
                yield start, end
                start, used = end, sum(map(get_character_cell_size, self.text[end:index]))
            used += cells
            if character == " ":
                after_space = index + 1
        yield start, len(self.text)

    def cut(self, start: int, end: int) -> Content:
        """Return a part of the line, with its styles."""
        parts = []
        for style, run in groupby(self.styles[start:end]):
            length = len(list(run))
            parts.append((self.text[start : start + length], style))
            start += length
        return Content.assemble(*parts)


def mark_invisible(text: str, styles: Sequence[str]) -> tuple[str, list[str]]:
    """Put a marker in place of each character that could hide or reorder something."""
    shown: list[str] = []
    shown_styles: list[str] = []
    for character, style in zip(text, styles, strict=True):
        if character == "\t":
            character, style = "→ ", FAINT
        elif character != " " and _is_invisible(character):
            character, style = f"‹U+{ord(character):04X}›", MARKER
        shown.append(character)
        shown_styles += [style] * len(character)
    return "".join(shown), shown_styles


def text_lines(
    text: str, style: str = "", label: str = "", label_style: str = MUTED
) -> list[StyledLine]:
    """Split prose into lines, with `label` beside the first."""
    return [
        StyledLine(
            *mark_invisible(line, [style] * len(line)),
            "" if index else label,
            label_style,
            prose=True,
        )
        for index, line in enumerate(LINE_BREAK.split(text))
    ]


def url_styles(url: str) -> list[str]:
    """Return styles that highlight a URL's real host, which a look-alike address tries to hide."""
    styles = [""] * len(url)
    if match := _HOST.match(url):
        styles[match.start(1) : match.end(1)] = ["bold $text-primary"] * len(match[1])
    return styles


def _is_invisible(character: str) -> bool:
    return unicodedata.category(character) in _INVISIBLE_CATEGORIES or bool(_BLANK.match(character))
