"""Finds the content of a person's file in a text, such as the body of a request."""

import base64
import codecs
from collections.abc import Iterator
from dataclasses import dataclass

from pilothouse.redaction.spans import Span
from pilothouse.redaction.typed import ProtectedValue

SHORTEST_FILE = 8  # in characters; less would occur by chance
_KEPT_BYTES = 3000  # a multiple of 3, so that its base64 is the start of the whole file's
_GROWTH = 3  # of a byte that is escaped


@dataclass(frozen=True)
class PrivateFile(ProtectedValue):
    """Holds the start of a file, since a search for all of a large one would take many seconds.

    Where that start is found, as much of what follows is masked as the rest could take up.
    """

    bytes_after: int = 0

    @classmethod
    def from_bytes(cls, content: bytes) -> "PrivateFile":
        """Keeps a text as it is, and other bytes in base64, as a page would put them in a text."""
        start = content[:_KEPT_BYTES]
        try:
            text = codecs.getincrementaldecoder("utf-8-sig")().decode(start)
        except UnicodeDecodeError:
            text = "\0"
        value = base64.b64encode(start).decode() if "\0" in text else text.strip()
        return cls(value, bytes_after=len(content) - len(start))

    def spans(self, text: str, *, from_page: bool, drafts: bool) -> Iterator[Span]:
        for span in super().spans(text, from_page=from_page, drafts=drafts):
            # A shorter match may be only the header that all files of a format have.
            is_this_file = span.end - span.start >= len(self.value) // 2
            rest = self.bytes_after * _GROWTH if is_this_file else 0
            yield span._replace(end=min(span.end + rest, len(text)))
