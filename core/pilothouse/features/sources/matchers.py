"""Builds the matchers that a workspace scan applies to each line.

Evidence quotes only what matched, never the rest of its line.
"""

import re
from collections.abc import Callable, Iterator
from urllib.parse import unquote, urlsplit

from pilothouse.base.text import shorten
from pilothouse.features.sources.candidates import Confidence, SourceCandidate
from pilothouse.features.sources.workspace import Matcher

_STRING = re.compile(r"""(["'`])(?:(?!\1)[^\\]|\\.)*+\1""")
_PLACEHOLDER = re.compile(r"\$\{[^{}]*\}")
_SITE = re.compile(r"(?:https?:)?//([^/]*)")
_ANY = "\0"
_LONGEST_EVIDENCE = 200


def declarations_of(name: str) -> Matcher:
    """Returns a matcher for the declarations of a function, class or variable with this name."""
    escaped = re.escape(name)
    pattern = re.compile(
        rf"\b(?:(?:function|class)\s+{escaped}(?![\w$])|(?:const|let|var)\s+{escaped}(?=\s*[=:]))"
    )

    def match(file: str, number: int, line: str) -> Iterator[SourceCandidate]:
        if name in line and (found := pattern.search(line)):
            evidence = (f"declares `{' '.join(found[0].split())}`",)
            yield SourceCandidate(
                "workspace-search", file, number, found.start() + 1, "low", evidence
            )

    return match


def literals_for(urls: list[str], mask: Callable[[str], str]) -> Matcher:
    """Returns a matcher for the string literals that could have made one of these URLs."""
    addresses = {
        (parts.netloc.rpartition("@")[2], parts.path): _segments(parts.path)
        for parts in map(urlsplit, urls)
    }

    def match(file: str, number: int, line: str) -> Iterator[SourceCandidate]:
        for literal in _STRING.finditer(line) if "/" in line else ():
            host, pattern = _parse_literal(literal[0][1:-1])
            for (own_host, path), segments in addresses.items() if pattern else ():
                confidence = _match_confidence(pattern, segments)
                if confidence and (not (host and own_host) or host == own_host):
                    quoted = shorten(mask(literal[0]), _LONGEST_EVIDENCE)
                    evidence = (f"{quoted} fits {shorten(path, _LONGEST_EVIDENCE)}",)
                    column = literal.start() + 1
                    yield SourceCandidate(
                        "workspace-search", file, number, column, confidence, evidence
                    )
                    break

    return match


def _segments(path: str) -> list[str]:
    return [unquote(each) for each in path.split("/") if each not in ("", ".", "..")]


def _parse_literal(literal: str) -> tuple[str | None, list[str]]:
    """Returns a literal's host, if it names one, and its path segments. A placeholder is `_ANY`."""
    text = re.split(r"[?#]", _PLACEHOLDER.sub(_ANY, literal), maxsplit=1)[0]
    if "/" not in text:
        return None, []
    host = None
    if site := _SITE.match(text):
        host, text = None if _ANY in site[1] else site[1].rpartition("@")[2], text[site.end() :]
    # A placeholder at the start stands for a base URL.
    segments = [_ANY if _ANY in each else each for each in _segments(text.lstrip(_ANY))]
    if all(each == _ANY for each in segments):
        return None, []
    return host, [*segments, ""] if text.endswith("/") else segments


def _match_confidence(pattern: list[str], segments: list[str]) -> Confidence | None:
    """Rates how well a literal's segments match a URL's. None means that they do not."""
    if not pattern[-1]:  # after a final slash, the code may append an id
        return _match_confidence(pattern[:-1], segments) or _match_confidence(
            [*pattern[:-1], _ANY], segments
        )
    if pattern == segments:
        return "medium"
    tail = segments[-len(pattern) :]
    fits = len(tail) == len(pattern) and all(
        wanted in (_ANY, found) for wanted, found in zip(pattern, tail, strict=True)
    )
    return "low" if fits else None
