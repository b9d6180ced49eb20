"""Works out when a document sent a message, which on a busy machine is well before it arrives."""

from collections import deque

_MEMORY_SECONDS = 10  # after which two clocks may have drifted apart, as when one machine slept


class PageClocks:
    """Relates documents' clocks to the hub's, by the quickest of each one's recent messages."""

    def __init__(self) -> None:
        # Of each message: its document, when it came, and when that document began if at once.
        self._recent = deque[tuple[float, float, float]](maxlen=500)

    def sent_at(self, document: float, age: float | None, now: float) -> float:
        """Returns the hub's time for a message that came `now`, from a document of this age."""
        if age is None:
            return now
        self._recent.append((document, now, now - age))
        since = now - _MEMORY_SECONDS
        return age + min(began for of, at, began in self._recent if of == document and at > since)
