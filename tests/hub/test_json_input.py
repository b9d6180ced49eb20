import pytest

from pilothouse.base.json_input import parse_json

SAVED = '\r\n{\r\n\t"args": ["fill", "#a", "café"]\r\n}\r\n\r\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_as_editors_save_it(encoding):
    for given in (SAVED.encode(encoding), "\ufeff" + SAVED):
        assert parse_json(given) == {"args": ["fill", "#a", "café"]}


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ('{"secret": 1,\n}', "line 2"),
        ('{"secret": NaN}', "not JSON"),
        ('{"secret": "café"}'.encode("cp1252"), "utf-8"),
    ],
)
def test_a_refusal_names_the_cause_and_quotes_nothing(given, words):
    with pytest.raises(ValueError, match=words) as problem:
        parse_json(given)
    assert "secret" not in str(problem.value)
