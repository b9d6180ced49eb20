"""Reads the WHEN of `--since`."""

import re
from contextlib import suppress
from datetime import datetime, time, timedelta

EXAMPLES = "30m, 2h, 3d, today, yesterday, 14:30, 2027-01-02 or 2027-01-02T14:30"
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
_SPAN = re.compile(r"(\d{1,9}(?:\.\d{1,9})?) ?([smhdw]) ?")
_DAY_AND_TIME = re.compile(r"(today|yesterday)? ?(?:(\d\d?):(\d\d)(?::(\d\d))?)?")


def parse_when(text: str, now: datetime) -> float:
    """Returns the time that the text names, or raises `ValueError`. `now` is in local time.

    A time of day that is still to come means yesterday's.
    """
    words = " ".join(text.lower().split())
    with suppress(ValueError, OverflowError, OSError):
        if words and not _SPAN.sub("", words):
            ago = sum(float(number) * _SECONDS[unit] for number, unit in _SPAN.findall(words))
            return max(0, now.timestamp() - ago)
        if words and (match := _DAY_AND_TIME.fullmatch(words)):
            hour, minute, second = (int(part or 0) for part in match.groups()[1:])
            moment = datetime.combine(now, time(hour, minute, second))
            is_yesterday = match[1] == "yesterday" or (not match[1] and moment > now)
            return (moment - timedelta(days=is_yesterday)).timestamp()
        return max(0, datetime.fromisoformat(words.upper()).timestamp())
    raise ValueError(f"{text[:80]!r} is not a time. Write one like {EXAMPLES}")
