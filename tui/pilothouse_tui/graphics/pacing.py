"""Sends pictures no faster than the terminal takes them in, and measures how fast that is.

A question follows each picture, and its answer shows that the picture has arrived. Without that,
a slow SSH link would queue up seconds of old pictures in front of every key's echo.
"""

import asyncio
import math
import time
from collections import deque
from contextlib import suppress

_SLOW_SECONDS = 0.2  # for one frame
_MEASURABLE_BYTES = 8000
_LOST_SECONDS = 20


class Pacer:
    """Counts what is on its way to the terminal."""

    def __init__(self) -> None:
        self._on_the_way: deque[tuple[float, int]] = deque()  # when sent, and how many bytes
        self._arrival = asyncio.Event()
        self._arrived_at = 0.0
        self._latency = math.inf
        self._seconds_per_byte: deque[float] = deque([0], maxlen=2)

    def sent(self, size: int) -> None:
        self._on_the_way.append((time.monotonic(), size))

    def arrived(self) -> None:
        if not self._on_the_way:
            return
        now, (sent_at, size) = time.monotonic(), self._on_the_way.popleft()
        self._latency = min(self._latency, now - sent_at)
        if size >= _MEASURABLE_BYTES:
            seconds = now - max(sent_at + self._latency, self._arrived_at)
            self._seconds_per_byte.append(seconds / size)
        self._arrived_at = now
        self._arrival.set()

    def is_slow(self, size: int) -> bool:
        """Whether frames of so many bytes are too slow to show motion. One hiccup is forgiven."""
        return size * min(self._seconds_per_byte) > _SLOW_SECONDS

    async def wait_for_room(self, most: int) -> None:
        """Return once fewer than `most` pictures are on their way."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_LOST_SECONDS):
                while len(self._on_the_way) >= most:
                    self._arrival.clear()
                    await self._arrival.wait()
                return
        self._on_the_way.clear()
