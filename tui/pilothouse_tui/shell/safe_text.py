"""Makes text from pages and agents safe for one line of a terminal."""

import re

_BREAKS = re.compile(r"\r\n|[\t\n\v\f\r\x85\u2028\u2029]")
_UNSAFE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)


def safe_text(text: str) -> str:
    """Turn line breaks and tabs into spaces; drop controls, bidi controls and lone surrogates."""
    return _UNSAFE.sub("", _BREAKS.sub(" ", text))
