"""Turns a provider's results into plain, bounded text that never holds the API key."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote, urldefrag, urlsplit

from bs4 import BeautifulSoup

from pilothouse.base.text import encodable, printable, shorten
from pilothouse.redaction import MASK

TITLE_LIMIT, DESCRIPTION_LIMIT, LABEL_LIMIT = 180, 320, 80
MAX_HIGHLIGHTS = 3
_LONGEST_URL = 2048
_LONGEST_MARKUP = 10_000
_BLOCK = re.compile(r"(?i)(?=</?(?:br|p|div|li|td|h\d)\b)")


@dataclass(frozen=True)
class ResultCleaner:
    """Removes markup, the API key and the session's secrets from what a provider sent."""

    key: str = field(repr=False)
    mask: Callable[[str], str]  # the session's, applied before a cut could split a secret

    def text(self, value: Any, limit: int) -> str | None:
        """Return a value as one line of masked text, or None if it is empty or not a string."""
        if not isinstance(value, str):
            return None
        markup = _BLOCK.sub(" ", self._mask_key(encodable(value))[:_LONGEST_MARKUP])
        # The opening tag keeps Beautiful Soup from warning of text that looks like a URL.
        words = BeautifulSoup(f"<body>{markup}", "lxml").get_text().split()
        return shorten(printable(self.mask(self._mask_key(" ".join(words)))), limit) or None

    def results(self, rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """Clean the rows, and drop those with a repeated URL or without a web URL."""
        distinct: dict[str, dict[str, Any]] = {}
        for row in rows:
            if _is_web_url(row["url"]):
                distinct.setdefault(urldefrag(row["url"]).url, row)
        return [self._result(row) for row in distinct.values()]

    def _result(self, row: dict[str, Any]) -> dict[str, Any]:
        url = self._mask_key(row["url"])
        listed = row["highlights"][:MAX_HIGHLIGHTS] if isinstance(row["highlights"], list) else []
        highlights = [text for each in listed if (text := self.text(each, DESCRIPTION_LIMIT))]
        description = self.text(row["description"], DESCRIPTION_LIMIT)
        return {
            "title": self.text(row["title"], TITLE_LIMIT) or shorten(self.mask(url), TITLE_LIMIT),
            "url": url,
            "description": description or next(iter(highlights), None),
            "highlights": highlights,
            **{key: self.text(row.get(key), LABEL_LIMIT) for key in ("source", "age", "language")},
        }

    def _mask_key(self, text: str) -> str:
        encodings = {self.key, quote(self.key), quote(self.key, safe="")}
        return re.sub("|".join(map(re.escape, encodings)), MASK, text, flags=re.IGNORECASE)


def _is_web_url(url: Any) -> bool:
    if isinstance(url, str) and len(url) <= _LONGEST_URL and url.isprintable():
        with suppress(ValueError):
            parts = urlsplit(url)
            return parts.scheme in ("http", "https") and bool(parts.hostname)
    return False
