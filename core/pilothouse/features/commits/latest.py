"""Keeps a bounded number of values by key."""

from collections import OrderedDict
from typing import TypeVar

_MOST = 1000

Value = TypeVar("Value")


class LatestValues(OrderedDict[int, Value]):
    """Forgets the value that was put longest ago, once it is full."""

    def put(self, key: int, value: Value) -> None:
        self[key] = value
        self.move_to_end(key)
        if len(self) > _MOST:
            self.popitem(last=False)
