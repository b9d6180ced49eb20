"""Keeps the video's time, which leaves out pauses and, if it is asked to, idle time."""

import math

# An idle stretch keeps its start, which shows what a step has done, and its end, which shows what
# the next step finds.
_IDLE_START_SECONDS = 0.7
_IDLE_END_SECONDS = 0.3


class VideoClock:
    """Turns times of the monotonic clock into seconds of video. It begins stopped and idle."""

    def __init__(self, skip_idle: bool) -> None:
        self._skip_idle = skip_idle
        self._earlier_seconds = 0.0  # of video, before the present run
        self._earlier_skipped = 0.0
        self._running_since: float | None = None
        self._is_busy = False
        self._skips_from = math.inf

    def run(self, running: bool, now: float) -> None:
        """Starts or stops the clock."""
        if running != (self._running_since is not None):
            self.note_step(self._is_busy, now)
            self._earlier_seconds = self.position(now)
            self._running_since = now if running else None

    def note_step(self, is_busy: bool, now: float) -> None:
        """Ends an idle stretch. Unless a step is still running, the next one begins."""
        if cut := self._cut(now):
            kept = min(cut, _IDLE_END_SECONDS)
            self._earlier_seconds, self._running_since = self.position(now), now - kept
            self._earlier_skipped += cut - kept
        self._is_busy = is_busy
        skips = self._skip_idle and not is_busy
        self._skips_from = now + _IDLE_START_SECONDS if skips else math.inf

    def position(self, now: float) -> float:
        """Returns the seconds of video up to a time, which may be in the recent past."""
        if self._running_since is None:
            return self._earlier_seconds
        return self._earlier_seconds + max(0, min(now, self._skips_from) - self._running_since)

    def is_skipping(self, now: float) -> bool:
        return self._cut(now) > 0

    def skipped(self, now: float) -> float:
        """Returns the seconds of idle time that have been left out."""
        return self._earlier_skipped + self._cut(now)

    def _cut(self, now: float) -> float:
        return 0 if self._running_since is None else max(0, now - self._skips_from)
