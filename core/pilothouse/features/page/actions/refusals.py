"""Recognises a page's message that it has refused something. It knows English only."""

import re
from collections.abc import Iterable

_REFUSAL = re.compile(
    r"\b(too (large|big|small|many)|exceeds?|invalid|unsupported|rejected|refused|denied|failed"
    r"|error|not (an? )?(allowed|accepted|supported|permitted|valid)|must be|can(not|['’]t)"
    r"|could(n['’]t| not)|only\b.*\b(allowed|accepted|supported|files?))\b",
    re.IGNORECASE,
)
_NO_REFUSAL = re.compile(
    r"\b(\d+|no|without) (rows? |records? |lines? )?(failed|errors?|invalid|rejected)\b"
    r"|\b(failed|errors?): ?\d\d?\b|\bbe undone\b",
    re.IGNORECASE,
)
_ABOUT_FILES = re.compile(
    r"\b(upload|file|import|image|photo|picture|attach|document|format)", re.IGNORECASE
)


def find_refusal(texts: Iterable[str], names: Iterable[str] = ()) -> str | None:
    """Returns the first text that reads as a refusal. The words within `names` do not count."""
    known = re.compile("|".join(map(re.escape, names)))
    return next(
        (text for text in texts if _REFUSAL.search(_NO_REFUSAL.sub("", known.sub("", text)))), None
    )


def find_refusal_of_files(texts: Iterable[str], names: list[str]) -> str | None:
    """Works as `find_refusal` does, for a page that may also show what the files hold."""
    about = (t for t in texts if _ABOUT_FILES.search(t) or any(name in t for name in names))
    return find_refusal(about, names)
