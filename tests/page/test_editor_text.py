"""What counts as an editor holding a text. No browser is needed."""

import pytest

from pilothouse.features.page.actions.editor_text import Match, compare, compare_view


@pytest.mark.parametrize(
    ("text", "found", "kind", "match"),
    [
        ("Hello\nyou", "Hello\n\nyou\u200b", {}, Match.SAME),
        ('"Wait..." -- Ann', "\u201cWait\u2026\u201d \u2014 Ann", {}, Match.REWRITTEN),
        ("Done :tada:", "Done 🎉", {}, Match.REWRITTEN),
        ("- milk\n- **eggs**", "milk\neggs", {"formatted": True}, Match.REWRITTEN),
        ("- milk", "milk", {}, Match.DIFFERENT),
        ("-5", "5", {"formatted": True}, Match.DIFFERENT),
        ("Done 🎉", "Done", {}, Match.DIFFERENT),
        ("Hello, you", "Hello you", {}, Match.DIFFERENT),
        ("if a:\n\tb\n", "if a:\n    b", {"is_code": True}, Match.SAME),
        ("if a:\n    b", "if a:\n        b", {"is_code": True}, Match.DIFFERENT),
    ],
)
def test_a_whole_text(text, found, kind, match):
    assert compare(text, found, **kind) is match


@pytest.mark.parametrize(
    ("text", "before", "after", "match"),
    [
        ("a()\nb()", "1\nold()", "1\na()\n2\nb()", Match.SAME),
        ("a()", "old()\nPython", "a()\nPython", Match.SAME),
        ("a()", "old()\nLine 1", "a()\nLine 2", Match.SAME),
        ("", "1\nold()", "1", Match.SAME),
        ("a()\nb()\nc()", "old()", "b()\nc()", Match.IN_PART),
        ("a()", "old()", "a()old()", Match.DIFFERENT),
        ("a()", "old()", "old()\na()", Match.DIFFERENT),
        ("a()", "old()", "old()", Match.DIFFERENT),
    ],
)
def test_a_view(text, before, after, match):
    assert compare_view(text, before, after) is match
