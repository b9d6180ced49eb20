"""Secrets inside a percent-encoded value, such as a return URL or JSON in a form field."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from urllib.parse import quote

from pilothouse.redaction.masks import MASK, URL_MASK, Span

_CHARACTER = r"[\w.~*!()+%/:,{}-]"
# Only a value with an encoded `=`, `"` or `@` holds parameters, JSON or userinfo.
_VALUE = re.compile(rf"=({_CHARACTER}*?%(?:25)?(?:3[Dd]|22|40){_CHARACTER}*+)")
_ESCAPE = re.compile(r"%([0-9A-Fa-f]{2})")


def encoded_secrets(text: str, find: Callable[[str], Iterable[Span]]) -> Iterator[Span]:
    """Runs `find` on each decoded value and maps what it reports back onto `text`."""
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
