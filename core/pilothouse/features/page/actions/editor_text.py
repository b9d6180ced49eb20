"""Compares a text with what an editor has made of it."""

import re
import unicodedata
from enum import Enum, auto

from pilothouse.features.page.actions.input_masks import strip_invisible

_TYPOGRAPHY = (
    (r"[\u201c-\u201f\u00ab\u00bb]|<<|>>", '"'),
    (r"[\u2018-\u201b]", "'"),
    (r"[\u2010-\u2015]|-{2,3}", "-"),
    ("\u2192", "->"),
    ("\u2190", "<-"),
    ("\u2044", "/"),
    ("\u00a9", "(c)"),
    ("\u00ae", "(r)"),
    (r"\(tm\)", "tm"),
)
_PICTURES = r"[\u2600-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff\ufe0f]+"
_EMOJI = re.compile(rf"{_PICTURES}|:[a-z+][\w+-]*:|(?<!\S)(?:[:;]-?[()dpo/|]|<3)(?!\S)")
_LINE_MARKERS = r"^[ \t]*(?:(?:[-*+>\u2022]|\d+[.)]|#{1,6}|\[[ x]?\])(?: +|$)|```\w*$)+"
_MARKDOWN = re.compile(rf"{_LINE_MARKERS}|[*_~`]", re.MULTILINE)
_CLOSERS = r"""[)\]}"'`]*"""


class Agreement(Enum):
    """Says how far an editor's text is the one that it was given."""

    SAME = auto()
    REWRITTEN = auto()  # as editors do: smart quotes, emoji, lists
    IN_PART = auto()  # all that is in sight agrees, but that is not all of it
    DIFFERENT = auto()


def compare(text: str, found: str, *, is_code: bool = False, formatted: bool = False) -> Agreement:
    """Compares a text with the whole of an editor's.

    Indentation counts in code. Markdown's marks may go only from an editor that is `formatted`.
    """
    if is_code:
        same = any(_code_lines(text, tab) == _code_lines(found, tab) for tab in (4, 2, 8))
        return Agreement.SAME if same else Agreement.DIFFERENT
    if strip_invisible(text).split() == strip_invisible(found).split():
        return Agreement.SAME
    same = _plain(text, formatted).split() == _plain(found, formatted).split()
    return Agreement.REWRITTEN if same else Agreement.DIFFERENT


def compare_view(text: str, before: str, after: str) -> Agreement:
    """Compares a text that should have replaced all else with what a helper's view shows.

    A view may also have line numbers and a status line, and may draw only the lines in sight.
    """
    wanted, earlier, shown = _lines(text), _lines(before), _lines(after)
    others = [line for line in shown if line not in wanted and not line.isdigit()]
    if _squeeze("".join(line for line in shown if line in wanted or line in others)) == _squeeze(
        text
    ):
        return Agreement.SAME
    old = [line for line in earlier if line not in wanted and not line.isdigit()]
    kept = [line for line in others if line in old]
    # If no line has gone, those that stayed may be the earlier text as well as a heading.
    if (kept and set(old) <= set(shown)) or any(
        line not in old and any(each in line for each in wanted) for line in others
    ):
        return Agreement.DIFFERENT
    if set(wanted) <= set(shown):
        return Agreement.SAME
    return Agreement.IN_PART if set(wanted) & set(shown) and not kept else Agreement.DIFFERENT


def has_gained(text: str, before: str, after: str, *, formatted: bool = False) -> bool:
    """Says whether a text is shown once more than it was, wherever that is."""
    wanted, earlier, shown = (_squeeze(_plain(each, formatted)) for each in (text, before, after))
    if not wanted:
        return not text.strip() or after != before
    # An editor may type over a closing bracket, replace a selection or scroll a line out of sight.
    return wanted in shown and (shown.count(wanted) > earlier.count(wanted) or shown != earlier)


def has_gained_lines(text: str, before: str, after: str) -> bool:
    """Works as `has_gained` does, for a view that has a number before each line."""
    bare = [re.sub(r"(?m)^\d+$", "", each) for each in (text, before, after)]
    return bool(bare[0].strip()) and has_gained(*bare)


def has_gained_code(text: str, before: str, after: str) -> bool:
    """Works as `has_gained` does, for typed code whose brackets the editor has closed."""
    pattern = _CLOSERS.join(map(re.escape, _squeeze(text)))
    return after != before and bool(re.search(pattern, _squeeze(after)))


def _plain(text: str, formatted: bool) -> str:
    text = unicodedata.normalize("NFKC", strip_invisible(text)).casefold()
    text = _EMOJI.sub("\ufffc", text)
    if formatted:
        text = _MARKDOWN.sub("", text)
    for pattern, plain in _TYPOGRAPHY:
        text = re.sub(pattern, plain, text)
    return text


def _code_lines(text: str, tab: int) -> list[str]:
    text = strip_invisible(text).replace("\u00a0", " ").expandtabs(tab)
    return [line.rstrip() for line in text.rstrip().splitlines()]


def _lines(text: str) -> list[str]:
    return [line for line in map(_squeeze, text.splitlines()) if line]


def _squeeze(text: str) -> str:
    return "".join(strip_invisible(text).split())
