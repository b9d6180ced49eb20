"""The masks of a file that a person has given to a page."""

import base64
import html
import json
import random

import pytest

from pilothouse.redaction import MASK, Redactor
from pilothouse.redaction.session_secrets import PrivateValues

ROWS = (f"Customer {n},c{n}@example.test,555 01{n},likes <b>tea</b>" for n in range(400))
CSV = "name,email,phone,notes\n" + "\n".join(ROWS) + "\nlast"
BINARY = random.Random(1).randbytes(9000)
AFTER = " Imported OK. Ticket 7781"


def masked(text, content):
    private = PrivateValues()
    private.protect_file(content)
    return Redactor(private=private).text(text, from_page=True)


@pytest.mark.parametrize(
    ("shown", "content"),
    [
        (CSV, CSV.encode()),
        (CSV[:2000], CSV.encode()),
        (" ".join(CSV.split()), CSV.encode()),
        (json.dumps(CSV)[1:-1], CSV.encode()),
        (html.escape(CSV), CSV.encode()),
        (base64.b64encode(CSV.encode()).decode(), CSV.encode()),
        (base64.b64encode(BINARY).decode(), BINARY),
    ],
    ids=["whole", "preview", "on one line", "JSON", "HTML", "base64", "binary"],
)
def test_a_file_is_masked_to_its_end_and_no_further(shown, content):
    assert masked(shown + AFTER, content) == MASK + AFTER


def test_words_that_a_page_shares_with_a_file_stay():
    text = "Name Email Phone Notes. Customer 7 likes tea."
    assert masked(text, CSV.encode()) == text


def test_two_files_that_start_alike_are_both_masked_to_their_ends():
    private, versions = PrivateValues(), [f"{CSV[:1000]} {end}" for end in ("old one", "new two")]
    for text in versions:
        private.protect_file(text.encode())
    assert [Redactor(private).text(text, from_page=True) for text in versions] == [MASK, MASK]
