import json

import pytest

from pilothouse.redaction import MASK, Redactor, is_secret_key, storage_value

URL_MASK = "%5BREDACTED%5D"
redactor = Redactor()


def cases(*marked):
    """Double angle quotes mark what becomes the plain mask, single ones the encoded mask."""
    for text in marked:
        given = text.translate(dict.fromkeys(map(ord, "«»‹›")))
        expected = text
        for opening, closing, mask in (("«", "»", MASK), ("‹", "›", URL_MASK)):
            while opening in expected:
                start, end = expected.index(opening), expected.index(closing)
                expected = expected[:start] + mask + expected[end + 1 :]
        yield pytest.param(given, expected, id=given[:50])


URLS = list(
    cases(
        "https://‹ada›:‹p@ss›@example.test/a",
        "redis://:‹hunter2›@cache:6379/0",
        "https://‹ghp_abc›@example.test",
        "https://a.test/p?q=A%2fb+c&Access-Token=‹a.b-c›&page=2#top",
        "https://a.test/p#id_token=‹abc›&expires=3",
        "https://a.test/p?code=‹abc›&state=‹xyz›",
        "https://a.test/oauth/authorize?nonce=‹n›&scope=email",
        "https://a.test/sso?SAMLResponse=‹PHN+a/==›&RelayState=‹r›",
        "https://a.test/?user%5Bpassword%5D=‹x›&key=‹a;b›",
        "https://a.test/?next=https://b.test/?sig=‹s›",
        "https://a.test/?next=https%3A%2F%2Fb.test%2F%3Ftoken%3D‹abc›%26page%3D2&x=1",
        "- /url: /login/callback?state=‹s1›",
        "See [this](https://a.test/?token=‹abc›), or https://a.test/?key=‹k›.",
        '- link "Go" [ref=e1, url=https://a.test/?token=‹abc›]',
        '<a href="https://a.test/?a=1&amp;token=‹abc›">',
        r'{"u":"https:\/\/‹u›:‹p›@a.test\/?a=1\u0026token=‹abc›\u0026b=2"}',
    )
)
OUTPUT = list(
    cases(
        '{"apiKey" : "«a\\"b\\\\»", "n": 1.50, "n": 1e400, "id": 12345678901234567890}',
        '{"token":"«cut short»',
        "{'client_secret': '«a b»', user: 'ada'}",
        "{token: «abc», page: 2}",
        '[{"name":"Authorization","value":"«anything»"},{"name":"Accept","value":"x"}]',
        "OPENAI_API_KEY=«sk-1» HOME=/home/ada",
        'export DB_PASSWORD="«two words»"; run',
        "DATABASE_URL=«postgres://u:p@db/app?ssl=1»\r\nPORT=1",
        "PASSWORD=«a&b;c,d»",
        "[db]\npassword = «hunter»\n",
        "run --password=«hunter2» --fast",
        "user=ada&password=«a%26b+c»&remember=1",
        "password=«x»&user=ada",
        "grant_type=authorization_code&code=«abc»&state=«s»",
        "SAMLResponse=«PHN+a==»",
        "body=%7B%22password%22%3A%22‹a+b›%22%2C%22n%22%3A1%7D",
        '--b\r\nContent-Disposition: form-data; name="password"\r\n\r\n«a b»\r\n--b--',
        '<input type="hidden" name="csrf_token" value="«abc»">',
        "Authorization: Bearer «abc»\r\nAccept: */*",
        "authorization: Basic «abc»",
        "Authorization: «opaque»",
        'Authorization: Digest «username="ada", response="6629f"»\nHost: a',
        "X-Api-Key: «abcdef»\nHost: a",
        "Cookie: «a=1; b=2»\nHost: a",
        'curl -H "Set-Cookie: «sid=1; HttpOnly»" next',
        r'{"log":"a\nCookie: «sid=1»\nauth=«x»\nend"}',
        "sent Bearer «eyJhbGci.eyJzdWIi.c2ln».",
        "sent bearer «secret-token» twice",
        "Bearer «opaque»",
        '"token": «abc123»',
        '{"cut":"{\\"token\\":\\"«ab»","next":"token=\'«cd»","n":1}',
        "sent Basic «YWRhOnB3ZA==» twice",
        "the password: «hunter2» was refused",
    )
)
CLEAN = [
    "Send a bearer token. Bearer tokens expire; use Bearer authentication or Bearer token-based.",
    "Bearer token",
    "https://a.test/?q=password%3Areset&r=token:abc123",
    "Basic usage, Basic Authentication and basic HTML5",
    'WWW-Authenticate: Bearer realm="api"',
    "Invalid token: expected a name",
    "SyntaxError: Unexpected token '<'",
    "Cookie: a small file. Authorization: required for this page",
    "if (token === other) return tokens.map(token => token.id)",
    "const token = await next()",
    "HTTPS://Example.test:443/a/../b%7e?q=a+b%20c&&empty=&state=CA&monkey=1#Top",
    "https://blog.test/author/ada?state=draft&zipcode=1",
    "https://social.test/@ada?mail=a@b.test",
    '{"label":"Password: ","hint":"token=","next":1}',
    '{"code": 404, "key": "Enter", "max_tokens": 5, "hasPassword": true, "token": null}',
    '{"confirmationId":"c_8f3a2b9d41e07c55"} confirm c_8f3a2b9d41e07c55',
    "bypass=1 author=ada design=flat exit code=1",
]


@pytest.mark.parametrize(("given", "expected"), URLS + OUTPUT)
def test_only_the_secret_is_masked_in_program_output(given, expected):
    assert redactor.text(given) == expected
    assert redactor.text(expected) == expected


@pytest.mark.parametrize(("given", "expected"), URLS)
def test_urls_are_masked_in_page_text(given, expected):
    assert redactor.text(given, from_page=True) == expected


def test_page_text_keeps_its_examples():
    page = 'Set API_KEY=abc123, send "Authorization: Bearer abc123" or {"token": "abc123"}.'
    assert redactor.text(page, from_page=True) == page
    assert redactor.data({"token": page}, from_page=True) == {"token": page}


@pytest.mark.parametrize("text", CLEAN)
def test_clean_text_stays_byte_for_byte(text):
    assert redactor.text(text) == text


@pytest.mark.parametrize("secret", [12.5, ["a", "]"], {"a": {"b": '}"'}}])
def test_json_stays_json_when_the_secret_is_no_string(secret):
    masked = redactor.text(json.dumps({"auth": secret, "after": 1}))
    assert masked == json.dumps({"auth": MASK, "after": 1})


def test_data_is_masked_in_a_copy():
    def request(secret):
        return {
            "headers": [{"name": "Cookie", "value": secret}, {"name": "Accept", "value": "*/*"}],
            "cookies": [{"name": "sid", "value": secret}],
            "queryString": [{"name": "code", "value": secret}, {"name": "q", "value": "tea"}],
            "body": {"Refresh-Token": secret, "hasPassword": False, "code": 7, 3: None},
        }

    given = request("abc")
    assert redactor.data(given) == request(MASK)
    assert given == request("abc")


def test_deep_data_needs_no_recursion():
    value = {"token": "abc"}
    for _ in range(20_000):
        value = [value]
    masked = redactor.data(value)
    for _ in range(20_000):
        masked = masked[0]
    assert masked == {"token": MASK}


@pytest.mark.parametrize(
    "name", ["X-CSRF-Token", "apiKey", "API KEY", "Set-Cookie", "session_id", "user[password]"]
)
def test_secret_keys(name):
    assert is_secret_key(name)


@pytest.mark.parametrize("name", ["tokens", "author", "bypass", "key", "confirmationId", ""])
def test_ordinary_keys(name):
    assert not is_secret_key(name)


@pytest.mark.parametrize(
    ("key", "value", "shown"),
    [
        ("theme", "dark", True),
        ("app.colorScheme", '"high-contrast"', True),
        ("NEXT_LOCALE", "en-GB", True),
        ("timezone", "Europe/Paris", True),
        ("theme", "dark " * 40, False),
        ("theme", '{"token":"abc"}', False),
        ("theme", "eyJhbGciOiJIUzI1NiJ9.e30.c2ln", False),
        ("theme_token", "dark", False),
        ("user", "ada", False),
    ],
)
def test_storage_shows_only_plain_settings(key, value, shown):
    assert storage_value(key, value) == (value if shown else MASK)
