"""Bearer and Basic credentials in running text, told apart from prose that uses those words."""

import re
from base64 import b64decode
from collections.abc import Iterator

from pilothouse.redaction.masks import Span

_SCHEME = re.compile(
    r"[Bb](?<![A-Za-z][Bb])(?:(?i:earer)[ \t]++((?:[\w.~+/-]|\\{1,15}+/)++=*+)(?<!\w=(?=\\?\"\w))"
    r"|(?i:asic)[ \t]++([A-Za-z0-9+/]{4,}+)={0,2})"
)
_PROSE = re.compile(
    r"[A-Za-z]?[a-z]{0,18}(?:'[a-z]+)?|[A-Z]{1,14}s?|(?i:oauth[\d.]*|openid|v?[\d.]{1,4})"
    r"|(?i:(?:token|auth)[a-z]*[-/](?:based|only|style|auth[a-z]*|header)|(?:realm|error|scope)=.*)"
)


def looks_like_credential(word: str) -> bool:
    word = word.rstrip(".:!?")
    return len(word) >= 4 and not _PROSE.fullmatch(word)


def scheme_credentials(text: str) -> Iterator[Span]:
    for match in _SCHEME.finditer(text):
        if match[1] and looks_like_credential(match[1]):
            yield Span(match.start(1), match.start(1) + len(match[1].rstrip(".")))
        elif match[2] and _is_user_and_password(match[2]):
            yield Span(match.start(2), match.end())


def _is_user_and_password(encoded: str) -> bool:
    try:
        decoded = b64decode(encoded + "==").decode()
    except ValueError:
        return False
    return ":" in decoded and decoded.isprintable()
