"""Judges what a value looks like: words and small numbers, or something generated at random."""

import re

from pilothouse.redaction.spans import MASK, URL_MASK

JUDGED_CHARACTERS = 200  # of a longer value, so that judging costs the same for any
_LONGEST_SYMBOL = 5  # such as `ETH`, `p2` or `1INCH`

_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_LICENCE_KEY = re.compile(r"(?=.*\d)(?=.*[A-Z])[A-Z0-9]{4,6}(?:-[A-Z0-9]{4,6}){3,}")
_PUBLIC = re.compile(
    r"https?://.*|0x[0-9a-fA-F]{40}"  # the second is an account or a coin on a blockchain
    r"|\d{4}-\d\d-\d\d(?:[T ][\d:.]++(?:Z|[+ -][\d:]++)?)?|-?\d++\.\d++%?"
    r"|(?i:oauth|saml|sha|base|u?int|bytes)\d{1,3}",
    re.DOTALL,
)
# Letters and digits that are more than a short word or a number.
_PIECE = re.compile(r"(?<![A-Za-z0-9])(?!(?:[A-Za-z]{1,6}+|\d{1,15}+)(?![A-Za-z0-9]))[A-Za-z0-9]+")
# Letters with a number at one end, as in `SUMMER2024` or `100px`.
_NUMBERED = re.compile(r"([A-Za-z]++)\d{0,5}|\d{1,5}([A-Za-z]++)")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_VOWEL = re.compile("[aeiouy]", re.IGNORECASE)
_UNPRONOUNCEABLE = re.compile(r"[^aeiouy]{6}|.{21}", re.IGNORECASE)
# What people put into the passwords and tokens that they make up.
_MADE_UP = re.compile(
    r"[^\w .,/'()&@-]|[A-Za-z]\d|\d[A-Za-z]|\d{6}|[^\d ]\d{4}"
    r"|(?i:secret|(?:tok|token|key|pass)-|-(?:token|key|pass)\b)"
)
_SPACED = re.compile(r"\S\s++\S++\s++\S")
_VALIDATION_MESSAGE = re.compile(
    r"\w \b(?:must|should|required|invalid|incorrect|cannot|can't|may not|too (?:short|long|common"
    r"|weak|similar)|do(?:es)? ?n[o']t match)\b|^(?:must|invalid|incorrect|can't) \w",
    re.IGNORECASE,
)


def is_ordinary(value: str) -> bool:
    """Whether it is a symbol, a small number, words, a date or an address."""
    value = _judged(value)
    if len(value) <= _LONGEST_SYMBOL or _PUBLIC.fullmatch(value):
        return True
    if _SPACED.search(value):
        return not is_random(value)
    return not (_MADE_UP.search(value) or _random_characters(value) or is_random(value))


def is_symbol(value: str) -> bool:
    """Whether it is ordinary, and not lower-case words such as a person picks for a webhook."""
    is_words = len(value) > _LONGEST_SYMBOL and value.islower() and not _PUBLIC.fullmatch(value)
    return is_ordinary(value) and not is_words


def is_random(value: str) -> bool:
    """Whether it has too many characters outside words to be a product's or a country's code."""
    value = _judged(value)
    least = 12 if value.isupper() else 8
    if len(value) < least or _PUBLIC.fullmatch(value):
        return False
    is_grouped = _UUID.search(value) or _LICENCE_KEY.fullmatch(value)
    return bool(is_grouped) or _random_characters(value) >= least


def is_long_random(value: str) -> bool:
    """Whether it is one random string, of a key's length, and no UUID, path or file name."""
    value = _judged(value)
    return (
        bool(re.fullmatch(r"[\w+-]{32,}|[\w+/-]{32,}==?", value))
        and not (_UUID.search(value) or _PUBLIC.fullmatch(value))
        and _random_characters(value) >= 0.75 * len(value)
    )


def is_validation_message(value: str) -> bool:
    """Whether it is a form's message about a field, which APIs put under that field's name."""
    return bool(_VALIDATION_MESSAGE.search(_judged(value))) and not is_random(value)


def _judged(value: str) -> str:
    return value[:JUDGED_CHARACTERS].replace(MASK, "").replace(URL_MASK, "")


def _random_characters(value: str) -> int:
    return sum(len(piece) for piece in _PIECE.findall(value) if not _is_readable(piece))


def _is_readable(piece: str) -> bool:
    if not (parts := _NUMBERED.fullmatch(piece)):
        return False
    letters = parts[1] or parts[2]
    if len(letters) <= 6:
        return True
    if len(letters) >= 12 and len(_VOWEL.findall(letters)) < 0.26 * len(letters):
        return False
    # Random letters change their case far more often than the words of `camelCase` do.
    words = _WORD.findall(letters)
    return len(letters) >= 3.5 * len(words) and not any(map(_UNPRONOUNCEABLE.search, words))
