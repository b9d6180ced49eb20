"""Tells a countdown, a stopwatch or a progress from figures that identify a record."""

import re

_UNITS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
_AMOUNT = (
    r"(\d{1,6}) ?(d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:e[ck](?:ond)?s?)?)(?![a-z])"
)
_DURATION = re.compile(
    rf"(?<![\w.])(?:\d{{1,3}} ?%|\d{{1,3}}(?: ?: ?\d\d){{1,3}}|(?:{_AMOUNT},? ?)+"
    r"|(?<=\bin )\d{1,3}(?![\w.,]))",
    re.IGNORECASE,
)
_LAG_SECONDS = 2  # of a page's clock behind ours


def differ_by_time(before: str, after: str, seconds: float) -> bool:
    """Says whether two texts are the same, but for durations that have run on by `seconds`.

    A text must also have words of its own, or nothing would be left to tell its record by.
    """
    if before == after:
        return True
    rest = [_DURATION.sub("\0", text).replace(" ", "") for text in (before, after)]
    if rest[0] != rest[1] or not re.search(r"\w", rest[0]):
        return False
    pairs = zip(_DURATION.finditer(before), _DURATION.finditer(after), strict=False)
    return all(then[0] == now[0] or _has_run(then[0], now[0], seconds) for then, now in pairs)


def must_tick(before: str, after: str) -> bool:
    """Says whether two texts differ in a duration that, if it is a clock, changes each second."""
    if before == after:
        return False
    pairs = zip(_DURATION.finditer(before), _DURATION.finditer(after), strict=False)
    changed = [_read(now[0]) for then, now in pairs if then[0] != now[0]]
    return any(seconds and step == 1 for seconds, step in changed)


def _has_run(before: str, after: str, seconds: float) -> bool:
    (then, step), (now, _) = _read(before), _read(after)
    if before.endswith("%") or after.endswith("%"):
        return before[-1] == after[-1] and then < now < 100
    # A time of day that has grown is more likely another record's than a stopwatch's.
    if now > then and ":" in before and not before.startswith(("0:", "00")):
        return False
    return abs(abs(now - then) - seconds) <= step + _LAG_SECONDS or (not now and then <= seconds)


def _read(duration: str) -> tuple[int, int]:
    """Returns a duration in seconds, and the seconds in its smallest unit."""
    if amounts := re.findall(_AMOUNT, duration.lower()):
        units = [_UNITS[unit[0]] for _, unit in amounts]
        return sum(int(a) * unit for (a, _), unit in zip(amounts, units, strict=True)), min(units)
    parts = reversed(re.findall(r"\d+", duration))
    return sum(int(n) * unit for n, unit in zip(parts, reversed(_UNITS.values()), strict=False)), 1
