"""Masks payment card numbers, which it recognises by their length and their check digit."""

import re

from pilothouse.redaction.spans import MASK

_NUMBER = re.compile(r"(?<![\w.-])[2-6]\d{3}(?:[ -]?\d){9,15}(?![\w-]|\.\d)", re.ASCII)


def mask_cards(text: str) -> str:
    return _NUMBER.sub(lambda found: MASK if _passes_check(found[0]) else found[0], text)


def _passes_check(number: str) -> bool:
    """Apply Luhn's check: from the right, every second digit counts as its double's digits."""
    digits = [int(each) for each in reversed(number) if each.isdigit()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * each, 10)) for each in digits[1::2])) % 10 == 0
