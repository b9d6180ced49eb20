"""Applies every redaction rule to a text or to JSON-like data."""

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
from pilothouse.redaction.secret_keys import MaskRule, is_user_key, rule_for_key, rule_for_parameter
from pilothouse.redaction.session_secrets import PrivateValues
from pilothouse.redaction.shapes import SHORTEST_TOKEN, shaped_secrets
from pilothouse.redaction.spans import MASK, Regions, Span, apply_masks
from pilothouse.redaction.typed import TypedValue
from pilothouse.redaction.urls import find_forms, find_urls, form_secrets, is_sign_in, url_secrets
from pilothouse.redaction.worker import EFFORT_CAP, run_in_child

# A mask can complete a token or a URL next to it, so a changed text is looked at again.
_MAX_ROUNDS = 5
_MAX_ENCODINGS = 2
# In characters. Past this, the work takes longer than it takes to start a process for it.
_MAX_EFFORT = 1_500_000
_EFFORT_PER_MEMBER = 4
_SHORTEST_SECRET = 14  # of those that are one word, and known by their shape: a link's key
# HAR files list a request's parameters under these keys.
_PARAMETER_LISTS = ("queryString", "params")

# A value's container, its key or index there, the name that it is under, and that name's rule.
_Slot = tuple[Any, Any, str, MaskRule]


class Redactor:
    """Masks secrets that are known by name or by shape, and a session's private values.

    Pass `from_page` for a page's visible content, where a name masks nothing outside a URL. A long
    redaction runs in a child process, and blocks the calling thread.
    """

    def __init__(self, private: PrivateValues | None = None) -> None:
        self._private = PrivateValues() if private is None else private
        self._unmasked: frozenset[str] = frozenset()

    def except_for(self, unmasked: Iterable[str]) -> "Redactor":
        """Return a redactor that leaves these ids and links of the hub whole, under any key."""
        redactor = Redactor(self._private)
        redactor._unmasked = frozenset(unmasked)
        return redactor

    def text(self, s: str, *, from_page: bool = False) -> str:
        return cast(str, self._run(_Redaction.text, s, from_page))

    def data(self, value: Any, *, from_page: bool = False) -> Any:
        """Return a masked copy of JSON-like data. Keys are masked as well as values."""
        return self._run(_Redaction.data, value, from_page)

    def _run(self, redact: Callable[["_Redaction", Any], Any], value: Any, from_page: bool) -> Any:
        arguments = (list(self._private), from_page, self._unmasked)
        try:
            return redact(_Redaction(*arguments, min(_MAX_EFFORT, EFFORT_CAP.get())), value)
        except _TooMuchEffort:
            return run_in_child(partial(redact, _Redaction(*arguments, math.inf), value))


class _TooMuchEffort(Exception):
    """Raised when a redaction is too much work for the hub's own process."""


class _Redaction:
    """Masks one text or value, within a budget of effort."""

    def __init__(
        self, private: list[TypedValue], from_page: bool, unmasked: frozenset[str], effort: float
    ) -> None:
        self._effort = effort  # that may still be spent
        self._private = private
        self._passages = passages_of(tuple(private))
        self._unmasked = unmasked
        self._from_page = from_page
        # Large data repeats its keys and its short values, such as a snapshot's roles.
        self._keys: dict[str, tuple[str, MaskRule]] = {}
        self._values: dict[str, str] = {}

    def text(self, text: str, *, drafts: bool = True) -> str:
        if not self._private and len(text) < _SHORTEST_SECRET and text.isalnum():
            return text
        self._spend(len(text))
        for _ in range(_MAX_ROUNDS):
            spans = list(self._pattern_spans(text, _MAX_ENCODINGS))
            spans += link_key_spans(text)
            if len(text) >= SHORTEST_TOKEN:
                spans += shaped_secrets(text, from_page=self._from_page)
            for typed in self._private:
                spans += typed.spans(text, from_page=self._from_page, drafts=drafts)
            spans += self._passages.spans(text, is_key=not drafts)
            if self._unmasked:
                spared = Regions(re.finditer("|".join(map(re.escape, self._unmasked)), text))
                spans = [span for span in spans if not spared.cover(span.start, span.end)]
            if not spans or (changed := apply_masks(text, spans, find_urls(text))) == text:
                break
            text = changed
        return text

    def _spend(self, effort: int) -> None:
        self._effort -= effort
        if self._effort < 0:
            raise _TooMuchEffort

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
        work: list[_Slot] = [(root, 0, "", MaskRule.NEVER)]
        while work:
            holder, slot, name, rule = work.pop()
            item = holder[slot]
            if rule and self._is_secret(item, rule):
                holder[slot] = MASK
            elif isinstance(item, dict):
                self._spend(len(item) * _EFFORT_PER_MEMBER)
                holder[slot] = {}
                work += self._copy_members(item, holder[slot], name, rule)
            elif isinstance(item, list | tuple):
                self._spend(len(item) * _EFFORT_PER_MEMBER)
                holder[slot] = items = list(item)
                if name in _PARAMETER_LISTS and not self._from_page:
                    _mask_parameters(items)
                work += ((items, index, name, rule) for index in range(len(items)))
            else:
                holder[slot] = self._primitive(item, name)
        return root[0]

    def _copy_members(
        self, source: dict[Any, Any], copy: dict[Any, Any], holder_name: str, holder: MaskRule
    ) -> Iterator[_Slot]:
        beside_user: bool | None = None
        for key, item in source.items():
            name = str(key)
            shown, rule = self._key(name)
            if shown == name:
                shown = key
            elif shown in copy or shown in source:
                shown = f"{shown} ({len(copy) + 1})"
            if key == "value" and isinstance(source.get("name"), str):
                name = source["name"]
                is_cookie = holder_name == "cookies" and not self._from_page
                rule = MaskRule.ALWAYS if is_cookie else self._key(name)[1]
            if rule is MaskRule.UNLESS_WORDS:
                if beside_user is None:
                    beside_user = any(is_user_key(str(other)) for other in source)
                rule = rule_for_key(name, beside_user=beside_user)
            if holder:
                rule = max(rule, holder.for_member(name))
            if isinstance(item, str) and not rule:
                copy[shown] = self._primitive(item, name)
            else:
                copy[shown] = item
                yield copy, shown, name, rule

    def _key(self, name: str) -> tuple[Any, MaskRule]:
        if name not in self._keys:
            # Drafts are spared, or typing "data1234" would rename every key called "data".
            shown = self.text(name, drafts=False)
            self._keys[name] = shown, MaskRule.NEVER if self._from_page else rule_for_key(name)
        return self._keys[name]

    def _is_secret(self, item: Any, rule: MaskRule) -> bool:
        if isinstance(item, str):
            return bool(item) and item not in self._unmasked and rule.applies_to(item)
        if rule is not MaskRule.ALWAYS:
            return False  # a number stays, and what a container holds is judged piece by piece
        if isinstance(item, list | tuple):
            return not all(isinstance(each, str) and not rule.applies_to(each) for each in item)
        # `password: null` is useful to know, and gives nothing away.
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
        if value and rule_for_parameter(name, signing_in=signing_in).applies_to(value):
            items[index] = {**items[index], "value": MASK}
