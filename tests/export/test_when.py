"""The WHEN of `--since`."""

import random
from contextlib import suppress
from datetime import datetime

import pytest

from pilothouse.cli.when import parse_when

NOW = datetime(2027, 1, 2, 15, 0)


def test_each_form_names_its_time():
    for text, expected in {
        "30m": "2027-01-02 14:30",
        " 1H 30M": "2027-01-02 13:30",
        "1.5d": "2027-01-01 03:00",
        "Today": "2027-01-02",
        "YESTERDAY": "2027-01-01",
        "yesterday 9:05": "2027-01-01 09:05",
        "14:30": "2027-01-02 14:30",
        "23:10:05": "2027-01-01 23:10:05",
        "2026-12-24": "2026-12-24",
        "2026-12-24 18:00": "2026-12-24 18:00",
        "2026-12-24t18:00z": "2026-12-24 18:00+00:00",
        "999999999w": "1970-01-01 00:00+00:00",
    }.items():
        assert parse_when(text, NOW) == datetime.fromisoformat(expected).timestamp(), text


@pytest.mark.parametrize("text", ["", "30", "-2h", "3mo", "24:30", "2027-02-30", "nand"])
def test_anything_else_is_refused_with_examples(text):
    with pytest.raises(ValueError, match=r"is not a time.*yesterday"):
        parse_when(text, NOW)


def test_no_text_raises_another_error():
    pieces = [*"019:-+. tzwm٣\0\ud800", "today", "0001-01-01", "9999-12-31", "23:59", "9" * 12]
    generator = random.Random(1)
    for _ in range(5000):
        with suppress(ValueError):
            assert (
                parse_when("".join(generator.choices(pieces, k=generator.randint(1, 5))), NOW) >= 0
            )
