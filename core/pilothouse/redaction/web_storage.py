"""Masks web storage values.

Storage holds tokens under any name, so a value is shown only when it is clearly harmless.
"""

import re

from pilothouse.redaction.secret_keys import is_secret_key
from pilothouse.redaction.spans import MASK

_LONGEST = 160
_KEY_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_HARMLESS_KEY = re.compile(
    r"theme|locale|lang(?:uage)?|lng|colou?r|scheme|dark|mode|appearance|contrast|font|zoom|density"
    r"|layout|view|sidebar|sort|tab|currency|timezone|tz|units?|volume|muted|consent|dismissed"
    r"|onboarding|tour|variant|experiment|feature|flags?|debug|version"
)
_RISKY_KEY = re.compile(
    r"o?auth\w*|tokens?|secrets?|pass(?:word)?|credentials?|key|session|sid|jwt|[cx]srf|cookie"
    r"|code|otp|pin|nonce|id|email|account"
)
# Short words and numbers, such as `en-GB`, `"dark"`, `1.25` or `Europe/Paris`.
_HARMLESS_WORD = re.compile(r"[^\W\d]{0,20}|\d{1,6}[a-z]{0,3}|v\d{1,4}|#[0-9A-Fa-f]{3,8}")
_WORD_BREAK = re.compile(r"[ _./,+%-]")


def storage_value(key: str, value: str) -> str:
    """Return the value if it is a plain setting under a key like `theme`, or else the mask."""
    if not value:
        return value
    words = [word.lower() for word in _KEY_WORD.findall(key)]
    harmless = (
        len(value) <= _LONGEST
        and any(map(_HARMLESS_KEY.fullmatch, words))
        and not any(map(_RISKY_KEY.fullmatch, words))
        and not is_secret_key(key)
        and all(map(_HARMLESS_WORD.fullmatch, _WORD_BREAK.split(value.strip('"'))))
    )
    return value if harmless else MASK
