"""What counts as a field holding a text. No browser is needed."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pilothouse.browser.fields import FormField
from pilothouse.features.page.actions.fields import appended, holds


def field(value, type="text", **more):
    return FormField(type, value, private=False, names=[], max_length=-1, focused=True, **more)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1234", "1.234"),
        ("1234.5", "$1,234.50"),
        ("1234,5", "1 234,50 €"),
        ("1.234", "1.234,00"),
        ("1,234", "1234"),
        ("150000", "₹1,50,000"),
        ("12", "USD 12.00"),
        ("12", "R$ 12,00"),
        ("-5", "-$5.00"),
        ("75", "75 kg"),
        ("415.555.0123", "(415) 555-0123"),
        ("(415) 555-0123", "4155550123"),
        ("4155550123", "+1 (415) 555-0123"),
        ("25.12.2026", "25/12/2026"),
        ("25122026", "25.12.2026"),
        ("1226", "12 / 26"),
        ("4111-1111-1111-1111", "4111111111111111"),
        ("sw1a 1aa", "SW1A1AA"),
        (" Ada ", "Ada"),
        ("4/29", "04/29"),
        ("1.2.30", "01.02.2030"),
        ("9:30", "09:30:00"),
        ("9pm", "21:00"),
        ("2031-04-09", "04/09/2031"),
        ("9/4/2031", "Wed, April 9th, 2031"),
        ("42", "INV-42"),
        ("example.com", "https://example.com"),
        ("7700900123", "07700 900123"),
        ("07700900123", "+44 7700 900123"),
        ("", "(___) ___-____"),
    ],
)
def test_a_mask_that_only_reformats(text, value):
    assert holds(field(value), text)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("12,50", "1250"),
        ("12.50", "1,250"),
        ("1250", "12,50"),
        ("1.234", "1234"),
        ("12.500", "12,500"),
        ("-5", "5"),
        ("5", "-5"),
        ("5", "5k"),
        ("75kg", "75"),
        ("007", "7"),
        ("12.5", "12.05"),
        ("4/29", "40/29"),
        ("9:30", "9:30 PM"),
        ("09/04/2031", "04/09/2031"),
        ("2031-04-09", "9 May 2031"),
        ("07700900123", "7700900123"),
        ("+17700900123", "+44 7700 900123"),
        ("Lee", "Ann Lee"),
        ("1/2", "12"),
        ("192.168.1.1", "19216811"),
        ("ann+shop@example.com", "annshop@example.com"),
        ("ann.lee@example.com", "annlee@example.com"),
        ("ann_1", "ann1"),
        ("Ann Lee", "AnnLee"),
        ("Ada Lovelace", "Ada L"),
        ("4155550123", "(415) 555-012_"),
        ("Nor", "Norway"),
        ("?", ""),
        ("", "old"),
    ],
)
def test_a_change_of_meaning(text, value):
    assert not holds(field(value), text)


def test_kinds_of_field():
    assert not holds(field("ADA", "password"), "ada")
    assert holds(field("ann@xn--bcher-kva.example", "email"), "ann@bücher.example")
    assert holds(field("1000", "number"), "1e3")
    assert holds(field("Norway", suggested="way"), "Nor")


@pytest.mark.parametrize(
    ("before", "text", "after", "went_in"),
    [
        ("__/__/____", "25122026", "25/12/2026", True),
        ("1,234", "5", "12,345", True),
        ("Ada", " L", "Ada L", True),
        ("Ada", "!", "Ada", False),
        ("Ada", "m", "m", False),
    ],
)
def test_typing_at_the_end(before, text, after, went_in):
    assert appended(field(before), field(after), text) == went_in


@settings(derandomize=True, deadline=None)
@given(st.text("0123456789.,-' $ßé\n\u200b"), st.sampled_from("ab"))
def test_a_lost_letter_is_never_formatting(text, letter):
    assert not holds(field(text), text + letter)
