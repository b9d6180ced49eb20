"""The secrets of one session: what was typed into its private fields, and protected values."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from pilothouse.redaction.protected import ProtectedValue
from pilothouse.redaction.typed import TypedValue, phrases_with, significant

MOST_VALUES = 256
LONGEST_VALUE = 4096
_MOST_DRAFTS = 64
_MOST_FIELDS = 32
_MOST_NAMES = 16
_LONGEST_NAME = 200
_LONGEST_PAGE = 500_000

_Field = tuple[frozenset[str], bool]


@dataclass(frozen=True)
class _Typing:
    """What a field holds now. The next keystroke may turn it into a draft."""

    typed: TypedValue
    page_text: str
    erasing: bool = False


class PrivateValues:
    """A draft is kept as a length on the value that it grew into, so it takes no room."""

    def __init__(self) -> None:
        self._typing: dict[_Field, _Typing] = {}
        self._finished: dict[tuple[str, bool], TypedValue] = {}
        self._protected: dict[str, ProtectedValue] = {}

    def __bool__(self) -> bool:
        return bool(self._typing or self._finished or self._protected)

    def __iter__(self) -> Iterator[TypedValue]:
        typing = (now.typed for now in self._typing.values())
        return iter([*self._protected.values(), *self._finished.values(), *typing])

    def protect(self, value: str) -> ProtectedValue:
        """Mask this wherever it shows. Nothing that a page does can crowd it out."""
        self._protected.pop(value, None)  # so that it counts as the newest
        self._protected[value] = ProtectedValue.of(value)
        if len(self._protected) > MOST_VALUES:
            del self._protected[next(iter(self._protected))]
        return self._protected[value]

    def add(
        self,
        value: str,
        field_names: Iterable[str] = (),
        page_text: str = "",
        *,
        typed_by_person: bool = True,
    ) -> None:
        """Record what a field holds. `page_text` is what the page showed before the typing."""
        names = sorted({name.lower() for name in field_names if 0 < len(name) <= _LONGEST_NAME})
        field = (frozenset(names[:_MOST_NAMES]), typed_by_person)
        last = self._typing.pop(field, None)
        if not value.strip():
            if last and not last.erasing:
                self._finish(last.typed)
            return
        typed = TypedValue(value[:LONGEST_VALUE], *field, frozenset(), frozenset())
        now = _Typing(typed, page_text[:_LONGEST_PAGE])
        if last:
            now = self._follow(last, now)
        phrases = now.typed.phrases | phrases_with(typed.value, now.page_text)
        self._typing[field] = replace(now, typed=replace(now.typed, phrases=phrases))
        if len(self._typing) > _MOST_FIELDS:
            self._finish(self._typing.pop(next(iter(self._typing))).typed)

    def _follow(self, last: _Typing, now: _Typing) -> _Typing:
        old, new = last.typed.characters, significant(now.typed.value)
        erased = old[:-1] == new
        # The value before the first backspace may have been submitted; later ones are drafts.
        if not new.startswith(old) and not (erased and last.erasing):
            self._finish(last.typed)
        if not (erased or new.startswith(old)):
            return now
        drafts = sorted(n for n in last.typed.drafts | {len(old)} if n < len(new))
        kept = frozenset(drafts[-_MOST_DRAFTS:])
        phrases = frozenset(
            phrase for phrase in last.typed.phrases if len(significant(phrase[1])) in kept
        )
        return _Typing(
            replace(now.typed, drafts=kept, phrases=phrases),
            # Later page text may already echo what was typed.
            last.page_text or now.page_text,
            erasing=erased or (last.erasing and old == new),
        )

    def _finish(self, typed: TypedValue) -> None:
        key = (typed.value, typed.by_person)
        if earlier := self._finished.pop(key, None):
            typed = replace(
                typed,
                field_names=frozenset(
                    [*typed.field_names, *sorted(earlier.field_names)][: 2 * _MOST_NAMES]
                ),
                drafts=frozenset(sorted(typed.drafts | earlier.drafts)[-_MOST_DRAFTS:]),
                phrases=earlier.phrases,
            )
        self._finished[key] = typed
        if len(self._finished) > MOST_VALUES:
            del self._finished[min(self._finished, key=self._worth)]

    def _worth(self, key: tuple[str, bool]) -> tuple[bool, bool]:
        """An agent's values go first, then prefixes of others; among equals, the oldest."""
        value, by_person = key
        return by_person, not any(
            other != value and other.startswith(value) for other, _ in self._finished
        )
