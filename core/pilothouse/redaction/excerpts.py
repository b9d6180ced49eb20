"""Masks the start of a text, at a cost that does not grow with the text."""

from pilothouse.base.text import shorten
from pilothouse.redaction.redactor import Redactor

# Read past the cut and then dropped, so that a secret which the cut splits is still recognised.
_MARGIN = 4096


def excerpt(redactor: Redactor, text: str, limit: int, *, from_page: bool = False) -> str:
    """Return the masked start of a text, cut to `limit` characters."""
    masked = redactor.text(text[: limit + _MARGIN], from_page=from_page)
    if len(text) > limit + _MARGIN:
        masked = masked[:-_MARGIN] + "…"
    return shorten(masked, limit)
