"""Keep text from pages and agents harmless and bounded."""

import re
from datetime import UTC, datetime

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    """Spell out control codes, so that printing the text cannot drive a terminal."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def encodable(text: str) -> str:
    """JavaScript strings can hold lone surrogates, which UTF-8, and so SQLite, cannot."""
    return text.encode(errors="backslashreplace").decode()


def iso_time(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).isoformat(timespec="milliseconds")


def shorten(text: str, limit: int) -> str:
    return encodable(text if len(text) <= limit else text[: limit - 1] + "…")
