"""Splits a batch's row as `shlex.split` does, but without its quadratic time on a long word."""

import re
from collections.abc import Iterator

_PIECE = re.compile(
    r"""(?P<space>[ \t\r\n]+)
    | (?P<plain>[^ \t\r\n'"\\]+)
    | \\(?P<escaped>.)
    | '(?P<single>[^']*+)'
    | "(?P<double>(?:[^"\\]++|\\.)*+)"
    | (?P<dangling>(?:"(?:[^"\\]++|\\.)*+)?\\\Z)
    | (?P<unclosed>['"])""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE_IN_QUOTES = re.compile(r'\\(["\\])')
_PROBLEMS = {"dangling": "No escaped character", "unclosed": "No closing quotation"}


def split_words(row: str) -> Iterator[str]:
    """Yields the row's words. Raises `ValueError` for a quote or a backslash that is left open."""
    pieces: list[str] = []
    for match in _PIECE.finditer(row):
        kind = str(match.lastgroup)
        if kind in _PROBLEMS:
            raise ValueError(_PROBLEMS[kind])
        if kind == "double":
            pieces.append("".join(_ESCAPE_IN_QUOTES.split(match[kind])))
        elif kind != "space":
            pieces.append(match[kind])
        elif pieces:
            yield "".join(pieces)
            pieces = []
    if pieces:
        yield "".join(pieces)
