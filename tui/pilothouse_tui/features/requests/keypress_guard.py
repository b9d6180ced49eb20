"""A key that was meant for a request which has just gone must not decide the next one."""

import math
import time

from pilothouse.protocol.state import RequestInfo
from pilothouse_tui.features.requests.review_state import Reading
from pilothouse_tui.shell.hub_client import Hub

# After a longer gap the operator has seen that their request is gone.
_GAP_SECONDS = 5


class Succession:
    def __init__(self, hub: Hub) -> None:
        self._hub = hub
        self._lost_at = -math.inf

    def after(self, before: Reading | None, request: RequestInfo | None) -> Reading | None:
        """The reading that takes the place of `before`."""
        if before and not before.closed and self._hub.ended_elsewhere(before.request):
            self._lost_at = time.monotonic()
        if request is None:
            return None
        reading = Reading(request)
        reading.slipped_in = time.monotonic() - self._lost_at < _GAP_SECONDS
        self._lost_at = -math.inf
        return reading
