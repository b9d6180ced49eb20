"""Tells how old a stored record is at least, even if the system's clock is, or was, wrong.

It keeps the periods in which a hub ran, as the clock showed them. Time within a period counts at
once. The gap between two is either time without a hub or a jump of the clock, so it counts only
when a hub has run for `CONFIRM_SECONDS` since, and the clock has not been set back.
"""

import math
import time
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, FiniteFloat

from pilothouse.base.atomic_write import write_private

CONFIRM_SECONDS = 12 * 3600
_SHORT_GAP_SECONDS = 3600  # too short to matter, so the period goes on
_JITTER_SECONDS = 60
_SAVE_SECONDS = 600
_MAX_PERIODS = 500


class _StoredPeriods(BaseModel):
    version: Literal[1] = 1
    periods: list[tuple[FiniteFloat, FiniteFloat]]


class Clock:
    """Records the periods in which a hub ran, and computes expiry dates from them."""

    def __init__(self, state_folder: str, last_used: float | None = None) -> None:
        """Load the stored periods. If there are none, `last_used` counts as the only one."""
        self._path = Path(state_folder, "clock.json")
        self._saved_at = -math.inf
        try:
            self._periods = _StoredPeriods.model_validate_json(self._path.read_bytes()).periods
        except (OSError, ValueError):
            self._periods = [(last_used, last_used)] if last_used else []

    def tick(self) -> None:
        """Record that the hub is running, and save the periods from time to time."""
        now = self._observe()
        if abs(now - self._saved_at) > _SAVE_SECONDS:
            with suppress(OSError):
                write_private(
                    self._path, _StoredPeriods(periods=self._periods).model_dump_json().encode()
                )
                self._saved_at = now

    def cutoff(self, seconds: float) -> float:
        """Return a date such that whatever is dated before it is over `seconds` old."""
        now = self._observe()
        lowest, counted, ran = now, 0.0, 0.0
        for (start, end), gap in zip(self._periods[::-1], self._gaps(now)[::-1], strict=True):
            ran += end - start
            confirmed = ran >= CONFIRM_SECONDS and start <= lowest
            length = end - start + (gap if confirmed or gap == math.inf else 0)
            if counted + length >= seconds:
                return min(lowest, end - (seconds - counted))
            lowest, counted = min(lowest, start - _JITTER_SECONDS), counted + length
        return -math.inf

    def _gaps(self, now: float) -> list[float]:
        """List the time before each period, without what only makes up for a clock set back."""
        gaps, reached = [], -math.inf
        for start, end in self._periods:
            gaps.append(max(0, start - reached))
            if end <= now or reached == -math.inf:  # or the clock was ahead then
                reached = max(reached, end)
        return gaps

    def _observe(self) -> float:
        now = time.time()
        start, end = self._periods[-1] if self._periods else (-math.inf, -math.inf)
        if -_JITTER_SECONDS <= now - end <= _SHORT_GAP_SECONDS:
            self._periods[-1] = start, max(end, now)
        else:
            self._periods = [*self._periods[-_MAX_PERIODS:], (now, now)]
        return now
