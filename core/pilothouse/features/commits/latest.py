"""Keeps a bounded number of values by key."""

from collections import OrderedDict
from typing import TypeVar

Value = TypeVar("Value")


class LatestValues(OrderedDict[int, Value]):
    """Forgets the value that was put longest ago, once it is full."""

    def __init__(self, most: int = 1000) -> None:
        super().__init__()
        self._most = most

    def put(self, key: int, value: Value) -> None:
        self[key] = value
        self.move_to_end(key)
        if len(self) > self._most:
            self.popitem(last=False)
