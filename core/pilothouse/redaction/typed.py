"""Finds where a text shows a known private value: one typed into a field, or a protected one."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property, lru_cache
from itertools import islice
from unicodedata import east_asian_width
from urllib.parse import quote_plus

from pilothouse.redaction.assignments import SEPARATOR, fold
from pilothouse.redaction.encodings import (
    ESCAPED_LETTER,
    base64_forms,
    substring_patterns,
    token_pattern,
)
from pilothouse.redaction.literals import NUMBER, QUOTE
from pilothouse.redaction.spans import MASK, Span

SHORTEST_TOKEN = 3
_SHORTEST_RARE = 6  # anything shorter turns up in unrelated text all the time
_SHORTEST_LONG_NUMBER = 8
_SHORTEST_ACCOUNT = 9  # digits, as in a card, an IBAN or a social security number
_SHORTEST_PROTECTED_SUBSTRING = 6  # a shorter value would turn up inside unrelated words
_SHORTEST_PROTECTED_PREFIX = 8
_LONGEST_WORD = 14
_MAX_PHRASES = 200
_MAX_CODES = 8
_LONGEST_DRAFTED = 256
_DISTINCT_PREFIX = 24  # characters, which no other text has by chance
# What a page's scripts call a code when they send it, whatever its field is called.
_CODE_NAMES = frozenset({"pin", "otp", "totp", "tan", "code", "cvc", "cvv", "pw", "pwd", "pass"})
_GROUPED_DIGITS = re.compile(r"[0-9][0-9 -]*")
_ACCOUNT = re.compile(r"[0-9A-Za-z -]{1,50}")
_ADDRESS = re.compile(r"\s*(?:/|\S*://)")
_FIGURE = re.compile(r"\d+(?:[.,]\d+)?")
_CODE = re.compile(r"[\w-]{7,}", re.ASCII)
_PLAIN_RUN = re.compile(r"[0-9A-Za-z]+")
_BASE64_RUN = re.compile(r"[\w+/%=-]*+", re.ASCII)
_PATH_OR_KEY = re.compile(r'(?<=/)|(?<=%2[Ff])|\w++\\*+"\s?:')
# A quote or a tag ends a phrase, since what lies beyond is another string or element.
_WORD_ON_LINE = re.compile(r"""[^\w"<>\n]*+(\w+)""")
_WORD_ON_ANY_LINE = re.compile(r"""[^\w"<>]*+(\w+)""")
_EMPHASIS = r"[*`]{0,3}+"  # in the Markdown of `read`
_ESCAPED_BREAK = re.compile(r"\\+[nr]")
_BEFORE_JSON_NUMBER = re.compile(
    # The start of the text, or a quote that closes a string, and then nothing but structure.
    r'(?:^\[|(?<![\[,\\])(?<!, )(?<!":)(?<!": )(\\*")\s*[:,\]}])'
    rf"(?:[\s,\[\]{{}}]|{NUMBER}|true|false|null)*+\Z"
)
_AFTER_JSON_NUMBER = re.compile(r"\s{0,40}[,\]}]")

Phrase = tuple[str, str, str]
_compiled = lru_cache(4096)(re.compile)  # `re` keeps fewer than a long text has words


class MaskScope(Enum):
    """Says where a value is masked. The likelier it is to occur by chance, the fewer places."""

    FIELD = auto()  # in its field, and after that field's name
    TOKEN = auto()  # also wherever it stands as a whole word or number
    ANYWHERE = auto()  # also inside other text


def significant(value: str) -> str:
    """Return the value without the spacing that a page or a person may change."""
    value = " ".join(value.split())
    grouped = _GROUPED_DIGITS.fullmatch(value) or _is_account(value)
    return re.sub("[ -]", "", value) if grouped else value


def letters_and_digits(text: str) -> str:
    return "".join(filter(str.isalnum, text)).casefold()


def codes_in(text: str) -> list[str]:
    """List the first few words that mix letters and digits, as a key or a code does."""
    words = _CODE.findall(text)
    return [w for w in words if re.search(r"\d", w) and re.search("[A-Za-z]", w)][:_MAX_CODES]


def _is_account(value: str) -> bool:
    if not _ACCOUNT.fullmatch(value):
        return False
    digits, letters = sum(map(str.isdigit, value)), sum(map(str.isalpha, value))
    return digits >= max(_SHORTEST_ACCOUNT, 2 * letters)


def _width(text: str) -> int:
    """Measure a text, counting a Chinese, Japanese or Korean character as two letters."""
    return sum(1 + (east_asian_width(character) == "W") for character in text[:100])


def is_plain_word(value: str) -> bool:
    """Whether a value is one short word, in lower case, upper case or capitalized."""
    in_one_case = value in (value.lower(), value.upper(), value.capitalize())
    return value.isalpha() and in_one_case and _width(value) <= _LONGEST_WORD


def is_site_word(text: str, start: int, *, is_key: bool) -> bool:
    """Whether the word at `start` is in a path or a key, and so is the site's own.

    Masking a word that the site is known to use would give the typed value away.
    """
    return is_key or bool(_PATH_OR_KEY.match(text, start))


@dataclass(frozen=True)
class TypedValue:
    """Holds one value that was typed into a field, and finds it in text.

    The vault stores these, so the names of the fields are a stored format.
    """

    value: str
    field_names: frozenset[str] = frozenset()  # in lower case: its name, id, label and position
    by_person: bool = True
    # The lengths of the prefixes that the field held on the way to this value.
    drafts: frozenset[int] = frozenset()
    # The value with its neighbouring words, as the page showed them beforehand.
    phrases: frozenset[Phrase] = frozenset()
    shown: frozenset[str] = frozenset()  # those of its passages that the page had beforehand
    common: bool = False  # a word, or a few, that the site itself uses
    site: str = ""  # where it was typed

    @cached_property
    def characters(self) -> str:
        return significant(self.value)

    @cached_property
    def alphanumerics(self) -> str:
        return letters_and_digits(self.value)

    @cached_property
    def scope(self) -> MaskScope:
        characters = self.characters
        if self.common or _width(characters) < _SHORTEST_RARE:
            return MaskScope.FIELD
        is_figure = _FIGURE.fullmatch(characters) and len(characters) < _SHORTEST_LONG_NUMBER
        # Scripts without spaces have no word boundaries to go by.
        is_word = self._is_word and _width(characters) == len(characters)
        return MaskScope.TOKEN if is_figure or is_word or not self.by_person else MaskScope.ANYWHERE

    def spans(self, text: str, *, from_page: bool, drafts: bool) -> Iterator[Span]:
        """Yield where `text` shows the value. `drafts` is false for the name of a key."""
        if len(text) >= _SHORTEST_RARE and (self.by_person or not from_page):
            yield from self._in_base64(text)
            yield from (Span(*word.span()) for code in self._codes for word in code.finditer(text))
        if len(text) < self._shortest:
            return
        if not (
            any(each in text for each in self._required_substrings) or ESCAPED_LETTER.search(text)
        ):
            return
        if self.scope is MaskScope.ANYWHERE:
            yield from self._as_substring(text)
            if (
                len(self.characters) > _LONGEST_DRAFTED
            ):  # its drafts are found as starts or passages
                return
        elif self.scope is MaskScope.TOKEN and (self.by_person or not from_page):
            yield from self._as_token(text, is_key=not drafts)
        for name in self._field_name.finditer(fold(text)) if self._names else ():
            if value := self._value_or_draft.match(text, name.end()):
                yield _span(text, *value.span())
        if drafts and not from_page and len(self._lengths) > 1:
            yield from self._drafts_as_strings(text)

    def is_held_by(self, key: str, text: str) -> bool:
        """Whether `text`, under this key of an object, is the value."""
        return key.lower() in self._names and bool(self._value_or_draft.fullmatch(text))

    def is_in_field(self, content: str, names: Iterable[str] | None) -> bool:
        """Whether a field with this content holds the value. With `names` None, whether it may."""
        if content.casefold() != self.characters.casefold():
            return False
        if names is None or (self.by_person and self.scope is not MaskScope.FIELD):
            return True
        return not self.field_names.isdisjoint(name.lower() for name in names)

    def is_number(self, digits: str, *, from_page: bool) -> bool:
        """Whether a number in data, written as `digits`, shows the value."""
        if self.scope is MaskScope.ANYWHERE and self.characters in digits:
            return True
        if from_page or self.scope is MaskScope.FIELD or len(digits) < SHORTEST_TOKEN:
            return False
        # A code loses its leading zeros when a page turns it into a number.
        return digits == self.characters.lstrip("0")

    def _as_substring(self, text: str) -> Iterator[Span]:
        """Yield where the value occurs inside other text, in any encoding.

        A page may cut a long key short, so a key's start is enough, with as much of the rest as
        follows.
        """
        (head, *rest), end = self._substrings, 0
        while found := _compiled(head, self._flags).search(text, end):
            end = found.end()
            for piece in rest:
                if not (more := _compiled(piece, self._flags).match(text, end)):
                    break
                end = more.end()
            if not rest or more or self._is_known_by_its_start:
                yield _span(text, found.start(), end)

    def _as_token(self, text: str, *, is_key: bool) -> Iterator[Span]:
        for match in self._token.finditer(text):
            if self._is_word and is_site_word(text, match.start(), is_key=is_key):
                continue
            if not (self.phrases and _phrase(text, *match.span()) in self.phrases):
                yield _span(text, *match.span())

    def _drafts_as_strings(self, text: str) -> Iterator[Span]:
        """Yield the drafts that are a whole string, since much else may start as they do."""
        for match in self._value_or_draft.finditer(text):
            start, end = match.span()
            is_whole = text[max(start - 1, 0) : start] in "\"'" and text[end : end + 1] in "\"'\\"
            if is_whole and not _PATH_OR_KEY.match(text, start):
                yield _span(text, *match.span())

    def _in_base64(self, text: str) -> Iterator[Span]:
        for form in self._base64:
            at = text.find(form)
            while at >= 0:
                rest = _BASE64_RUN.match(text, at)
                end = rest.end() if rest else at + len(form)
                yield Span(at, end)
                at = text.find(form, end)

    @cached_property
    def _is_word(self) -> bool:
        return is_plain_word(self.characters)

    @cached_property
    def _names(self) -> frozenset[str]:
        is_code = _width(self.characters) >= SHORTEST_TOKEN
        return self.field_names | _CODE_NAMES if is_code else self.field_names

    @cached_property
    def _is_address(self) -> bool:
        """Whether it is a URL or a path, whose start is another page's address and no secret."""
        return bool(_ADDRESS.match(self.value))

    @cached_property
    def _is_known_by_its_start(self) -> bool:
        """Whether its start alone is masked, as for a key. Prose is found by its passages."""
        return " " not in self.characters and self.characters.isascii() and not self._is_address

    @cached_property
    def _flags(self) -> int:
        """The patterns' flags. Case is ignored where a page's style may show it in capitals."""
        return re.IGNORECASE if self.by_person or self._grouped else 0

    @cached_property
    def _lengths(self) -> frozenset[int]:
        drafts = () if self.scope is MaskScope.FIELD or self._is_address else self.drafts
        return frozenset({len(self.characters), *(n for n in drafts if n >= _SHORTEST_RARE)})

    @cached_property
    def _shortest(self) -> int:
        """The length of the shortest start of the value that is ever masked."""
        return min(*self._lengths, _DISTINCT_PREFIX)

    @cached_property
    def _required_substrings(self) -> set[str]:
        """Strings of which every encoding of the value contains one.

        Most texts have none of them, and then no pattern need be compiled.
        """
        start = self.characters[: self._shortest]
        run = "" if self._grouped else max(_PLAIN_RUN.findall(start), key=len, default="")
        return {run, run.upper(), run.lower(), run[:1].upper() + run[1:]}

    @cached_property
    def _grouped(self) -> bool:
        return _is_account(self.characters) or self.characters != " ".join(self.value.split())

    @cached_property
    def _base64(self) -> frozenset[str]:
        rare = self.scope is not MaskScope.FIELD and len(self.value) >= _SHORTEST_RARE
        return base64_forms(self.value) if rare else frozenset()

    @cached_property
    def _codes(self) -> list[re.Pattern[str]]:
        """The keys and codes among the words of a longer text, which a page may show alone."""
        words = codes_in(self.value) if self.by_person and " " in self.characters else []
        return [re.compile(re.escape(word)) for word in words]

    @cached_property
    def _substrings(self) -> list[str]:
        return substring_patterns(self.characters, _DISTINCT_PREFIX, grouped=self._grouped)

    @cached_property
    def _token(self) -> re.Pattern[str]:
        whole = {len(self.characters)}
        return re.compile(token_pattern(self.characters, whole, grouped=self._grouped), self._flags)

    @cached_property
    def _value_or_draft(self) -> re.Pattern[str]:
        return re.compile(token_pattern(self.characters, self._lengths, grouped=self._grouped))

    @cached_property
    def _field_name(self) -> re.Pattern[bytes]:
        encoded_names = {
            re.escape(fold(form).decode())
            for name in self._names
            for form in (name, quote_plus(name, errors="replace"))
        }
        names = "|".join(
            rf"{name}(?:(?<!\w{name})|(?<=%\w\w{name})|(?<=\\n{name}))"
            for name in sorted(encoded_names)
        )
        encoded_separator = r"(?:%5d)?(?:%22)?(?:%3[ad]|=)(?:%22)?"
        separator = (
            rf"\]?{_EMPHASIS}(?:{SEPARATOR})\[?(?:{QUOTE})?{_EMPHASIS}(?:(?<=\*) {_EMPHASIS})?"
        )
        return re.compile(rf"(?:{names})(?:{separator}|{encoded_separator})".encode())


class ProtectedValue(TypedValue):
    """Holds a secret that was given to the hub, and not learnt from a field.

    It is masked in all text, including a page's.
    """

    @classmethod
    def of(cls, value: str) -> "ProtectedValue":
        return cls(value.strip())  # a page may trim it

    @cached_property
    def scope(self) -> MaskScope:
        long = len(self.characters) >= _SHORTEST_PROTECTED_SUBSTRING
        return MaskScope.ANYWHERE if long else MaskScope.TOKEN

    def spans(self, text: str, *, from_page: bool, drafts: bool) -> Iterator[Span]:
        yield from super().spans(text, from_page=False, drafts=drafts)
        yield from self._as_plain_prefix(text)

    def is_number(self, digits: str, *, from_page: bool) -> bool:
        return super().is_number(digits, from_page=False)

    @cached_property
    def _is_word(self) -> bool:
        return False  # so it is masked even in a path or a key

    @cached_property
    def _required_substrings(self) -> set[str]:
        return {""}  # it is found in any letter case

    def _as_plain_prefix(self, text: str) -> Iterator[Span]:
        """Yield the value's first half or more, as an ellipsis or a backspace leaves it.

        `_as_substring` finds a cut value in any encoding, but only a key, and only from
        `_DISTINCT_PREFIX` characters on. This finds shorter starts of any value, unencoded.
        """
        value, least = self.value, max(_SHORTEST_PROTECTED_PREFIX, len(self.value) // 2)
        at = text.find(value[:least]) if len(value) > least else -1
        while at >= 0:
            end = at + least
            while end < min(len(text), at + len(value)) and text[end] == value[end - at]:
                end += 1
            yield Span(at, end)
            at = text.find(value[:least], end)


def phrases_with(value: str, page_text: str) -> set[Phrase]:
    """Find the value with its neighbouring words in a page's text.

    Each is also listed with one neighbour only, because output may quote just a part of the page.
    """
    phrases = set()
    if len(value) >= SHORTEST_TOKEN and value in page_text:
        occurrences = re.finditer(rf"(?<!\w){re.escape(value)}(?!\w)", page_text)
        for match in islice(occurrences, _MAX_PHRASES):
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


def _span(text: str, start: int, end: int) -> Span:
    """Build a span. In place of a JSON number its mask is quoted, so that the JSON stays valid."""
    if text[start:end].isdigit() and _AFTER_JSON_NUMBER.match(text, end):
        opening = _BEFORE_JSON_NUMBER.search(text[max(0, start - 200) : start])
        if opening:
            quote = opening[1] or '"'
            return Span(start, end, quote + MASK + quote)
    return Span(start, end)
