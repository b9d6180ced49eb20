"""Keeps superscripts and subscripts from reading as more digits of the number beside them."""

import re

# These are noncharacters, which Unicode sets aside for such use within a program.
_OPENING, _CLOSING = {"sup": "\ufdd0", "sub": "\ufdd1"}, "\ufdd2"
_EDGES = re.compile("[\ufdd0-\ufdd2]+")
_NUMBER = re.compile(r"[-+\u2212\u2013]?\d")
_VARIABLE = re.compile(r"[^\W\d_ªº](?![^\W\d_])")  # one letter, so not the end of "1st"


def enclosed(tag: str, text: str) -> str:
    """Encloses the text of a `sup` or a `sub`, for `with_signs` or `without_signs` to finish."""
    return f"{_OPENING[tag]}{text}{_CLOSING}"


def with_signs(text: str) -> str:
    """Writes enclosed texts as in `10^3` and `101_2`, and leaves such as `1st` and `H2O` plain."""
    return _EDGES.sub(_sign, text)


def without_signs(text: str) -> str:
    return _EDGES.sub("", text)


def _sign(edge: re.Match[str]) -> str:
    text, start, end = edge.string, edge.start(), edge.end()
    before, is_number = text[start - 1 : start], _NUMBER.match(text, end)
    if edge[0].endswith(_CLOSING):
        return " " if before.isdigit() and text[end : end + 1].isdigit() else ""
    if edge[0].endswith(_OPENING["sub"]):
        return "_" if before.isdigit() and is_number else ""
    is_raised = (before.strip() and is_number) or (before.isdigit() and _VARIABLE.match(text, end))
    return "^" if is_raised else ""
