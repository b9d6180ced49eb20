"""Recognises a page's message that it has refused something. It knows English only."""

import re
from collections.abc import Iterable

_REFUSAL = re.compile(
    r"\b(too (large|big|small|many)|exceeds?|invalid|unsupported|rejected|refused|denied|failed"
    r"|error|not (an? )?(allowed|accepted|supported|permitted|valid)|must be|can(not|['’]t)"
    r"|could(n['’]t| not)|only\b.*\b(allowed|accepted|supported|files?))\b",
    re.IGNORECASE,
)


def find_refusal(texts: Iterable[str], names: Iterable[str] = ()) -> str | None:
    """Returns the first text that reads as a refusal. The words within `names` do not count."""
    known = re.compile("|".join(map(re.escape, names)))
    return next((text for text in texts if _REFUSAL.search(known.sub("", text))), None)
