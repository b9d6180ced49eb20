"""Tracks one session's secrets: what was typed in it or on its sites, and protected values."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import takewhile
from operator import eq
from typing import Any

from pilothouse.redaction.passages import already_shown
from pilothouse.redaction.private_file import SHORTEST_FILE, PrivateFile
from pilothouse.redaction.spans import MASK
from pilothouse.redaction.typed import (
    SHORTEST_TOKEN,
    ProtectedValue,
    TypedValue,
    is_plain_word,
    letters_and_digits,
    phrases_with,
    significant,
)

MAX_VALUES = 256
LONGEST_VALUE = 4096
_MAX_DRAFTS = 64
_MAX_FIELDS = 32
_MAX_CORRECTED = 32
_MAX_NAMES = 16
_MAX_COMMON_WORDS = 3
_LONGEST_NAME = 200
_LONGEST_SHORT = 16
_LONGEST_PAGE = 500_000


@dataclass(frozen=True)
class _Source:
    """Identifies the field, and the part of it, that a series of values is typed into."""

    field: str
    part: str
    names: frozenset[str]
    by_person: bool


@dataclass(frozen=True)
class _Typing:
    """Holds what a field contains now. The next keystroke may turn that into a draft."""

    typed: TypedValue
    page_text: str
    erasing: bool = False


def distinct(values: Iterable[TypedValue]) -> tuple[TypedValue, ...]:
    """Drop repeated values, keeping each at the place where it last occurs."""
    found: dict[object, TypedValue] = {}
    for each in values:
        key = (type(each), each.value, each.field_names, each.by_person, each.common, each.site)
        found.pop(key, None)
        found[key] = each
    return tuple(found.values())


def is_same_entry(one: TypedValue, other: TypedValue) -> bool:
    """Whether both are one text, typed into one field."""
    return one.value == other.value and not one.field_names.isdisjoint(other.field_names)


class PrivateValues:
    """Collects a session's private values, and answers whether a value is one of them.

    Any thread may read it while the hub's loop changes it. A draft is kept as a length on the value
    that it grew into, so it takes no room.
    """

    def __init__(self) -> None:
        self.site = ""  # on which values are being typed
        self.on_change: Callable[[], None] = lambda: None  # called when `lasting` may differ
        self._typing: dict[_Source, _Typing] = {}
        self._finished: dict[tuple[str, _Source], TypedValue] = {}
        self._corrected: dict[tuple[str, _Source], TypedValue] = {}
        self._protected: dict[str, ProtectedValue] = {}
        self._files: tuple[PrivateFile, ...] = ()
        self._inherited: tuple[TypedValue, ...] = ()
        self._all: tuple[TypedValue, ...] = ()

    def __bool__(self) -> bool:
        return bool(self._all)

    def __iter__(self) -> Iterator[TypedValue]:
        return iter(self._all)

    @property
    def lasting(self) -> tuple[TypedValue, ...]:
        """The values to store: what a person or a saved login entered, and no agent knows."""
        return distinct(each for each in self._typed() if each.by_person)

    def in_field(self, content: str, names: Collection[str] | None = None) -> bool:
        """Whether a field with this content and these names holds a private value.

        Without `names`: whether some field with this content would.
        """
        content = significant(content[:LONGEST_VALUE])
        return any(each.is_in_field(content, names) for each in self._all)

    def matches_alphanumerics(self, characters: str) -> bool:
        """Whether these are all the letters and digits of a value that no agent knows."""
        letters = letters_and_digits(characters)
        is_long_enough = len(letters) >= SHORTEST_TOKEN
        return is_long_enough and any(e.by_person and e.alphanumerics == letters for e in self._all)

    def in_pictured_field(self, field: Mapping[str, Any]) -> bool:
        """Whether a picture of a field would show a private value.

        `field` has its `value`, its `names` (name and id), and whether the page has it `marked`.
        Labels are too slow to read for each frame, so a field with no name may be any field.
        """
        names = field["names"] if field["names"][0] else None
        known = self.in_field(field["value"], names and list(filter(None, names)))
        return bool(field.get("marked")) or known

    def without_short_values(self, result: Any, under_keys: bool) -> Any:
        """Mask the strings in code's result that equal a value too short to be masked in text.

        Such a string may be there by chance, so one under a key counts only with `under_keys`.
        """
        if isinstance(result, list):
            return [self.without_short_values(each, under_keys) for each in result]
        if isinstance(result, dict) and under_keys:
            return {key: self.without_short_values(each, True) for key, each in result.items()}
        is_short = isinstance(result, str) and 0 < len(result) <= _LONGEST_SHORT
        return MASK if is_short and self.in_field(result) else result

    def inherit(self, values: Iterable[TypedValue]) -> None:
        """Set the values that were typed on this session's sites in other sessions."""
        self._inherited = tuple(values)
        self._publish()

    def protect(self, value: str, *, lasting: bool = False) -> ProtectedValue:
        """Mask a value wherever it shows. Typed values, however many, never evict it.

        With `lasting`, it is also kept as if a person had typed it.
        """
        if lasting:
            self.add(value, part=f"protected {len(self._protected)}")
        self._protected.pop(value, None)  # so that it counts as the newest
        self._protected[value] = ProtectedValue.of(value)
        if len(self._protected) > MAX_VALUES:
            del self._protected[next(iter(self._protected))]
        self._publish()
        return self._protected[value]

    def protect_file(self, content: bytes) -> None:
        """Mask the content of a file that a person has given to a page. It is never stored."""
        if len((file := PrivateFile.from_bytes(content)).value) >= SHORTEST_FILE:
            self._files = (*self._files[1 - MAX_VALUES :], file)
            self._publish()

    def add(
        self,
        value: str,
        field_names: Iterable[str] = (),
        page_text: str = "",
        *,
        typed_by_person: bool = True,
        field: str = "",
        part: str = "",
        searching: bool = False,
    ) -> None:
        """Record what a field holds. `page_text` is what the page showed before the typing.

        `field` is what `release` takes, and `part` tells apart its values that grow side by side.
        """
        names = sorted({name.lower() for name in field_names if 0 < len(name) <= _LONGEST_NAME})
        source = _Source(field, part, frozenset(names[:_MAX_NAMES]), typed_by_person)
        last = self._typing.pop(source, None)
        if value.strip():
            typed = TypedValue(value[:LONGEST_VALUE], source.names, typed_by_person, site=self.site)
            now = _Typing(typed, page_text[:_LONGEST_PAGE])
            now = self._follow(source, last, now) if last else now
            self._typing[source] = replace(now, typed=_in_context(now, searching))
        elif last and not last.erasing:
            self._finish(source, last.typed)
        if len(self._typing) > _MAX_FIELDS:
            oldest = next(iter(self._typing))
            self._finish(oldest, self._typing.pop(oldest).typed)
        self._publish()
        if typed_by_person:
            self.on_change()

    def release(self, fields: Collection[str]) -> list[TypedValue]:
        """Stop masking what was typed into these fields, now or earlier, and return it."""
        released = [now.typed for source, now in self._typing.items() if source.field in fields]
        for group in (self._finished, self._corrected):
            released += [typed for (_, source), typed in group.items() if source.field in fields]

        def stays(source: _Source, typed: TypedValue) -> bool:
            return source.field not in fields and not any(is_same_entry(typed, r) for r in released)

        self._typing = {s: now for s, now in self._typing.items() if stays(s, now.typed)}
        self._finished = {k: typed for k, typed in self._finished.items() if stays(k[1], typed)}
        self._corrected = {k: typed for k, typed in self._corrected.items() if stays(k[1], typed)}
        self._publish()
        self.on_change()
        return released

    def _typed(self) -> list[TypedValue]:
        typing = (now.typed for now in self._typing.values())
        return [*self._corrected.values(), *self._finished.values(), *typing]

    def _publish(self) -> None:
        values = distinct([*self._protected.values(), *self._inherited, *self._typed()])
        self._all = (*self._files, *values)  # two files with one start are still two

    def _follow(self, source: _Source, last: _Typing, now: _Typing) -> _Typing:
        """Carry a field's drafts over to its new content, or finish the old content's value."""
        old, new = last.typed.characters, now.typed.characters
        erased = old[:-1] == new
        # The value before the first backspace may have been submitted; later ones are drafts.
        if not new.startswith(old) and not (erased and last.erasing):
            self._finish(source, last.typed, corrected=_is_correction(old, new))
        if not (erased or new.startswith(old)):
            return now
        drafts = sorted(n for n in last.typed.drafts | {len(old)} if n < len(new))
        return _Typing(
            replace(now.typed, drafts=frozenset(drafts[-_MAX_DRAFTS:])),
            # Later page text may already echo what was typed.
            last.page_text or now.page_text,
            erasing=erased or (last.erasing and old == new),
        )

    def _finish(self, source: _Source, typed: TypedValue, *, corrected: bool = False) -> None:
        """Keep a value that its field no longer holds.

        Corrections have a limit of their own, so that editing a long text evicts no password.
        """
        key = (typed.value, source)
        group = self._corrected if corrected else self._finished
        earlier = group.pop(key, typed)  # the page may have echoed it since
        group[key] = replace(
            typed, phrases=earlier.phrases, shown=earlier.shown, common=earlier.common
        )
        if len(self._corrected) > _MAX_CORRECTED:
            del self._corrected[next(iter(self._corrected))]
        if len(self._finished) > MAX_VALUES:
            del self._finished[
                min(self._finished, key=lambda key: eviction_rank(self._finished[key]))
            ]


def eviction_rank(typed: TypedValue) -> tuple[bool, bool, int]:
    """Rank a value for eviction. An agent's values go first, then prose, then short ones."""
    return typed.by_person, typed.characters.count(" ") < 2, typed.scope.value


def _is_correction(old: str, new: str) -> bool:
    """Whether the two differ by a keystroke or so."""
    start = _shared_start(old, new)
    end = _shared_start(old[start:][::-1], new[start:][::-1])
    return start + end >= max(len(old) - 1, 3)


def _shared_start(one: str, other: str) -> int:
    return sum(takewhile(bool, map(eq, one, other)))


def _in_context(typing: _Typing, searching: bool) -> TypedValue:
    """Return the typed value with what the page's earlier text says about it."""
    value, page_text = typing.typed.value.strip(), typing.page_text
    words = value.split(" ")
    common = (
        len(words) <= _MAX_COMMON_WORDS
        and all(map(is_plain_word, words))
        and (searching or bool(re.search(rf"(?<!\w){value}(?!\w)", page_text, re.IGNORECASE)))
    )
    phrases, shown = frozenset(phrases_with(value, page_text)), already_shown(value, page_text)
    return replace(typing.typed, phrases=phrases, shown=shown, common=common)
