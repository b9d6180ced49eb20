"""Prepares untrusted text for reading: styles it, marks invisible characters and wraps it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from rich.cells import get_character_cell_size
from textual.content import Content

from pilothouse.protocol.request_words import LINE_BREAK, Part, Tone, marker, url_parts
from pilothouse_tui.shell.status_text import FAINT, MUTED

MARKER = "bold reverse $text-error"
TONE_STYLES: dict[Tone, str] = {
    "plain": "",
    "strong": "bold",
    "muted": MUTED,
    "warning": "$text-warning",
    "danger": "bold $text-error",
    "host": "bold $text-primary",
    "tab": FAINT,
    "invisible": MARKER,
}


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
        if part := marker(character):
            character, style = part[0], TONE_STYLES[part[1]]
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
    return part_styles(url_parts(url))


def part_styles(parts: Sequence[Part]) -> list[str]:
    """Return a style for each character of the parts."""
    return [TONE_STYLES[tone] for text, tone in parts for _ in text]
