"""Whatever is sent, compiling it gives a plan or a typed failure."""

from contextlib import suppress
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from pilothouse.base.failures import Failure
from pilothouse.pipeline.plan import compile_plan
from pilothouse.pipeline.verbs.global_flags import GLOBAL_FLAGS
from pilothouse.pipeline.verbs.help import entries

QUICK = settings(derandomize=True, max_examples=600, deadline=None, database=None)
FOLDER = Path("/nowhere")
ODD = ["--", "", " ", "0", "-1", "1e999", "²", "{}", "a.test", "http://[", "~nobody/x", "\0", "to"]


@st.composite
def commands(draw):
    verb = draw(st.sampled_from(entries()))
    flags = [flag.name for flag in (*verb.flags, *verb.flags, *GLOBAL_FLAGS)]
    word = st.sampled_from(ODD) | st.sampled_from(flags) | st.text(max_size=8)
    return [*verb.name.split(), *draw(st.lists(word, max_size=4))]


@QUICK
@given(commands())
def test_any_words(args):
    with suppress(Failure):
        assert compile_plan({"args": args}, FOLDER).echo()


KEYS = st.sampled_from(["args", "job", "steps", "action", "qa", "url", "semanticAction", "script"])
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from(["open", "click", "a.test", ""]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=2),
    max_leaves=6,
)


@QUICK
@given(JSON)
def test_any_json(raw):
    with suppress(Failure):
        assert compile_plan(raw, FOLDER).steps


@QUICK
@given(st.text() | st.sampled_from([flag.name for flag in GLOBAL_FLAGS]))
def test_text_after_two_dashes_arrives_unchanged(text):
    (step,) = compile_plan({"args": ["fill", "--", "#a", text]}, FOLDER).steps
    assert step.values["text"] == text
