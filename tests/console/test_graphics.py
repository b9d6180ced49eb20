"""The parsers and encoders behind real pixels."""

import random
from itertools import pairwise
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageChops
from textual.geometry import Size

from pilothouse_tui.graphics import answers
from pilothouse_tui.graphics.answers import AnswerFilter
from pilothouse_tui.graphics.sixel import SixelOutput
from pilothouse_tui.graphics.support import Support
from pilothouse_tui.graphics.tmux import client_of
from tests.harness.terminal_pictures import decode_sixel

KITTY_OK, CELL, SIXEL, NO_SIXEL = "\x1b_Gi=31;OK\x1b\\", "\x1b[6;19;9t", "\x1b[?63;1;4c", "\x1b[?4c"
ANSWERS = [KITTY_OK, "\x1bP>|kitty(0.41.1)\x1b\\", CELL, SIXEL, "\x1b[?2;0;1000;1000S"]
KEYS = ["y", "c", "6", "\x1b[A", "\x1b[6~", "\x1b[6;5~", "\x1bOP", "\x1b[?2026;2$y", "\x1b[<0;6;6M"]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(ANSWERS + KEYS), max_size=12), st.sets(st.integers(0, 150)))
def test_no_answer_becomes_keys_and_no_key_is_lost_wherever_input_is_cut(parts, cuts):
    answer_filter, text = AnswerFilter(), "".join(parts)
    for _ in range(len(parts) + 1):
        answer_filter.expect(60)
    edges = sorted({0, len(text), *(cut for cut in cuts if cut < len(text))})
    results = [answer_filter.feed(text[start:end]) for start, end in pairwise(edges)]
    assert "".join(keys for keys, _ in results) == "".join(each for each in parts if each in KEYS)
    assert [each for _, found in results for each in found] == [p for p in parts if p in ANSWERS]


def test_an_escape_waits_only_while_an_answer_is_due_and_joins_no_later_key(monkeypatch):
    clock = SimpleNamespace(now=0)
    monkeypatch.setattr(answers, "time", SimpleNamespace(monotonic=lambda: clock.now))
    answer_filter = AnswerFilter()

    def after(seconds, text):
        clock.now += seconds
        return answer_filter.feed(text)

    assert after(0, "\x1b") == ("\x1b", [])
    answer_filter.expect(60)
    answer_filter.expect(1)
    for then, keys in (((1, ""), "\x1b[27u"), ((0.3, "q"), "\x1b[27uq"), ((0, "q"), "\x1bq")):
        assert after(0, "\x1b") == ("", [])
        assert after(*then) == (keys, [])
    for part in ("\x1b", "", "[", "?62", ""):
        assert after(0.3, part) == ("", [])
    assert after(2, "c") == ("", ["\x1b[?62c"])


@pytest.mark.parametrize(
    ("heard", "protocol"),
    [
        ([KITTY_OK, CELL, SIXEL], "kitty"),
        (["\x1b_Gi=31;ENOTSUPPORTED\x1b\\", CELL, SIXEL], "sixel"),
        (["\x1bP>|WezTerm 20240203\x1b\\", CELL, SIXEL], "iterm2"),
        ([CELL, NO_SIXEL], None),
        (["\x1b[6;0;0t", SIXEL], None),
        (["\x1b[?c", "\x1b[?S", "\x1b[?1;3;0S"], None),
    ],
)
def test_the_protocol_follows_the_answers(heard, protocol):
    support = Support()
    for answer in heard:
        support = support.with_answer(answer)
    assert support.best_protocol == protocol


@pytest.mark.parametrize(
    ("answer", "has_sixel", "protocol"),
    [
        ("1|all|RGB|9|7|1|ghostty 1.1.3", False, "kitty"),
        ("1|on|RGB|9|7|1|kitty(0.26.5)", True, None),
        ("2|on|RGB|9|7|1|kitty(0.41.1)", True, None),
        ("1|off|RGB,sixel,title|9|7|1|XTerm(379)", True, "sixel"),
        ("1|off|RGB,sixel,title|9|7|1|XTerm(379)", False, None),
        ("1|off|RGB,sixel,title|0|7|1|XTerm(379)", True, None),
        ("1|on|RGB,title|9|7|1|XTerm(379)", True, None),
        ("", True, None),
    ],
)
def test_tmux_has_pictures_only_if_its_terminal_has(answer, has_sixel, protocol):
    assert client_of(answer, has_sixel).protocol == protocol


@pytest.mark.parametrize("seed", range(20))
def test_sixel_decodes_to_the_same_picture(seed):
    chance = random.Random(seed)
    image = Image.new("RGB", (chance.randint(1, 90), chance.randint(1, 40)))
    for _ in range(60):
        x, y = chance.randrange(image.width), chance.randrange(image.height)
        box = x, y, x + chance.choice((1, 2, 30)), y + chance.choice((1, 7))
        image.paste(tuple(chance.choice((0, 102, 255)) for _ in "rgb"), box)
    decoded = decode_sixel(SixelOutput(256, Size(1000, 1000)).encode(image))
    assert decoded.size == image.size
    assert max(most for _, most in ImageChops.difference(decoded, image).getextrema()) <= 3


def test_sixel_keeps_a_white_card_apart_from_a_pale_page():
    image = Image.linear_gradient("L").resize((200, 60)).convert("RGB")
    image.paste((244, 244, 244), (0, 0, 100, 60))
    image.paste((255, 255, 255), (20, 10, 80, 50))
    decoded = decode_sixel(SixelOutput(256, Size(1000, 1000)).encode(image))
    assert decoded.getpixel((50, 30))[0] - decoded.getpixel((5, 5))[0] > 6
