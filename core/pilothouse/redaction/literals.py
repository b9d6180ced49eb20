r"""Finds where a literal ends in serialized JSON or source text, however often it was escaped.

A quote is given with its backslashes: `"` at the top, `\"` one string deep, and so on.
"""

import json
import re
from collections.abc import Iterator
from functools import cache

from pilothouse.redaction.spans import Regions

QUOTE = r"""\\{0,63}+["']"""
SPACE = r"(?:\s|\\{1,15}+[nrt]){0,200}+"
NUMBER = r"-?\d++(?:\.\d++)?(?:[eE][+-]?\d++)?"
_ESCAPE = re.compile(r"\\++(?:u([0-9A-Fa-f]{4})|([nrt]))?")
_BEFORE_ITEM = re.compile(rf"[\[,]{SPACE}({QUOTE})")
_LIST_END = re.compile(rf"{SPACE}\]")
_STRUCTURE = re.compile(r"""[\[\]{}]|(?<!\\)\\*+["']""")
_JSON_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"')


def json_strings(text: str) -> Regions:
    """Find the strings of a text that is valid JSON, with their quotes. Other text has none."""
    try:
        json.loads(text, parse_int=str)
    except (ValueError, RecursionError):
        return Regions(())
    return Regions(_JSON_STRING.finditer(text))


@cache
def _string_body(quote: str) -> re.Pattern[str]:
    # Each level of escaping doubles the backslashes, which sets the length of these two runs.
    backslash, mark = 2 * len(quote), quote[-1]
    return re.compile(
        rf"(?:[^\\{mark}]++|\\{{{backslash}}}|\\{{{backslash - 1}}}{mark}|\\++(?!{mark}))*+"
    )


def string_end(text: str, start: int, quote: str) -> int:
    """Return the position of the closing quote, or the end of a text that was cut short."""
    body = _string_body(quote).match(text, start)
    return body.end() if body else start


def unescaped(escaped: str) -> str:
    """Undo a string's escapes, closely enough to judge the string."""
    return _ESCAPE.sub(lambda e: chr(int(e[1], 16)) if e[1] else " " if e[2] else "", escaped)


def array_strings(text: str, start: int) -> list[tuple[int, int]] | None:
    """List the strings of the array that opens at `start`, or None if it holds anything else."""
    strings = []
    while opening := _BEFORE_ITEM.match(text, start):
        end = string_end(text, opening.end(), opening[1])
        strings.append((opening.end(), end))
        start = end + len(opening[1])
    return strings if _LIST_END.match(text, start) else None


def container_parts(text: str, start: int, quote: str) -> Iterator[tuple[str, int, int]]:
    """Yield the brackets and strings of the object or array that opens at `start`.

    Each part is its kind, start and end. The kind is its bracket, `key` or `string`. The last is
    `cut` if the container never closes.
    """
    depth, position = 0, start
    while token := _STRUCTURE.search(text, position):
        position = token.end()
        if token[0] == quote:
            end = string_end(text, position, quote)
            position = end + len(quote)
            yield "key" if text.startswith(":", position) else "string", token.end(), end
        elif token[0][-1] == quote[-1] and len(token[0]) < len(quote):
            yield "cut", token.start(), token.start()  # The string that holds this JSON ends first.
            return
        elif token[0] in "[]{}":
            depth += 1 if token[0] in "[{" else -1
            yield token[0], *token.span()
            if depth == 0:
                return
    yield "cut", len(text), len(text)


def container_end(text: str, start: int, quote: str) -> int:
    """Return the position after the object or array that opens at `start`."""
    return max(end for _, _, end in container_parts(text, start, quote))
