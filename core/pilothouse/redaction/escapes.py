"""Finds secrets behind escapes, as in a return URL or in JSON in a form field."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate
from urllib.parse import quote

from pilothouse.redaction.spans import MASK, URL_MASK, Span

_CHARACTER = r"[\w.~*!()+%/:,{}-]"
# Only a value with an encoded `=`, `"` or `@` holds parameters, JSON or userinfo.
_VALUE = re.compile(rf"=({_CHARACTER}*?%(?:25)?(?:3[Dd]|22|40){_CHARACTER}*+)")
_ESCAPE = re.compile(r"%([0-9A-Fa-f]{2})")
_ANY_ESCAPE = re.compile(r"(?:%(?:25){0,2}|\\{1,15}+u00)([0-9A-Fa-f]{2})|\\{1,15}+([nrt/])")


def behind_escapes(text: str, find: Callable[[str], Iterable[Span]]) -> Iterable[Span]:
    """Run `find` on the text without its URL and JSON escapes, and map the spans back."""
    decoded, count = _ANY_ESCAPE.subn(_unescaped, text)
    spans = list(find(decoded))
    if not (spans and count):
        return spans
    escapes = [escape.span() for escape in _ANY_ESCAPE.finditer(text)]
    saved = [0, *accumulate(end - start - 1 for start, end in escapes)]
    places = [start - before for (start, _), before in zip(escapes, saved, strict=False)]
    return [
        Span(start + saved[bisect_left(places, start)], end + saved[bisect_left(places, end)])
        for start, end, _ in spans
    ]


def _unescaped(escape: re.Match[str]) -> str:
    return chr(int(escape[1], 16)) if escape[1] else "/" if escape[2] == "/" else " "


def encoded_secrets(text: str, find: Callable[[str], Iterable[Span]]) -> Iterator[Span]:
    """Run `find` on each decoded parameter value, and map the spans back onto `text`."""
    for value in _VALUE.finditer(text):
        # One character per escape, even for UTF-8 bytes, keeps the positions easy to map.
        decoded = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), value[1].replace("+", " "))
        spans = list(find(decoded))
        if not spans:
            continue
        escapes = [match.start() - 2 * n for n, match in enumerate(_ESCAPE.finditer(value[1]))]
        for start, end, mask in spans:
            if decoded[start:end] not in (MASK, URL_MASK):
                yield Span(
                    value.start(1) + start + 2 * bisect_left(escapes, start),
                    value.start(1) + end + 2 * bisect_left(escapes, end),
                    quote(mask or MASK, safe="%"),
                )
