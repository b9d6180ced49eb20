"""What is read is what runs."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len

from pilothouse_tui.features.requests.source import diff_lines, resembles, source_lines
from pilothouse_tui.shell.status_text import one_line
from pilothouse_tui.widgets.lines import MARKER, text_lines, url_styles

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)
sources = st.lists(st.sampled_from(["a();", "b();", "// c", "  d = 'é';", ""])).map("\n".join)


@pytest.mark.parametrize(
    "hidden", "\x00\x1b\x7f\x85\xa0\xad\u200b\u200d\u202e\u2066\u3164\ufe0f\ufeff\U000e0041"
)
def test_an_invisible_character_becomes_a_marker(hidden):
    [line] = source_lines(f"a{hidden}b", "javascript")
    assert line.text == f"a‹U+{ord(hidden):04X}›b"
    assert set(line.styles[1:-1]) == {MARKER}


def test_typed_text_cannot_pass_for_a_marker():
    [line] = source_lines("‹U+200B›", "javascript")
    assert MARKER not in line.styles


@pytest.mark.parametrize("line_break", ["\r", "\r\n", "\u2028", "\u2029"])
def test_code_after_any_line_break_is_not_drawn_as_comment(line_break):
    lines = source_lines(f"// fine{line_break}steal()", "javascript")
    assert lines == source_lines("// fine\nsteal()", "javascript")
    assert [(line.label, line.text) for line in lines] == [("1", "// fine"), ("2", "steal()")]
    assert lines[0].styles[-1] != lines[1].styles[0]
    assert one_line(f"// fine{line_break}steal()") == "// fine↵ steal()"


@seeded
@given(st.text(), st.integers(2, 40), st.booleans())
def test_wrapping_loses_nothing_and_fits(text, width, prose):
    for line in text_lines(text) if prose else source_lines(text, "javascript"):
        rows = [line.cut(*span).plain for span in line.wrap(width)]
        assert "".join(rows) == line.text
        assert max(map(cell_len, rows)) <= width


@seeded
@given(sources, sources)
def test_a_diff_holds_both_versions_whole(denied, body):
    lines = diff_lines(denied, body, "javascript")
    for version, others in ((body, "−"), (denied, "+")):
        kept = [line.text for line in lines if not line.label.startswith(others)]
        assert kept == [line.text for line in source_lines(version, "javascript")]


def test_a_diff_points_into_a_long_line():
    _, added = diff_lines(f"{'x' * 500}1{'y' * 500}", f"{'x' * 500}22{'y' * 500}", "text")
    assert [index for index, style in enumerate(added.styles) if style] == [500, 501]


def test_only_a_similar_script_opens_as_a_diff():
    assert resembles("emit(document.cookie)", "emit(document.title)")
    assert not resembles("await browser(['snapshot']);\n" * 50, "emit(1)")


def test_source_that_defeats_the_lexer_is_still_shown_whole():
    source = '"' + '\\"' * 32_000
    assert [line.text for line in source_lines(source, "javascript")] == [source]


def test_the_real_host_of_a_url_stands_out():
    url = "https://bank.example@evil.example/bank.example"
    marked = (character for character, style in zip(url, url_styles(url), strict=True) if style)
    assert "".join(marked) == "evil.example"
