"""Splits page text into glyphs, each with its width in cells and its position on the page."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rich.cells import split_graphemes

from pilothouse.protocol.live_view import TextRun
from pilothouse_tui.shell.safe_text import safe_text


class Glyph(NamedTuple):
    """One character on screen, which takes one or two cells."""

    text: str
    cells: int
    x: float  # where a click on it lands
    run: TextRun
    caret: bool = False
    selected: bool = False


def width(glyphs: Iterable[Glyph]) -> int:
    return sum(glyph.cells for glyph in glyphs)


def graphemes(text: str) -> Iterator[tuple[int, str, int]]:
    """Yield the offset, safe text and width in cells of each grapheme that has a width."""
    if text.isascii() and text.isprintable():
        yield from ((offset, letter, 1) for offset, letter in enumerate(text))
        return
    for start, end, cells in split_graphemes(text)[0]:
        safe = safe_text(text[start:end])
        if safe == text[start:end]:
            if cells:
                yield start, safe, cells
        else:
            parts = split_graphemes(safe)[0]
            yield from ((start, safe[first:last], size) for first, last, size in parts if size)


def glyphs_of(run: TextRun, click_offset: float = 0.5) -> list[Glyph]:
    """Split a run into glyphs. `click_offset`, from 0 to 1, is where in a letter a click lands."""
    letters = list(graphemes(run.text))
    step = run.width / max(sum(cells for _, _, cells in letters), 1)
    first, last = run.selected or (0, 0)
    glyphs, used = [], 0
    for offset, text, cells in letters:
        x = run.x + (used + cells * click_offset) * step
        glyphs.append(Glyph(text, cells, x, run, offset == run.caret, first <= offset < last))
        used += cells
    if run.caret is not None and not any(glyph.caret for glyph in glyphs):
        glyphs.append(Glyph(" ", 1, run.x + run.width + 1, run, caret=True))
    return glyphs


def longest_word(glyphs: list[Glyph]) -> int:
    """Return the width in cells of the longest stretch that `wrap` would rather not break."""
    longest = word = 0
    for glyph in glyphs:
        word = 0 if glyph.text == " " or glyph.cells > 1 else word + 1
        longest = max(longest, word, glyph.cells)
    return longest


def wrap(glyphs: list[Glyph], room: int) -> list[list[Glyph]]:
    """Break at spaces and after wide characters, or else wherever the room ends."""
    rows = []
    start = used = after_break = 0
    for index, glyph in enumerate(glyphs):
        blank = glyph.text == " " and not glyph.caret
        if used + glyph.cells > room and index > start and not blank:
            end = after_break if after_break > start else index
            rows.append(glyphs[start:end])
            start, used = end, width(glyphs[end:index])
        used += glyph.cells
        if blank or glyph.cells > 1:
            after_break = index + 1
    rows.append(glyphs[start:])
    for row in rows:
        while row and row[-1].text == " " and not row[-1].caret:
            row.pop()
    return rows


def window(glyphs: list[Glyph], room: int) -> list[Glyph]:
    """Return the part of a one-line field that fits and holds the caret. `…` marks a cut."""
    if width(glyphs) <= room:
        return glyphs
    caret = next((index for index, glyph in enumerate(glyphs) if glyph.caret), 0)
    start, end, used = caret, caret + 1, glyphs[caret].cells
    while start and used + glyphs[start - 1].cells <= room - (end < len(glyphs)):
        start -= 1
        used += glyphs[start].cells
    while end < len(glyphs) and used + glyphs[end].cells <= room:
        used += glyphs[end].cells
        end += 1
    shown = glyphs[start:end]
    for edge, cut in ((0, start > 0), (-1, end < len(glyphs))):
        if cut and not shown[edge].caret:
            shown[edge] = shown[edge]._replace(text="…", cells=1)
    return shown
