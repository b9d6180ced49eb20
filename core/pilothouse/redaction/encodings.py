"""Builds patterns for a known value in any mix of raw, URL, JSON and HTML encodings."""

import re
from base64 import b64encode
from collections.abc import Collection
from functools import lru_cache
from html.entities import codepoint2name
from itertools import pairwise
from urllib.parse import quote

# Matches wherever a letter or a digit may have been encoded, which no usual encoder does.
ESCAPED_LETTER = re.compile(r"%(?:25){0,2}(?:3\d|[4-7][0-9A-Fa-f])|\\u00[3-7]|&(?:amp;)?#")

_FULLY_ENCODED = 64
_BASE64_BYTES = 24
_PIECE = re.compile(r"[\W_]{0,16}[^\W_]{0,16}(?<! )")
_OTHER_SPACE = r"[^\S ]|\\{1,15}+[nrt]|%0[9ADad]|%5[Cc][nrt]|&nbsp;|<br ?/?>"
_SHORT_ESCAPES = {'"': '"', "'": "'", "/": "/", "\n": "n", "\r": "r", "\t": "t"}
_ENTITIES = {**codepoint2name, ord("'"): "apos"}
# A run of backslashes is taken whole and shared by the escapes in it, so nothing backtracks.
_MORE_BACKSLASHES = r"\\{0,14}+"
_GROUP_SEPARATOR = rf"(?:[ +-]|%20|{_OTHER_SPACE}){{0,3}}"

# These follow the first character of a match, which lets `re` skip ahead to that character.
_TOKEN_START = r"(?:(?<!\w.)(?<!\d[.-]\d)|(?<=%[0-9A-Fa-f]{2}.)|(?<=\\[nrt].)|(?<=\\u00\w\w.))"
_TOKEN_END = r"(?!\w|(?<=\d)[.-]\d)"


@lru_cache(maxsize=1024)
def _encodings(character: str) -> list[tuple[str, str]]:
    """List a character's encodings, longest first, as a first character and a pattern."""
    code = ord(character)
    utf8 = character.encode("utf-8", "surrogatepass").hex(" ").split()
    utf16 = character.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
    percent = "%".join(f"(?:25){{0,2}}{byte}" for byte in utf8)
    unicode = r"\\{1,15}+".join(f"u{unit}" for unit in utf16)
    named = f"|{_ENTITIES[code]}" if code in _ENTITIES else ""
    encodings = [
        ("%", f"(?i:{percent})"),
        ("\\", f"{_MORE_BACKSLASHES}(?i:{unicode})"),
        ("&", f"(?:amp;)?(?:#0{{0,4}}{code}|(?i:#x0{{0,4}}{code:x}){named});"),
    ]
    if character in _SHORT_ESCAPES:
        encodings.append(("\\", _MORE_BACKSLASHES + _SHORT_ESCAPES[character]))
    if character == " ":
        encodings += [("+", ""), ("%", "2[Bb]")]
    # JSON inside a form field or a query has its backslashes percent-encoded.
    if character == '"':
        encodings.append(("%", "5[Cc]%22"))
    if not character.isascii():
        encodings.append(("%", f"(?i:5cu{'%5cu'.join(utf16)})"))
    if character == "\\":
        return [("%", "(?i:5c(?:%5c)?+)"), *encodings[1:], ("\\", _MORE_BACKSLASHES)]
    return [*encodings, (character, "")]


def _character_pattern(character: str, previous: str, guard: str, following: str = "") -> str:
    encodings = _encodings(character)
    options = [re.escape(first) + guard + rest for first, rest in encodings]
    if previous == "\\":
        options += [rf"(?<=\\){rest}" for first, rest in encodings if first == "\\"]
        if character == " ":
            options.append(r"(?:(?<=\\)|(?<=%5[Cc]))[nrt]")
        if character == "\\":
            return f"(?>{'|'.join(options)}|(?<=%5[Cc]))"
    if character == " ":  # it stands for any spacing, since pages fold and wrap text
        lazy = "?" if following == "+" else ""  # or it would take the value's own plus signs
        return f"(?:{'|'.join(options)}|{_OTHER_SPACE}){{1,8}}{lazy}"
    return f"(?:{'|'.join(options)})"


def _character_patterns(value: str, grouped: bool, guard: str = "") -> list[str]:
    separator = _GROUP_SEPARATOR if grouped else ""
    patterns = [_character_pattern(value[0], "", guard)]
    for previous, character in pairwise(value):
        # No usual encoder changes letters and digits, and a pasted key would be slow to compile.
        plain = len(patterns) > _FULLY_ENCODED and character.isascii() and character.isalnum()
        following = value[len(patterns) + 1 : len(patterns) + 2]
        pattern = character if plain else _character_pattern(character, previous, "", following)
        patterns.append(separator + pattern)
    return patterns


def _pieces(value: str, characters: list[str], cuts: Collection[int] = ()) -> dict[int, str]:
    """Join the characters' patterns word by word, keyed by the length of the prefix so far.

    A piece is never matched again once the next has begun. Some texts can be read as a value in two
    ways, and trying both for each of its words would take exponential time.
    """
    ends = sorted({0, 1, *cuts, *(piece.end() for piece in _PIECE.finditer(value))})
    joined = {end: "".join(characters[start:end]) for start, end in pairwise(ends)}
    # The first character stays outside, which lets `re` skip ahead to it.
    return {end: f"(?>{piece})" if end > 1 else piece for end, piece in joined.items()}


def substring_patterns(value: str, start: int, *, grouped: bool = False) -> list[str]:
    """Build a pattern for at least `start` characters, then one for each piece of the rest.

    `grouped` allows a space or a hyphen between any two characters, as in a card number.
    """
    pieces = _pieces(value, _character_patterns(value, grouped))
    last = min(end for end in pieces if end >= min(start, len(value)))
    head = "".join(piece for end, piece in pieces.items() if end <= last)
    return [head, *(piece for end, piece in pieces.items() if end > last)]


def token_pattern(value: str, lengths: Collection[int], *, grouped: bool = False) -> str:
    """Build a pattern for the longest prefix, of one of these lengths, that is a whole token."""
    value, pattern = value[: max(lengths)], ""
    pieces = _pieces(value, _character_patterns(value, grouped, _TOKEN_START), lengths)
    for end, piece in reversed(pieces.items()):
        if end in lengths:
            pattern = f"(?:{pattern}|{_TOKEN_END})" if pattern else _TOKEN_END
        pattern = piece + pattern
    return pattern


def base64_forms(value: str) -> frozenset[str]:
    """Return the start of `value` in base64, at each of the three offsets that it can have."""
    content, encodings = value.encode(errors="replace")[:_BASE64_BYTES], set()
    for offset in range(3):
        encoded = b64encode(bytes(offset) + content).decode()
        # The characters at either end also depend on the neighbouring bytes.
        own = encoded[(0, 2, 3)[offset] : (offset + len(content)) * 4 // 3]
        encodings |= {own, quote(own, safe=""), own.replace("+", "-").replace("/", "_")}
    return frozenset(encodings)
