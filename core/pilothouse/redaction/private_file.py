"""Finds the content of a person's file in a text, such as the body of a request."""

import base64
import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from pilothouse.redaction.spans import Span
from pilothouse.redaction.typed import ProtectedValue

SHORTEST_FILE = 8  # in characters; less would occur by chance
_KEPT_BYTES = 200_000
# More than the header that all files of a format share. A multiple of 3, to be a base64's start.
_BINARY_START = 3000
_TEXT_START = re.compile(r".{0,200}[^\W_]{0,200}", re.DOTALL)
# Escapes separate words, so that a text is followed through JSON, a URL or HTML.
_WORD = re.compile(r"\\{1,15}+[nrt]|%[0-9A-F]{2}|&#?\w{2,6};|<br ?/?>|([^\W_]+)")
_BASE64_RUN = re.compile(r"[\w+/%=-]*", re.ASCII)


@dataclass(frozen=True)
class PrivateFile(ProtectedValue):
    """Holds the start of a file, since a search for all of a large one would take many seconds.

    From where that start is found, a text is masked for as long as it goes on as the file does.
    """

    rest: str | None = field(default=None, repr=False)  # None for a file that is not text

    @classmethod
    def from_bytes(cls, content: bytes) -> "PrivateFile":
        """Keeps a text as it is, and other bytes in base64, as a page would put them in a text."""
        try:
            text = codecs.getincrementaldecoder("utf-8-sig")().decode(content[:_KEPT_BYTES])
        except UnicodeDecodeError:
            text = "\0"
        # Not as a person's typing, whose every phrase is masked: a file shares many with pages.
        if "\0" in text:
            return cls(base64.b64encode(content[:_BINARY_START]).decode(), by_person=False)
        start = _TEXT_START.match(text := text.strip())
        assert start
        return cls(start[0].strip(), by_person=False, rest=text[start.end() :])

    def spans(self, text: str, *, from_page: bool, drafts: bool) -> Iterator[Span]:
        for span in super().spans(text, from_page=from_page, drafts=drafts):
            is_whole = span.end - span.start >= len(self.characters)
            yield span._replace(end=self._end_of_rest(text, span.end)) if is_whole else span

    def _end_of_rest(self, text: str, end: int) -> int:
        if self.rest is None:
            run = _BASE64_RUN.match(text, end)
            return run.end() if run else end
        for own, found in zip(_words(self.rest, 0), _words(text, end), strict=False):
            if not own[0].startswith(found[0]):  # the last word may be cut short
                break
            end = found.end()
        return end


def _words(text: str, start: int) -> Iterator[re.Match[str]]:
    return (match for match in _WORD.finditer(text, start) if match[1])
