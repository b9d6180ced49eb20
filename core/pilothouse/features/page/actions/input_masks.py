"""Tells whether a field's value is the text that it was given, as an input mask formats it."""

import re
from decimal import Decimal

from pilothouse.features.page.actions.date_formats import is_same_moment

_INVISIBLE = re.compile("[\u200b\u200c\u200d\u200e\u200f\u2060\ufeff]")
_MARKS = r"[\s!-/:-@\[-`{-~€£¥₹]"
_SEPARATORS = set("-/().,:")
_LONG_CODE = 7  # digits: a phone number, a card or a date, in which no separator has a meaning
_SIGN = r"[$€£¥₹₩₽₺₪%]"
_FIGURE = r"(?P<figure>[.,]?\d(?:[\d.,'\u2019\s]*\d)?)"
_AMOUNT = re.compile(rf"(?P<minus>-)?{_SIGN}?\s?(?P<less>-)?{_FIGURE}\s?{_SIGN}?")
_PHONE = re.compile(r"\+?[\d ()./-]+")
_UNIT = re.compile(rf"^[A-Za-z]{{1,3}}\.?(?=\s|{_SIGN})|\s[^\W\d]{{1,3}}[.²³]?$")


def is_reformatted(text: str, value: str) -> bool:
    """Says whether `value` is only `text` in another format.

    Spacing, punctuation, capitals, a unit, padding and a prefix may be added. Nothing may change
    the meaning.
    """
    text, value = strip_invisible(text).strip(), strip_invisible(value).strip()
    if text == value:
        return True
    if not strip_formatting(text):
        # An empty mask still shows its pattern.
        return not strip_formatting(value) and text in value
    wanted, found = _amounts(text), _amounts(_UNIT.sub("", value).strip())
    if wanted and found:
        return wanted[0] in found or (text in value and wanted[-1] in found)
    return (
        _is_padded(text, value)
        or is_same_moment(text, value)
        or _is_same_phone_number(text, value)
        or any(_has_same_characters(text, each) for each in (value, _without_prefix(text, value)))
    )


def strip_invisible(text: str) -> str:
    """Removes zero-width characters and direction marks."""
    return _INVISIBLE.sub("", text)


def strip_formatting(text: str) -> str:
    """Removes spaces, punctuation and currency signs, and folds the letter case."""
    return re.sub(_MARKS, "", strip_invisible(text)).casefold()


def _is_padded(text: str, value: str) -> bool:
    """Says whether the parts of a code, a date or a time are the same but for zeros in front.

    A date may also gain its century.
    """
    if not all(re.fullmatch(r"\d+( ?[-/.:] ?\d+)*", each) for each in (text, value)):
        return False
    given, got = re.findall(r"\d+", text), re.findall(r"\d+", value)
    if len(given) != len(got):
        return False
    if len(got) == 3 and len(given[2]) == 2 and re.fullmatch(r"(19|20)\d\d", got[2]):
        got[2] = got[2][2:]
    if len(got) == 2 and "." in text + value and given[1] != got[1]:
        return False  # 12.5 is not 12.05
    return all(ours.zfill(len(theirs)) == theirs for ours, theirs in zip(given, got, strict=True))


def _is_same_phone_number(text: str, value: str) -> bool:
    """Says whether one is the other with its country's code, or with the trunk's zero."""
    if not all(_PHONE.fullmatch(each) for each in (text, value)):
        return False
    given, got = strip_formatting(text), strip_formatting(value)
    if min(len(given), len(got)) < _LONG_CODE or (text[0] == "+" and value[0] == "+"):
        return False
    if "+" not in (text[0], value[0]):
        return got == f"0{given}"
    whole, national = (given, got) if text[0] == "+" else (got, given)
    # A mask that only drops the code has lost the country. One that adds a zero has its own.
    if text[0] == "+" and national[0] != "0":
        return False
    return bool(re.fullmatch(rf"\d{{1,3}}0?{national.removeprefix('0')}", whole))


def _without_prefix(text: str, value: str) -> str:
    """Removes a URL's scheme, a country's code or a series such as `INV-` from before a value."""
    series = r"|[A-Z]{1,5}[-#/] ?" if text[0].isdigit() else ""
    return re.sub(rf"^(https?://|\+\d{{1,3}}\b{series})", "", value)


def _amounts(text: str) -> list[Decimal]:
    """Lists what a text may mean as a number, the English reading first.

    A leading zero makes it a code and not a number.
    """
    amount = _AMOUNT.fullmatch(text)
    if not amount or re.match(r"0\d", amount["figure"]):
        return []
    figure = re.sub(r"['\u2019\s]", "", amount["figure"])
    readings: list[Decimal] = []
    for group, point in (",.", ".,"):
        whole = rf"\d*|[1-9]\d{{0,2}}(\{group}\d{{2,3}})*\{group}\d{{3}}"
        if re.fullmatch(rf"({whole})(\{point}\d+)?", figure) and not (readings and "," in figure):
            sign = "-" if amount["minus"] or amount["less"] else ""
            readings.append(Decimal(sign + figure.replace(group, "").replace(point, ".")))
    return readings


def _has_same_characters(text: str, value: str) -> bool:
    """Says whether letters and digits are the same, and each mark kept or harmlessly changed."""
    letters = strip_formatting(text)
    if letters != strip_formatting(value):
        return False
    long_code = sum(map(str.isdigit, letters)) >= _LONG_CODE
    for place, (given, got) in enumerate(zip(_gaps(text), _gaps(value), strict=True)):
        lost = set("".join(given.split())) - set(got)
        if not lost and (got or not given):
            continue
        if not any(map(str.isdigit, letters[max(place - 1, 0) : place + 1])):
            return False
        swapped = got and lost <= _SEPARATORS and 0 < place < len(letters)
        dropped = long_code and lost <= (_SEPARATORS - set(".,") if place else set("+("))
        if lost and not (swapped or dropped):
            return False
    return True


def _gaps(text: str) -> list[str]:
    """Lists the marks before each letter or digit, and those after the last."""
    return re.split(f"(?!{_MARKS}).", text.casefold())
