"""Tells what kind of content an HTTP response really holds."""

import re
from dataclasses import dataclass
from functools import cached_property

import httpx
from w3lib.encoding import html_to_unicode

LARGEST_BODY = 5 * 2**20
_MARKDOWN_TYPES = ("text/markdown", "text/x-markdown")
_HTML_TYPES = ("text/html", "application/xhtml+xml")
_BINARY_TYPE = re.compile(r"(?:image/(?!svg)|audio/|video/|font/|application/(?:pdf|g?zip)$)")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a]")
_HTML_START = re.compile(r"\s*+(?:<!--(?s:.*?)-->\s*+)*+<(?:!doctype html|html|head|body)\b", re.I)


@dataclass(frozen=True)
class FetchedDocument:
    """Holds one HTTP response, and classifies it by its content as well as its type."""

    url: httpx.URL
    status: int
    content_type: str
    body: bytes
    truncated: bool

    @cached_property
    def text(self) -> str:
        """The body, decoded as a browser decodes it."""
        return html_to_unicode(self.content_type, self.body, url=str(self.url))[1]

    @property
    def media_type(self) -> str:
        return self.content_type.partition(";")[0].strip().lower()

    @property
    def found(self) -> bool:
        return httpx.codes.is_success(self.status)

    @property
    def is_binary(self) -> bool:
        return bool(_BINARY_TYPE.match(self.media_type) or _CONTROL.search(self.text, 0, 1024))

    @property
    def is_html(self) -> bool:
        """Whether the type or the content is HTML.

        A catch-all server may label its HTML shell by the file name that was asked for.
        """
        return self.media_type in _HTML_TYPES or bool(_HTML_START.match(self.text, 0, 2048))

    @property
    def is_markdown(self) -> bool:
        return self.is_prose and self.media_type in _MARKDOWN_TYPES

    @property
    def is_prose(self) -> bool:
        """Whether it was found and is Markdown or plain text.

        Static hosts often do not know the type of a `.md` file, so an unknown type counts.
        """
        return (
            self.found
            and self.media_type in (*_MARKDOWN_TYPES, "text/plain", "application/octet-stream", "")
            and not (self.is_html or self.is_binary)
        )
