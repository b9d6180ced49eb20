import base64
import json
import re

import pytest

from pilothouse.redaction import MASK, PrivateValues, Redactor
from pilothouse.redaction.session_secrets import MAX_VALUES


def type_into(private, name, value, page_text="", **options):
    for length in range(1, len(value) + 1):
        private.add(value[:length], [name], page_text, **options)


def after_typing(name, value, page_text="", **options):
    private = PrivateValues()
    redactor = Redactor(private)
    type_into(private, name, value, page_text, **options)
    return redactor


def test_store_is_truthy_once_it_holds_something():
    private = PrivateValues()
    private.add("")
    assert not private
    private.add("a")
    assert private


@pytest.mark.parametrize(
    "spelling",
    [
        "it's <é> & 100%",
        "it's%20%3C%C3%A9%3E%20%26%20100%25",
        "it%27s+%3c%c3%a9%3e+%26+100%25",
        "it%2527s%2B%253C%25C3%25A9%253E%2B%2526%2B100%2525",
        r"it\u0027s \u003c\u00E9\u003e \u0026 100%",
        "it&#39;s &lt;&eacute;&gt; &amp; 100%",
    ],
)
def test_long_value_is_masked_in_every_spelling_even_on_the_page(spelling):
    redactor = after_typing("pw", "it's <é> & 100%")
    assert redactor.text(f"x{spelling}y", from_page=True) == f"x{MASK}y"


def test_pasted_key_is_masked_whole():
    private = PrivateValues()
    private.add("Ab3/" * 200)
    assert Redactor(private).text("Ab3%2F" * 200 + ".", from_page=True) == f"{MASK}."


def test_mask_of_a_private_value_is_encoded_in_a_url():
    redactor = after_typing("pw", "hunter2!")
    assert redactor.text("http://a.test/x?p=hunter2%21") == "http://a.test/x?p=%5BREDACTED%5D"


@pytest.mark.parametrize("typed", ["4242424242424242", "4242 4242 4242 4242"])
def test_card_number_is_masked_however_it_is_grouped(typed):
    redactor = after_typing("card", typed)
    shown = ["4242-4242-4242-4242", "4242+4242+4242+4242", "4242424242424242", 4242424242424242]
    assert redactor.data(shown, from_page=True) == [MASK] * 4
    assert redactor.text("Card ending 4242", from_page=True) == "Card ending 4242"


@pytest.mark.parametrize(
    "template",
    [
        "otp=@&x=1",
        '{"otp": "@"}',
        r'"{\"otp\":\"@\"}"',
        "d=%7B%22otp%22%3A%22@%22%7D",
        'name="otp"\r\n\r\n@\r\n--b',
        '<input name="otp" value="@">',
    ],
)
@pytest.mark.parametrize("code", ["7", "42", "482913"])
def test_short_value_is_masked_after_its_field_name(template, code):
    masked = after_typing("otp", code).text(template.replace("@", code), from_page=True)
    assert masked == template.replace("@", MASK)


def test_one_or_two_characters_are_masked_by_field_name_only():
    redactor = after_typing("otp", "42")
    given = {"otp": 42, "form": {"OTP": ["42"]}, "age": 42, "s": "42", "t": "otp=421 hotp=42"}
    assert redactor.data(given) == {**given, "otp": MASK, "form": {"OTP": [MASK]}}


def test_six_digit_code_is_masked_as_a_whole_token_only():
    redactor = after_typing("otp", "482913")
    assert redactor.data(["482913", 482913, {"482913": 1}]) == [MASK, MASK, {MASK: 1}]
    assert redactor.text(r"got 482913. x%3D482913 a\n482913") == (
        rf"got {MASK}. x%3D{MASK} a\n{MASK}"
    )
    unrelated = ["14829130", "0.482913", "482913.5", "a482913", 14829130]
    assert redactor.data(unrelated) == unrelated
    assert redactor.text("Code 482913", from_page=True) == f"Code {MASK}"


def test_masked_number_leaves_serialized_json_valid():
    redactor = after_typing("otp", "482913")

    def body(code):
        return json.dumps({"a": code, "b": [1, code], "c": json.dumps({"d": code}), "e": 1.5})

    assert redactor.text(body(482913)) == body(MASK)
    assert json.loads(redactor.text('["a, 482913, b"]')) == [f"a, {MASK}, b"]
    assert json.loads(redactor.text('{"a": ", 482913]"}')) == {"a": f", {MASK}]"}


def test_code_with_leading_zeros_is_masked_as_a_number():
    assert after_typing("otp", "004829").data([4829]) == [MASK]


def test_what_the_page_already_said_survives():
    page = "Welcome\nOrder 482913 shipped\nEnter your code"
    redactor = after_typing("otp", "482913", page)
    for kept in (page, json.dumps(page), "<p>Order 482913 shipped</p>", "Order 482913"):
        assert redactor.text(kept) == kept
    assert (
        redactor.text("Order 482913 shipped, sent 482913") == f"Order 482913 shipped, sent {MASK}"
    )
    assert redactor.text("482913") == MASK


def test_page_that_echoes_the_typing_earns_no_exception():
    private = PrivateValues()
    for length in range(1, 7):
        private.add("482913"[:length], ["otp"], f"You typed {'482913'[:length]}")
    assert Redactor(private).text("You typed 482913") == f"You typed {MASK}"


def test_drafts_are_masked_as_whole_strings_and_never_on_the_page():
    redactor = after_typing("pw", "sunflower-77")
    assert redactor.data(["sunflo", "sunflower-7"]) == [MASK, MASK]
    assert redactor.text('keys: "sunflower", pw=sunflow') == f'keys: "{MASK}", pw={MASK}'
    assert after_typing("hook", "https://a.test/x").text("https://a.test/") == "https://a.test/"
    assert redactor.text("A sunflower", from_page=True) == "A sunflower"
    assert redactor.data({"sun": "sunday"}) == {"sun": "sunday"}


def test_value_from_an_agent_does_not_touch_page_text():
    private = PrivateValues()
    private.add("administrator", ["pw"], typed_by_person=False)
    redactor = Redactor(private)
    assert redactor.text("Ask an administrator", from_page=True) == "Ask an administrator"
    assert redactor.text("administrator admin administrators") == f"{MASK} admin administrators"


@pytest.mark.parametrize(
    "later",
    [
        ["hunter2-x!", "hunter2-x"],
        ["hunter2-x"[:length] for length in range(8, -1, -1)],
        ["hunter2-x99"[:length] for length in range(1, 12)],
    ],
    ids=["typo erased", "field erased", "longer one typed afresh"],
)
def test_submitted_value_stays_masked_on_the_page(later):
    private = PrivateValues()
    type_into(private, "pw", "hunter2-x")
    for value in later:
        private.add(value, ["pw"])
    assert Redactor(private).text("is hunter2-x.", from_page=True) == f"is {MASK}."


def test_drafts_and_agents_never_push_a_final_value_out():
    private = PrivateValues()
    type_into(private, "pw", "first-secret")
    for number in range(60):
        type_into(private, "pw", f"{number}-another-long-password")
    for number in range(MAX_VALUES + 50):
        private.add(f"{number}-filled", [f"field{number}"], typed_by_person=False)
    held = [typed.value for typed in private]
    assert "first-secret" in held
    assert len(held) <= MAX_VALUES + 32


def test_keys_that_collapse_into_the_mask_lose_no_entry():
    private = PrivateValues()
    private.add("first-secret")
    private.add("second-secret")
    masked = Redactor(private).data({"first-secret": 1, "second-secret": 2}, from_page=True)
    assert masked == {MASK: 1, f"{MASK} (2)": 2}


def test_value_that_spells_the_mask_does_not_eat_it():
    redactor = after_typing("pw", "REDACTED")
    assert redactor.text(f"REDACTED {MASK}") == f"{MASK} {MASK}"


@pytest.mark.parametrize(
    ("typed", "page"), [("admin", ""), ("1234", ""), ("settings", "Your Settings"), ("東京", "")]
)
def test_common_word_or_short_number_is_masked_after_its_field_name_only(typed, page):
    redactor = after_typing("f", typed, page)
    elsewhere = {"url": f"http://a.test/{typed}/?id={typed}", typed: [typed, f"An {typed} here"]}
    assert redactor.data(elsewhere) == elsewhere
    assert redactor.data({"id": 1234}) == {"id": 1234}
    assert redactor.data({"f": typed, "pin": typed}) == {"f": MASK, "pin": MASK}


def test_other_word_is_masked_in_prose_but_not_in_a_path_or_a_key():
    redactor = after_typing("pet", "rosebud")
    assert redactor.text("You said rosebud.", from_page=True) == f"You said {MASK}."
    for kept in ("http://a.test/rosebud/", '{"rosebud": 1}', "rosebuds"):
        assert redactor.text(kept) == kept


@pytest.mark.parametrize("before", ["", "u", "u:", "user:"])
def test_value_is_masked_inside_base64(before):
    encoded = base64.b64encode(f"{before}Walrus-77>>?".encode()).decode()
    masked = after_typing("pw", "Walrus-77>>?").text(f"got {encoded} there", from_page=True)
    assert re.fullmatch(rf"got \w{{,{len(before) * 2}}}\[REDACTED] there", masked)


def test_value_is_masked_however_the_page_spaces_or_groups_it():
    note, iban = after_typing("a", "tide lamp\noak"), after_typing("b", "de89370400440532013000")
    assert note.text("tide  lamp oak, tide lamp<br>oak", from_page=True) == f"{MASK}, {MASK}"
    assert iban.text("DE89 3704 0044 0532 0130 00", from_page=True) == MASK


def test_editing_a_long_text_pushes_no_password_out():
    private = PrivateValues()
    type_into(private, "pw", "first secret of mine")
    private.add("", ["pw"])
    for number in range(2 * MAX_VALUES):
        private.add(f"Dear Ada, {'x' * number} yours", ["letter"])
    assert Redactor(private).text("first secret of mine", from_page=True) == MASK


def test_a_reader_keeps_every_value_while_others_are_added():
    private = PrivateValues()
    private.add("first-secret", ["a"])
    reading = iter(private)
    private.add("second-secret", ["a"])
    assert [typed.value for typed in reading] == ["first-secret"]


def test_a_code_among_other_words_is_masked_by_itself():
    redactor = after_typing("note", "The gate opens with Zebra-77 tonight")
    assert redactor.text("Zebra-77 is the gate's", from_page=True) == f"{MASK} is the gate's"


NOTE = "Please call the customer and tell her that the parcel went to the old address by mistake"


def pasted(value, page_text=""):
    private = PrivateValues()
    private.add(value, ["note"], page_text)
    return Redactor(private)


@pytest.mark.parametrize("unit", [f"{NOTE} ", "a + ", "Ab3/", "住所は"])
@pytest.mark.parametrize("before", ["", "note="])
def test_a_long_text_is_masked_where_a_page_cuts_it_short(unit, before):
    """Trying each way to read each word would never end."""
    value = (unit * 2000)[:3000]
    masked = pasted(value).text(f"{before}{value[:1500]}… more", from_page=True)
    assert re.fullmatch(rf"{before}\[REDACTED]\W*… more", masked)


@pytest.mark.parametrize("unit", ["+ ", "%25", "&amp;", "\\ "])
def test_a_long_text_that_can_be_read_in_two_ways_is_masked(unit):
    value = (unit * 600).strip()
    masked = pasted(value).text(f"{value[:500]}… or {value}.", from_page=True)
    assert masked.endswith(f"… or {MASK}.")


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("58213 40672\r\n\r\nBirkenweg 92\r\nKRTWPXMQ\n482913", "<li>{Birkenweg 92}<li>{482913}"),
        ("KRTWPXMQ\nZBNDHVLS\nQWFJCYGT", '["{KRTWPXMQ}", "{ZBNDHVLS}", "a\\n{QWFJCYGT}"]'),
        ("48219930 77140256 33981147", "Used: {77140256}. Left: 2"),
        ("Write to aunt@example.test about the will and the house", "<a>{aunt@example.test}</a>"),
        ("- safe is behind the painting\n- alarm word is pelican", "• {alarm word is pelican}"),
        (
            "cactus lunar bridge velvet orbit mango ski walnut ribbon eager fossil zoo",
            "<li>1. {cactus}<li>7. {ski}<li>12. {zoo}<a href=/bridge>",
        ),
        ("walnut ribbon eager fossil marble hammer", "{walnut ribbon eager fo}…"),
        (
            "患者は毎朝ひどい頭痛を訴えており、薬を一日三回飲む",
            "{患者は毎朝ひどい頭痛を訴えており、薬を一}…",
        ),
        ("\n".join(f"gate code {n}x" for n in range(200)), "Last: {gate code 199x}"),
    ],
)
def test_a_text_is_masked_where_a_page_shows_a_part(typed, shown):
    masked = pasted(typed).text(re.sub("[{}]", "", shown), from_page=True)
    assert masked == re.sub(r"\{.*?\}", MASK, shown)


def test_what_a_text_shares_with_the_site_stays_readable():
    page = "Thank you for your order, it ships on Friday\nCredit limit: 500"
    note = (
        "Thank you for your order, the gate is open\nCredit limit\nsee https://shop.example.test/a"
    )
    redactor = pasted(f"{note}\nsettings", page)
    for kept in (page, "the gate is shut", "https://shop.example.test/settings?a", "/settings/"):
        assert redactor.text(kept, from_page=True) == kept
    assert redactor.text("Thank you for your order, the gate…", from_page=True) == f"{MASK}…"


def test_a_few_words_that_were_searched_for_or_on_the_page_stay_readable():
    for redactor in (
        after_typing("q", "blue widget", searching=True),
        after_typing("q", "blue widget", "Blue widget, 3 left"),
    ):
        assert redactor.text("A blue widget, q=blue+widget") == f"A blue widget, q={MASK}"


@pytest.mark.parametrize("typed", ["j.keller7", "Rosebud"])
@pytest.mark.parametrize("style", [str.upper, str.lower, str.title])
def test_a_value_is_masked_as_a_style_shows_it(typed, style):
    assert after_typing("user", typed).text(f"Hi, {style(typed)}", from_page=True) == f"Hi, {MASK}"


@pytest.mark.parametrize("template", ["h: **@**", "**h**: @", "**h:** @", "h: `@`"])
def test_a_short_value_is_masked_after_its_name_in_markdown(template):
    masked = after_typing("h", "7391").text(template.replace("@", "7391"), from_page=True)
    assert masked == template.replace("@", MASK)


def test_a_typed_digit_is_not_taken_for_a_code():
    report = '{"pass":3,"url":"/?pin=3"}'
    assert after_typing("quantity", "3").text(report, from_page=True) == report
