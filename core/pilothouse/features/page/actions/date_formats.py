"""Tells whether two texts are the same date or time of day, which a field may write its own way."""

import re

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_FILLERS = re.compile(r"\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(st|nd|rd|th)\b")
_TIME = re.compile(r"(\d\d?)(?::(\d\d)(?::(\d\d))?)? ?(?:([ap])\.?m\.?)?")

Date = tuple[int, int, int]


def is_same_moment(text: str, value: str) -> bool:
    """Says whether both texts can mean one date, or one time of day."""
    text, value = text.lower(), value.lower()
    if (time := _time_of(text)) and time == _time_of(value):
        return True
    given, got = _dates_of(text), _dates_of(value)
    # If neither says which number is the month, swapping the two would be another day.
    return given[0] == got[0] if len(given) == len(got) == 2 else bool(set(given) & set(got))


def _dates_of(text: str) -> list[Date]:
    """Lists what a text may mean, as year, month and day. Only English months are known."""
    parts = re.findall(r"[^\W\d]+|\d+", _FILLERS.sub("", text))
    numbers = [int(each) for each in parts if each.isdecimal() and len(each) <= 4]
    months = [_MONTHS.index(each[:3]) + 1 for each in parts if each[:3] in _MONTHS]
    if len(parts) != 3 or len(numbers) + len(months) != 3 or len(months) > 1:
        return []
    if numbers[0] > 999:
        return [(numbers[0], (months or numbers[1:])[0], numbers[-1])]
    if (year := numbers[-1]) <= 999:
        return []
    if months:
        return [(year, months[0], numbers[0])]
    return [(year, numbers[0], numbers[1]), (year, numbers[1], numbers[0])]


def _time_of(text: str) -> tuple[int, int, int] | None:
    found = _TIME.fullmatch(text.replace("\u202f", " "))
    if not found or not (found[2] or found[4]):
        return None
    hour = int(found[1]) % 12 + 12 * (found[4] == "p") if found[4] else int(found[1])
    return hour, int(found[2] or 0), int(found[3] or 0)
