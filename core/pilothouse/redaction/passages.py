"""Finds parts of the longer texts that a person typed.

A page cuts a note short, turns its lines into a list or puts a link in its middle, so a text is
also known by each run of its words. One index serves all the texts, however many there are.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from pilothouse.redaction.spans import Span
from pilothouse.redaction.typed import MaskScope, TypedValue, is_site_word

_RUN_WORDS = 3
_RUN_LETTERS = 16  # a shorter run of words turns up in other people's sentences
_MAX_CANDIDATES = 8
_UNSPACED = "\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff"  # each of these counts as a word
_LETTERS = rf"[^\W_{_UNSPACED}]++"
# Escapes separate words. An address or a date is one word, since many others share its parts.
_WORD = re.compile(
    r"\\{1,15}+[nrt]|%[0-9A-F]{2}|&\w{2,6};|<br ?/?>"
    rf"|((?=\w)[{_UNSPACED}]|{_LETTERS}(?:(?:://|[.@/_'’-]){_LETTERS})*+)"
)
_PRIVATE_ALONE = re.compile(r"\d{6,}|.+@.+")
_RECOVERY_PHRASE = re.compile(r"(?:[a-z]{3,8} ){11,}[a-z]{3,8}")
_STRUCTURE = re.compile(r'["<>\n\\\[\]]')

Words = tuple[str, ...]


class _PossiblePassage(NamedTuple):
    words: Words
    start: int
    whole: bool  # a short line, which counts only in full
    shown: frozenset[str]


def _words(text: str) -> Words:
    return tuple(word.casefold() for word in _WORD.findall(text) if word)


def _keys(words: Words) -> list[str]:
    """List the index keys: each three words in a row, or all the words if there are fewer."""
    starts = range(max(len(words) - _RUN_WORDS, 0) + 1)
    return [" ".join(words[start : start + _RUN_WORDS]) for start in starts]


def _short_parts(value: str, words: Words) -> list[Words]:
    """List the lines, long numbers and e-mail addresses of a text of several words."""
    if len(words) < 2:
        return []
    if _RECOVERY_PHRASE.fullmatch(" ".join(value.split())):  # which pages list word by word
        return [(word,) for word in words]
    lines = [line for line in value.strip().splitlines() if line != value.strip()]
    rare = [_words(line) for line in lines if TypedValue(line).scope is not MaskScope.FIELD]
    short = [line for line in rare if line and not _is_run(line)]
    return short + [(word,) for word in words if _PRIVATE_ALONE.fullmatch(word)]


def _is_run(words: Words) -> bool:
    return len(words) >= _RUN_WORDS and sum(map(len, words)) >= _RUN_LETTERS


@lru_cache(maxsize=4)
def _page_keys(page_text: str) -> frozenset[str]:
    words = _words(page_text)
    return frozenset([*words, *map(" ".join, pairwise(words)), *_keys(words)])


def already_shown(value: str, page_text: str) -> frozenset[str]:
    """Return the parts of a typed text that the page showed beforehand, which stay readable."""
    if len(words := _words(value)) < 2:
        return frozenset()
    keys = {key for part in (words, *_short_parts(value, words)) for key in _keys(part)}
    return _page_keys(page_text).intersection(keys)


@lru_cache(maxsize=512)
def _candidates(typed: TypedValue) -> list[tuple[str, _PossiblePassage]]:
    if typed.common or not typed.by_person:
        return []
    words = _words(typed.value)
    runs = enumerate(_keys(words) if _is_run(words) else [])
    return [
        *((key, _PossiblePassage(words, start, False, typed.shown)) for start, key in runs),
        *(
            (_keys(p)[0], _PossiblePassage(p, 0, True, typed.shown))
            for p in _short_parts(typed.value, words)
        ),
    ]


class Passages:
    """Indexes the runs of words in typed texts, and finds them in other text."""

    def __init__(self, values: Sequence[TypedValue]) -> None:
        self._index: dict[str, list[_PossiblePassage]] = {}
        for typed in reversed(values):  # the newest first
            for key, candidate in _candidates(typed):
                if len(found := self._index.setdefault(key, [])) < _MAX_CANDIDATES:
                    found.append(candidate)
        self._first_words = {key.partition(" ")[0] for key in self._index}

    def spans(self, text: str, *, is_key: bool = False) -> Iterator[Span]:
        if not self._index:
            return
        matches = [match for match in _WORD.finditer(text) if match[1]]
        words, at = tuple(match[1].casefold() for match in matches), 0
        while at < len(words):
            length = self._run_at(words, at) if words[at] in self._first_words else 0
            is_word = length == 1 and words[at].isalpha()
            if length and not (is_word and is_site_word(text, matches[at].start(), is_key=is_key)):
                yield from _around_structure(text, matches[at : at + length])
            at += length or 1

    def _run_at(self, words: Words, at: int) -> int:
        """Count the words from `at` on that are a private passage."""
        keys = set(accumulate(words[at : at + _RUN_WORDS], "{} {}".format))
        found = (each for key in keys for each in self._index.get(key, ()))
        return max((_length(each, words, at) for each in found), default=0)


@lru_cache(maxsize=16)
def passages_of(values: tuple[TypedValue, ...]) -> Passages:
    """Return the index for these values, which is cached."""
    return Passages(values)


def _length(candidate: _PossiblePassage, words: Words, at: int) -> int:
    own, start, length = candidate.words, candidate.start, 0
    most = min(len(own) - start, len(words) - at)
    while length < most and own[start + length] == words[at + length]:
        length += 1
    run = words[at : at + length]
    if not (run == own if candidate.whole else _is_run(run)) or candidate.shown >= {*_keys(run)}:
        return 0
    is_cut = length < most and own[start + length].startswith(words[at + length])
    return length + is_cut


def _around_structure(text: str, run: list[re.Match[str]]) -> Iterator[Span]:
    """Yield a run's spans without the quotes, tags and line breaks that it crosses.

    Those must stay for the text to keep its form.
    """
    start = run[0].start()
    for word, following in pairwise(run):
        if _STRUCTURE.search(text, word.end(), following.start()):
            yield Span(start, word.end())
            start = following.start()
    yield Span(start, run[-1].end())
