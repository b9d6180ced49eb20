"""Applies every rule to a text or to JSON-like data."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, cast

from pilothouse.redaction.assignments import assigned_secrets
from pilothouse.redaction.credentials import scheme_credentials
from pilothouse.redaction.escapes import encoded_secrets
from pilothouse.redaction.link_keys import link_key_spans
from pilothouse.redaction.passages import passages_of
from pilothouse.redaction.secret_keys import Masked, is_user_key, masked_parameter, masked_under
from pilothouse.redaction.session_secrets import PrivateValues
from pilothouse.redaction.shapes import SHORTEST_TOKEN, shaped_secrets
from pilothouse.redaction.spans import MASK, Regions, Span, apply_masks
from pilothouse.redaction.typed import TypedValue
from pilothouse.redaction.urls import find_forms, find_urls, form_secrets, is_sign_in, url_secrets
from pilothouse.redaction.worker import EFFORT_CAP, run_apart

# A mask can complete a token or a URL next to it, so a changed text is looked at again.
_MOST_ROUNDS = 5
_MOST_ENCODINGS = 2
# In characters. Past this, the work takes longer than it takes to start a process for it.
_MOST_EFFORT = 1_500_000
_EFFORT_PER_MEMBER = 4
_SHORTEST_SECRET = 14  # of those that are one word, and known by their shape: a link's key
# HAR files list a request's parameters under these keys.
_PARAMETER_LISTS = ("queryString", "params")

# A value's holder and its slot there, the name that it is under, and what that name masks.
_Place = tuple[Any, Any, str, Masked]


class Redactor:
    """`from_page` marks a page's visible content, where a name masks nothing outside a URL."""

    def __init__(self, private: PrivateValues | None = None) -> None:
        self._private = PrivateValues() if private is None else private
        self._issued: frozenset[str] = frozenset()

    def handing_out(self, issued: Iterable[str]) -> "Redactor":
        """The same, but it leaves these ids and links of the hub whole, under any key."""
        redactor = Redactor(self._private)
        redactor._issued = frozenset(issued)
        return redactor

    def text(self, s: str, *, from_page: bool = False) -> str:
        return cast(str, self._run(_Redaction.text, s, from_page))

    def data(self, value: Any, *, from_page: bool = False) -> Any:
        return self._run(_Redaction.data, value, from_page)

    def _run(self, how: Callable[["_Redaction", Any], Any], value: Any, from_page: bool) -> Any:
        facts = (list(self._private), from_page, self._issued)
        try:
            return how(_Redaction(*facts, min(_MOST_EFFORT, EFFORT_CAP.get())), value)
        except _Long:
            return run_apart(partial(how, _Redaction(*facts, math.inf), value))


class _Long(Exception):
    """This is too much to do in the hub's own process."""


class _Redaction:
    def __init__(
        self, private: list[TypedValue], from_page: bool, issued: frozenset[str], effort: float
    ) -> None:
        self._effort = effort  # that may still be spent
        self._private = private
        self._passages = passages_of(tuple(private))
        self._issued = issued
        self._from_page = from_page
        # Large data repeats its keys and its short values, such as a snapshot's roles.
        self._keys: dict[str, tuple[str, Masked]] = {}
        self._values: dict[str, str] = {}

    def text(self, text: str, *, drafts: bool = True) -> str:
        if not self._private and len(text) < _SHORTEST_SECRET and text.isalnum():
            return text
        self._spend(len(text))
        for _ in range(_MOST_ROUNDS):
            spans = list(self._pattern_spans(text, _MOST_ENCODINGS))
            spans += link_key_spans(text)
            if len(text) >= SHORTEST_TOKEN:
                spans += shaped_secrets(text, from_page=self._from_page)
            for typed in self._private:
                spans += typed.spans(text, from_page=self._from_page, drafts=drafts)
            spans += self._passages.spans(text, is_key=not drafts)
            if self._issued:
                spared = Regions(re.finditer("|".join(map(re.escape, self._issued)), text))
                spans = [span for span in spans if not spared.cover(span.start, span.end)]
            if not spans or (masked := apply_masks(text, spans, find_urls(text))) == text:
                break
            text = masked
        return text

    def _spend(self, effort: int) -> None:
        self._effort -= effort
        if self._effort < 0:
            raise _Long

    def _pattern_spans(self, text: str, encodings: int) -> Iterator[Span]:
        if not self._from_page:
            yield from scheme_credentials(text)
        if ":" not in text and "=" not in text:
            return
        urls = find_urls(text)
        yield from url_secrets(text, urls)
        if not self._from_page:
            forms = find_forms(text)
            yield from form_secrets(text, forms)
            yield from assigned_secrets(text, urls, forms)
        if encodings and "%" in text:
            yield from encoded_secrets(
                text, lambda inner: self._pattern_spans(inner, encodings - 1)
            )

    def data(self, value: Any) -> Any:
        # Copies are filled from a work list, because data may nest deeper than the call stack.
        root = [value]
        work: list[_Place] = [(root, 0, "", Masked.NEVER)]
        while work:
            holder, slot, name, masked = work.pop()
            item = holder[slot]
            if masked and self._is_secret(item, masked):
                holder[slot] = MASK
            elif isinstance(item, dict):
                self._spend(len(item) * _EFFORT_PER_MEMBER)
                holder[slot] = {}
                work += self._copy_members(item, holder[slot], name, masked)
            elif isinstance(item, list | tuple):
                self._spend(len(item) * _EFFORT_PER_MEMBER)
                holder[slot] = items = list(item)
                if name in _PARAMETER_LISTS and not self._from_page:
                    _mask_parameters(items)
                work += ((items, index, name, masked) for index in range(len(items)))
            else:
                holder[slot] = self._primitive(item, name)
        return root[0]

    def _copy_members(
        self, source: dict[Any, Any], copy: dict[Any, Any], holder_name: str, holder: Masked
    ) -> Iterator[_Place]:
        beside_user: bool | None = None
        for key, item in source.items():
            name = str(key)
            shown, masked = self._key(name)
            if shown == name:
                shown = key
            elif shown in copy or shown in source:
                shown = f"{shown} ({len(copy) + 1})"
            if key == "value" and isinstance(source.get("name"), str):
                name = source["name"]
                is_cookie = holder_name == "cookies" and not self._from_page
                masked = Masked.ALWAYS if is_cookie else self._key(name)[1]
            if masked is Masked.UNLESS_WORDS:
                if beside_user is None:
                    beside_user = any(is_user_key(str(other)) for other in source)
                masked = masked_under(name, beside_user=beside_user)
            if holder:
                masked = max(masked, holder.for_member(name))
            if isinstance(item, str) and not masked:
                copy[shown] = self._primitive(item, name)
            else:
                copy[shown] = item
                yield copy, shown, name, masked

    def _key(self, name: str) -> tuple[Any, Masked]:
        if name not in self._keys:
            # Drafts are spared, or typing "data1234" would rename every key called "data".
            shown = self.text(name, drafts=False)
            self._keys[name] = shown, Masked.NEVER if self._from_page else masked_under(name)
        return self._keys[name]

    def _is_secret(self, item: Any, masked: Masked) -> bool:
        if isinstance(item, str):
            return bool(item) and item not in self._issued and masked.applies_to(item)
        if masked is not Masked.ALWAYS:
            return False  # a number stays, and what a container holds is judged piece by piece
        if isinstance(item, list | tuple):
            return not all(isinstance(each, str) and not masked.applies_to(each) for each in item)
        # `password: null` tells the truth about a page and gives nothing away.
        return not (item is None or isinstance(item, bool) or item == {})

    def _primitive(self, item: Any, name: str) -> Any:
        if isinstance(item, str):
            if self._private and any(typed.is_held_by(name, item) for typed in self._private):
                return MASK
            if item not in self._values:
                self._values[item] = self.text(item)
            return self._values[item]
        if self._private and type(item) in (int, float) and abs(item) < 1e100:
            digits = str(item).removesuffix(".0")
            for typed in self._private:
                if typed.is_held_by(name, digits) or typed.is_number(
                    digits, from_page=self._from_page
                ):
                    return MASK
        return item


def _mask_parameters(items: list[Any]) -> None:
    named = {
        index: (item["name"], str(item["value"]))
        for index, item in enumerate(items)
        if isinstance(item, dict)
        and isinstance(item.get("name"), str)
        and isinstance(item.get("value"), str | int)
    }
    signing_in = is_sign_in("".join(f"&{name}={value}" for name, value in named.values()))
    for index, (name, value) in named.items():
        if value and masked_parameter(name, signing_in=signing_in).applies_to(value):
            items[index] = {**items[index], "value": MASK}
