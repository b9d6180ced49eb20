"""Where a literal ends in serialized JSON or source text, however often it was escaped.

A quote is given with its backslashes: `"` at the top, `\\"` one string deep, and so on.
"""

import json
import re
from functools import cache

from pilothouse.redaction.masks import Regions

QUOTE = r"""\\{0,63}+["']"""
NUMBER = r"-?\d++(?:\.\d++)?(?:[eE][+-]?\d++)?"
_STRUCTURE = re.compile(r"""[\[\]{}]|(?<!\\)\\*+["']""")
_JSON_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"')


def json_strings(text: str) -> Regions:
    """The strings of a text that is valid JSON, with their quotes. Other text has none."""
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
    """The position of the closing quote, or the end of a text that was cut short."""
    body = _string_body(quote).match(text, start)
    return body.end() if body else start


def container_end(text: str, start: int, quote: str) -> int:
    """The position after the object or array that opens at `start`."""
    depth, position = 0, start
    while token := _STRUCTURE.search(text, position):
        position = token.end()
        if token[0] == quote:
            position = string_end(text, position, quote) + len(quote)
        elif token[0][-1] == quote[-1] and len(token[0]) < len(quote):
            return token.start()  # The string that holds this JSON ends first.
        elif token[0] in "[{":
            depth += 1
        elif token[0] in "]}":
            depth -= 1
            if depth == 0:
                return position
    return len(text)
