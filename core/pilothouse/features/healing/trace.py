"""Keeps a session's latest resolution steps, masked more widely than a reply is."""

import json
import re
from collections import deque
from typing import Any

from pilothouse.redaction import MASK, Redactor

MAX_STEPS = 200
MAX_BYTES = 1_000_000
_PERSONAL = re.compile(
    r"(?<![\w.+%-])[\w.+%-]+(?:@|%40)[\w-]+(?:\.[\w-]+)+"  # e-mail addresses
    r"|(?<!\d)\d(?:[ .-]?\d){12,18}(?!\d)"  # card numbers
    r"|(?<![\w-])eyJ[\w-]+\.[\w-]+\.[\w-]*"  # JSON web tokens
    r"|(?<![\w-])(?:[sprk]k[_-]|gh[opsu]_|xox\w-|AKIA|AIza)[\w-]{12,}"  # keys of well-known shapes
    r"|(?<![\w-])(?=[\w-]*\d)(?=[\w-]*[^\W_]{20})[\w-]{24,}"  # and any long run of code
)


def mask_personal(value: Any, redactor: Redactor) -> Any:
    """Masks a value's secrets, and also anything shaped like an e-mail address, a card or a key."""
    return _without_personal(redactor.data(value))


def _without_personal(value: Any) -> Any:
    if isinstance(value, dict):
        return {_without_personal(key): _without_personal(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_without_personal, value))
    return _PERSONAL.sub(MASK, value) if isinstance(value, str) else value


class HealingTrace:
    """Keeps one session's latest steps, within limits on their number and their size."""

    def __init__(self, redactor: Redactor) -> None:
        self._redactor = redactor
        self._steps: deque[str] = deque()
        self._bytes = 0

    def add(self, step: dict[str, Any]) -> None:
        self._steps.append(json.dumps(mask_personal(step, self._redactor)))
        self._bytes += len(self._steps[-1])
        while len(self._steps) > MAX_STEPS or self._bytes > MAX_BYTES:
            self._bytes -= len(self._steps.popleft())

    def steps(self) -> list[dict[str, Any]]:
        """Returns the steps, oldest first, masking any value that has become private since."""
        return [self._redactor.data(json.loads(step)) for step in self._steps]
