"""Splits page text into glyphs, each with its width in cells and its position on the page."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rich.cells import split_graphemes

from pilothouse.protocol.live_view import TextRun
from pilothouse_tui.shell.safe_text import safe_text

CUT = "…"
_LEAST_WRAPPED = 4  # cells, for a wide character between two marks


class Glyph(NamedTuple):
    """One character on screen, which takes one or two cells."""

    text: str
    cells: int
    x: float  # where a click on it lands
    run: TextRun
    caret: bool = False
    selected: bool = False


def width(glyphs: Iterable[Glyph]) -> int:
    return sum([glyph.cells for glyph in glyphs])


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
    if run.caret is None and not run.selected and run.text.isascii() and run.text.isprintable():
        step = run.width / max(len(run.text), 1)
        x = run.x + click_offset * step
        return [Glyph(text, 1, x + at * step, run) for at, text in enumerate(run.text)]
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


def cut(glyphs: list[Glyph], room: int) -> list[Glyph]:
    """Return as much of the text as fits, with `…` in place of the rest."""
    if width(glyphs) <= room:
        return glyphs
    end = used = 0
    while used + glyphs[end].cells < room:
        used += glyphs[end].cells
        end += 1
    while end and glyphs[end - 1].text == " ":
        end -= 1
    return [*glyphs[:end], _cut_mark(glyphs[end])]


def _cut_mark(glyph: Glyph) -> Glyph:
    return Glyph(CUT, 1, glyph.x, glyph.run)


def wrap(glyphs: list[Glyph], room: int) -> list[list[Glyph]]:
    """Break at spaces and after wide characters. A longer word is broken with `…` on both sides."""
    if room < _LEAST_WRAPPED:
        return [cut(glyphs, room)]
    rows: list[list[Glyph]] = [[]]
    used = 0
    for word in _words(glyphs):
        needed = width(_without_end_spaces(word))
        if used and used + needed > room:
            rows.append([])
            used = 0
        while needed > room:
            rows[-1] = cut(word, room)
            rest = word[len(rows[-1]) - 1 :]
            word = [_cut_mark(rest[0]), *rest]
            needed = width(_without_end_spaces(word))
            rows.append([])
        rows[-1] += word
        used += width(word)
    return [_without_end_spaces(row) for row in rows]


def _words(glyphs: list[Glyph]) -> Iterator[list[Glyph]]:
    """Split the text after each space and each wide character."""
    start = 0
    for end, glyph in enumerate(glyphs, 1):
        if glyph.text == " " or glyph.cells > 1 or end == len(glyphs):
            yield glyphs[start:end]
            start = end


def _without_end_spaces(glyphs: list[Glyph]) -> list[Glyph]:
    end = len(glyphs)
    while end and glyphs[end - 1].text == " " and not glyphs[end - 1].caret:
        end -= 1
    return glyphs[:end]


def both_ends(glyphs: list[Glyph], room: int) -> list[Glyph]:
    """Return the start and the end of the text, with `…` in place of what does not fit between."""
    if width(glyphs) <= room or room < 5:
        return cut(glyphs, room)
    start = cut(glyphs, room // 2)
    return start + cut(glyphs[::-1], room - width(start) + 1)[-2::-1]


def window(glyphs: list[Glyph], room: int) -> list[Glyph]:
    """Return the part of a one-line field that fits and holds the caret. `…` marks a cut."""
    caret = next((index for index, glyph in enumerate(glyphs) if glyph.caret), 0)
    after = caret + 1 < len(glyphs)  # then a cell is kept for the mark
    if width(glyphs) <= room or width(glyphs[: caret + 1]) + after <= room or room < 3:
        return cut(glyphs, room)
    start, used = caret + 1, 1 + after
    while used + glyphs[start - 1].cells <= room:
        start -= 1
        used += glyphs[start].cells
    return [_cut_mark(glyphs[start - 1]), *cut(glyphs[start:], room - 1)]
