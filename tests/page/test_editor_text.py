"""What counts as an editor holding a text. No browser is needed."""

import pytest

from pilothouse.features.page.actions.editor_text import Agreement, compare, compare_view


@pytest.mark.parametrize(
    ("text", "found", "kind", "match"),
    [
        ("Hello\nyou", "Hello\n\nyou\u200b", {}, Agreement.SAME),
        ('"Wait..." -- Ann', "\u201cWait\u2026\u201d \u2014 Ann", {}, Agreement.REWRITTEN),
        ("Done :tada:", "Done 🎉", {}, Agreement.REWRITTEN),
        ("- milk\n- **eggs**", "milk\neggs", {"formatted": True}, Agreement.REWRITTEN),
        ("- milk", "milk", {}, Agreement.DIFFERENT),
        ("-5", "5", {"formatted": True}, Agreement.DIFFERENT),
        ("Done 🎉", "Done", {}, Agreement.DIFFERENT),
        ("Hello, you", "Hello you", {}, Agreement.DIFFERENT),
        ("if a:\n\tb\n", "if a:\n    b", {"is_code": True}, Agreement.SAME),
        ("if a:\n    b", "if a:\n        b", {"is_code": True}, Agreement.DIFFERENT),
    ],
)
def test_a_whole_text(text, found, kind, match):
    assert compare(text, found, **kind) is match


@pytest.mark.parametrize(
    ("text", "before", "after", "match"),
    [
        ("a()\nb()", "1\nold()", "1\na()\n2\nb()", Agreement.SAME),
        ("a()", "old()\nPython", "a()\nPython", Agreement.SAME),
        ("a()", "old()\nLine 1", "a()\nLine 2", Agreement.SAME),
        ("", "1\nold()", "1", Agreement.SAME),
        ("a()\nb()\nc()", "old()", "b()\nc()", Agreement.IN_PART),
        ("a()", "old()", "a()old()", Agreement.DIFFERENT),
        ("a()", "old()", "old()\na()", Agreement.DIFFERENT),
        ("a()", "old()", "old()", Agreement.DIFFERENT),
    ],
)
def test_a_view(text, before, after, match):
    assert compare_view(text, before, after) is match
