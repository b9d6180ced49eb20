import copy
import html
import json
from urllib.parse import quote, quote_plus

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pilothouse.redaction import MASK, PrivateValues, Redactor

seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=100,
    suppress_health_check=list(HealthCheck),
)

PIECES = [
    *"\"'\\=:&?#/@{}[](),;.% \n",
    *["token", "auth", "Cookie: ", "Bearer ", "Basic ", "http://", "code", "state", "otp", "abc1"],
    *['"pass":', "key", "user=", "x7k2p9q4", "eyJhbGciOiJub25lIn0", ".eyJzdWIiOjF9."],
    *['"token":', '\\"', "%3D", "%22", "482913", "482", "hunter2!", MASK, "%5BREDACTED%5D"],
]
tangles = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)


def json_values(strings, keys):
    return st.recursive(
        st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | strings,
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3),
        max_leaves=8,
    )


harmless = json_values(st.text("ab \"\\'{}[]:,=é\n"), st.sampled_from(["id", "code", "tokens"]))


def signed_in():
    private = PrivateValues()
    for name, value in (("pw", "hunter2!"), ("otp", "482913")):
        for length in range(1, len(value) + 1):
            private.add(value[:length], [name])
    return Redactor(private)


redactor = signed_in()


@seeded
@given(tangles, st.booleans())
def test_text_is_idempotent_and_never_shows_the_password(text, from_page):
    once = redactor.text(text, from_page=from_page)
    assert "hunter2!" not in once
    assert redactor.text(once, from_page=from_page) == once


@seeded
@given(json_values(tangles, tangles), st.booleans())
def test_data_is_idempotent_and_leaves_its_input_alone(value, from_page):
    before = copy.deepcopy(value)
    once = redactor.data(value, from_page=from_page)
    assert value == before
    assert "hunter2!" not in json.dumps(once)
    assert redactor.data(once, from_page=from_page) == once


@seeded
@given(harmless, st.text(min_size=1) | st.integers(), st.integers(0, 3), st.sampled_from([None, 2]))
def test_only_the_secret_changes_at_any_depth_of_escaping(other, secret, depth, indent):
    def serialized(password):
        text = json.dumps({"a": other, "password": password, "z": other}, indent=indent)
        for _ in range(depth):
            text = json.dumps({"body": text})
        return text

    assert Redactor().text(serialized(secret)) == serialized(MASK)


VALUES = ["ETH", "p2", "gold card", "hunter2", "q8Zr2LmX0vTb", "is too short", "café crème", ""]
NAMES = ["token", "credentials", "password", "access", "nextPageToken", "key", "id", "label"]


@seeded
@given(json_values(st.sampled_from(VALUES), st.sampled_from(NAMES)), st.sampled_from([None, 2]))
def test_data_and_its_json_text_are_masked_alike(value, indent):
    """A reply holds both, so a secret that either shows is out."""
    text = json.dumps(value, indent=indent).replace("Infinity", "1")
    assert json.loads(Redactor().text(text)) == Redactor().data(json.loads(text))


@seeded
@given(tangles, tangles, st.booleans())
def test_a_jwt_is_masked_whatever_surrounds_it(before, after, from_page):
    jwt = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJhZGEifQ.Xk3-v9_Qm2LrT8wYb5NcZ0aHs7dJf4Gp"
    assert jwt[-16:] not in redactor.text(before + jwt + after, from_page=from_page)


@seeded
@given(tangles)
def test_secret_in_a_json_string_leaves_the_rest_of_the_json_alone(text):
    masked = json.loads(redactor.text(json.dumps({"message": text, "after": [1.5, "x"]})))
    assert masked["after"] == [1.5, "x"]


SPELLINGS = [
    str,
    html.escape,
    quote_plus,
    lambda value: quote(value, safe="!'()*"),
    lambda value: json.dumps(value)[1:-1],
    lambda value: json.dumps(json.dumps(value, ensure_ascii=False)[1:-1])[1:-1],
    lambda value: quote(json.dumps(value)[1:-1], safe=""),
]


def is_rare(value):
    return len("".join(value.split())) >= 8


@seeded
@given(st.text("aZ5 \n\"'\\/%&+<é😀", min_size=8, max_size=60).map(str.strip).filter(is_rare))
def test_long_value_is_masked_in_each_spelling(value):
    private = PrivateValues()
    private.add(value)
    for encode in SPELLINGS:
        masked = Redactor(private).text(f"| {encode(value)} |", from_page=True)
        assert masked.replace(" ", "") == f"|{MASK}|"
