"""Finds Bearer and Basic credentials in text, and tells them from prose that uses those words."""

import re
from base64 import b64decode
from collections.abc import Iterator

from pilothouse.redaction.spans import Span

_SCHEME = re.compile(
    r"[Bb](?<![A-Za-z][Bb])(?:(?i:earer)[ \t]++((?:[\w.~+/-]|\\{1,15}+/)++=*+)(?<!\w=(?=\\?\"\w))"
    r"|(?i:asic)[ \t]++([A-Za-z0-9+/]{4,}+)={0,2})"
)
_PROSE = re.compile(
    r"[A-Za-z]?[a-z]{0,18}(?:'[a-z]+)?|[A-Z]{1,14}s?|(?i:oauth[\d.]*|openid|v?[\d.]{1,4})"
    r"|(?i:(?:token|auth)[a-z]*[-/](?:based|only|style|auth[a-z]*|header)|(?:realm|error|scope)=.*)"
)
_LATIN_1_PAIR = re.compile(rb"[\w.@+-]{2,}+:[ -~\xa0-\xff]{4,}")  # as a page's `btoa` writes it
_TOPIC = re.compile(r"(?i:tokens?|auth[a-z]*|credentials?|scheme|header)|.*[.=]")


def looks_like_credential(word: str) -> bool:
    """Whether a word is long enough for a credential, and is not an ordinary word."""
    word = word.rstrip(".:!?")
    return len(word) >= 4 and not _PROSE.fullmatch(word)


def scheme_credentials(text: str) -> Iterator[Span]:
    """Yield the credentials that follow `Bearer` or `Basic`."""
    for match in _SCHEME.finditer(text):
        if match[1] and (looks_like_credential(match[1]) or _is_header_value(match)):
            yield Span(match.start(1), match.start(1) + len(match[1].rstrip(".")))
        elif match[2] and _is_user_and_password(match[2]):
            yield Span(match.start(2), match.end())


def _is_header_value(match: re.Match[str]) -> bool:
    """Whether the match is a whole string, in which any word but a topic is a credential."""
    text, (start, end) = match.string, match.span()
    return (
        match[0].startswith("Bearer")
        and text[start - 1 : start] in ("", '"', "'")
        and text[end : end + 1] in ("", '"', "'", "\\")
        and not _TOPIC.fullmatch(match[1])
    )


def _is_user_and_password(encoded: str) -> bool:
    try:
        pair = b64decode(encoded + "==")
    except ValueError:
        return False
    try:
        return b":" in pair and pair.decode().isprintable()
    except UnicodeDecodeError:
        return bool(_LATIN_1_PAIR.fullmatch(pair))
