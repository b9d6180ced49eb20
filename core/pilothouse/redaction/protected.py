"""A secret that was handed to the hub, and not learnt from a field: it is masked in all text."""

from collections.abc import Iterator
from functools import cached_property

from pilothouse.redaction.spans import Span
from pilothouse.redaction.typed import MaskScope, TypedValue

_SHORTEST_SUBSTRING = 6  # a shorter value would turn up inside unrelated words and numbers
_SHORTEST_START = 8


class ProtectedValue(TypedValue):
    @classmethod
    def of(cls, value: str) -> "ProtectedValue":
        return cls(value.strip())  # a page may trim it

    @cached_property
    def scope(self) -> MaskScope:
        long = len(self.characters) >= _SHORTEST_SUBSTRING
        return MaskScope.ANYWHERE if long else MaskScope.TOKEN

    def spans(self, text: str, *, from_page: bool, drafts: bool) -> Iterator[Span]:
        yield from super().spans(text, from_page=False, drafts=drafts)
        yield from self._cut_short(text)

    def is_number(self, digits: str, *, from_page: bool) -> bool:
        return super().is_number(digits, from_page=False)

    @cached_property
    def _is_word(self) -> bool:
        return False  # it has no field to stay in

    @cached_property
    def _landmarks(self) -> set[str]:
        return {""}  # it is found in any letter case

    def _cut_short(self, text: str) -> Iterator[Span]:
        """The first half or more, as a page's ellipsis or a backspace leaves it."""
        value, least = self.value, max(_SHORTEST_START, len(self.value) // 2)
        at = text.find(value[:least]) if len(value) > least else -1
        while at >= 0:
            end = at + least
            while end < min(len(text), at + len(value)) and text[end] == value[end - at]:
                end += 1
            yield Span(at, end)
            at = text.find(value[:least], end)
