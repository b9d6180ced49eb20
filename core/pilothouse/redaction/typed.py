"""One value from a private field, and where it shows in a text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from urllib.parse import quote_plus

from pilothouse.redaction.assignments import LINK, fold
from pilothouse.redaction.literals import NUMBER, QUOTE
from pilothouse.redaction.masks import MASK, Span
from pilothouse.redaction.spellings import substring_pattern, token_pattern

SHORTEST_TOKEN = 3
_SHORTEST_CARD = 12
_MOST_PHRASES = 200
_GROUPED_DIGITS = re.compile(r"[0-9][0-9 -]*")
# A quote or a tag ends a phrase, since what lies beyond is another string or element.
_WORD_ON_LINE = re.compile(r"""[^\w"<>\n]*+(\w+)""")
_WORD_ON_ANY_LINE = re.compile(r"""[^\w"<>]*+(\w+)""")
_ESCAPED_BREAK = re.compile(r"\\+[nr]")
_BEFORE_JSON_NUMBER = re.compile(
    # The start of the text, or a quote that closes a string, and then nothing but structure.
    r'(?:^\[|(?<![\[,\\])(?<!, )(?<!":)(?<!": )(\\*")\s*[:,\]}])'
    rf"(?:[\s,\[\]{{}}]|{NUMBER}|true|false|null)*+\Z"
)
_AFTER_JSON_NUMBER = re.compile(r"\s{0,40}[,\]}]")

Phrase = tuple[str, str, str]


def significant(value: str) -> str:
    """The value without the separators that a page or a person puts between groups of digits."""
    return re.sub("[ -]", "", value) if _GROUPED_DIGITS.fullmatch(value) else value


@dataclass(frozen=True)
class TypedValue:
    value: str
    field_names: frozenset[str]
    by_person: bool
    # The lengths of the prefixes that the field held on the way to this value.
    drafts: frozenset[int]
    # The value and its drafts with their neighbouring words, as the page showed them beforehand.
    phrases: frozenset[Phrase]

    @cached_property
    def characters(self) -> str:
        return significant(self.value)

    @cached_property
    def masked_everywhere(self) -> bool:
        """Long enough that it will not turn up in unrelated text by chance."""
        return self.by_person and len(self.value) >= (8 if self.value.isdigit() else 6)

    def spans(self, text: str, *, from_page: bool, drafts: bool) -> Iterator[Span]:
        if self.masked_everywhere:
            for match in self._anywhere.finditer(text):
                yield _span(match)
        if self.field_names:
            for name in self._field_name.finditer(fold(text)):
                if value := self._after_name.match(text, name.end()):
                    yield _span(value)
        if not from_page and self._token:
            for match in self._token.finditer(text):
                is_wanted = drafts or self._anywhere.fullmatch(match[0])
                if is_wanted and not (
                    self.phrases and _phrase(text, *match.span()) in self.phrases
                ):
                    yield _span(match)

    def is_held_by(self, key: str, text: str) -> bool:
        return key.lower() in self.field_names and bool(self._after_name.fullmatch(text))

    def is_number(self, digits: str, *, from_page: bool) -> bool:
        if self.masked_everywhere and self.characters in digits:
            return True
        if from_page or len(digits) < SHORTEST_TOKEN:
            return False
        # A code loses its leading zeros when a page turns it into a number.
        return digits == self.characters.lstrip("0") or (
            len(digits) in self._lengths and self.characters.startswith(digits)
        )

    @cached_property
    def _lengths(self) -> frozenset[int]:
        return self.drafts | {len(self.characters)}

    @cached_property
    def _grouped(self) -> bool:
        is_card = self.characters.isdigit() and len(self.characters) >= _SHORTEST_CARD
        return is_card or self.characters != self.value

    @cached_property
    def _anywhere(self) -> re.Pattern[str]:
        return re.compile(substring_pattern(self.characters, grouped=self._grouped))

    @cached_property
    def _token(self) -> re.Pattern[str] | None:
        lengths = {length for length in self._lengths if length >= SHORTEST_TOKEN}
        if not lengths:
            return None
        return re.compile(token_pattern(self.characters, lengths, grouped=self._grouped))

    @cached_property
    def _after_name(self) -> re.Pattern[str]:
        return re.compile(token_pattern(self.characters, self._lengths, grouped=self._grouped))

    @cached_property
    def _field_name(self) -> re.Pattern[bytes]:
        spelled = {
            re.escape(fold(spelling).decode())
            for name in self.field_names
            for spelling in (name, quote_plus(name, errors="replace"))
        }
        names = "|".join(
            rf"{name}(?:(?<!\w{name})|(?<=%\w\w{name})|(?<=\\n{name}))" for name in sorted(spelled)
        )
        encoded_link = r"(?:%5d)?(?:%22)?(?:%3[ad]|=)(?:%22)?"
        return re.compile(rf"(?:{names})(?:\]?(?:{LINK})\[?(?:{QUOTE})?|{encoded_link})".encode())


def phrases_with(value: str, page_text: str) -> set[Phrase]:
    """Also with one neighbour only, because output may quote just a part of the page."""
    phrases = set()
    if len(value) >= SHORTEST_TOKEN and value in page_text:
        occurrences = re.finditer(rf"(?<!\w){re.escape(value)}(?!\w)", page_text)
        for match in islice(occurrences, _MOST_PHRASES):
            before, _, after = _phrase(page_text, *match.span())
            phrases |= {(before, value, after), (before, value, ""), ("", value, after)}
    return phrases - {("", value, "")}


def _phrase(text: str, start: int, end: int) -> Phrase:
    before = _ESCAPED_BREAK.sub("\n", text[max(0, start - 80) : start])[::-1]
    after = _ESCAPED_BREAK.sub("\n", text[end : end + 80])
    for word in (_WORD_ON_LINE, _WORD_ON_ANY_LINE):
        left, right = word.match(before), word.match(after)
        if left or right:
            return left[1][::-1] if left else "", text[start:end], right[1] if right else ""
    return "", text[start:end], ""


def _span(match: re.Match[str]) -> Span:
    """In place of a JSON number the mask is quoted, so that the JSON stays valid."""
    text, (start, end) = match.string, match.span()
    if match[0].isdigit() and _AFTER_JSON_NUMBER.match(text, end):
        opening = _BEFORE_JSON_NUMBER.search(text[max(0, start - 200) : start])
        if opening:
            quote = opening[1] or '"'
            return Span(start, end, quote + MASK + quote)
    return Span(start, end)
