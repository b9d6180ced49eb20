import json
from base64 import b64encode, encodebytes
from urllib.parse import quote, quote_plus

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
        "https://a.test/p?code=‹abc123›&state=‹xyz›",
        "https://a.test/callback?code=‹abc›&state=‹xyz›",
        "https://a.test/?code=‹SplxlOBeZQQYbYS6WxSbIA›&state=‹xyz›",
        "https://a.test/verify-email?code=‹4821›&lang=de",
        "https://a.test/wp-login.php?action=rp&key=‹abc123›",
        "https://a.test/?user=ada&pass=‹1234›",
        "https://a.test/?key=‹6f1c2b0e-58a1-4c1d-9d55-0b3f7a2c9e11›&code=USD",
        "https://a.test/?key=‹K7M2Q-PWNL4-RB8TE-XCHRV-LQDBU›",
        "https://a.test/job/build?token=‹nightly-deploy›",
        "https://a.test/?access=‹q8Zr2LmX0vTb›",
        "https://a.test/oauth/authorize?nonce=‹n›&scope=email",
        "https://a.test/sso?SAMLResponse=‹PHN+a/==›&RelayState=‹r›",
        "https://a.test/?user%5Bpassword%5D=‹x›&apikey=‹a;b›",
        "https://a.test/?next=https://b.test/?sig=‹s3%2Bx9Qk›",
        "https://a.test/?next=https%3A%2F%2Fb.test%2F%3Ftoken%3D‹abc123›%26page%3D2&x=1",
        "- /url: /login/callback?state=‹s1›",
        "See [this](https://a.test/?token=‹abc123›), or https://a.test/?key=‹k9x2m4q7›.",
        '- link "Go" [ref=e1, url=https://a.test/?token=‹abc123›]',
        '<a href="https://a.test/?a=1&amp;token=‹abc123›">',
        r'{"u":"https:\/\/‹u›:‹p›@a.test\/?a=1\u0026token=‹abc123›\u0026b=2"}',
    )
)
OUTPUT = list(
    cases(
        '{"apiKey" : "«a\\"b\\\\»", "n": 1.50, "n": 1e400, "id": 12345678901234567890}',
        '{"password":"«cut short»',
        "{'client_secret': '«a b»', user: 'ada'}",
        "{token: «abc123», page: 2}",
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
        r'{"log":"a\nCookie: «sid=1»\nauth=«x7k2p9»\nend"}',
        "sent Bearer «eyJhbGci.eyJzdWIi.c2ln».",
        "sent bearer «secret-token» twice",
        "Bearer «opaque»",
        '"token": «abc123»',
        '{"cut":"{\\"secret\\":\\"«ab»","next":"secret=\'«cd»","n":1}',
        "sent Basic «YWRhOnB3ZA==» twice",
        "the password: «hunter2» was refused",
        "password=«1234» pass=41",
        "BOT_TOKEN=«changeme» run --token=«nightly-deploy»",
        "user=ada pass=«hunter»",
        "X-Auth: «9f86d081884c7d659a2f»\nHost: a",
        "remember=1&code=«482913»",
        "sent Basic «YWRhOnDkc3N3b3Jk» twice",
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
    "tests done: pass=41 fail=0",
    "pass=12500 token=ETH auth=none PWD=/home/ada",
    "x.withCredentials=!0,x.send()",
    "Basic Outputs",
    "{token: ETH, pass: 3}",
    "code=USD&key=price",
    "https://a.test/rates?code=USD&key=price",
    "https://a.test/login?next=/rates?code=USD&key=price",
    "https://a.test/?code=US&state=CA&key=created_at&token=usdc",
    "https://a.test/?code=SUMMER2024&key=PROJ-1234&state=open",
    "https://a.test/?code=4006381333931&key=caf%C3%A9+cr%C3%A8me",
    "https://a.test/?next=%2Frates%3Fcode%3DUSD%26key%3Dprice",
    "https://a.test/?pageToken=CiAKGjBpNDd2Nmp2Zml2cXRwYjBpOXA&$skiptoken=X8f3a2b9d41e07c55",
    'class="sk-fading-circle-with-a-long-name task-5f2b8c1d9e7a4b3c8d6e0f1a2b3c4d5e"',
    "A key begins with -----BEGIN PRIVATE KEY----- and ends with -----END PRIVATE KEY-----.",
    "-----BEGIN PUBLIC KEY-----\nMCowBQYDK2VwAyEAGb9ECWmEzf6FQbrBZ9w7lshQhqowtrbLDFw4rXAxZuE=",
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
    assert redactor.text(text, from_page=True) == text


OPAQUE = "q8Zr2LmX0vTb7NcY4sKd"


@pytest.mark.parametrize(
    "record",
    [
        {"pass": 3, "fail": 0, "user": "ada"},
        {"pass": 1250000, "token": 50256, "sessionId": 12, "auth": 0.5},
        {"pass": "Stelvio", "token": "ETH", "sig": "1 tablet daily", "auth": "oauth2"},
        {"token": "café", "signature": "Kind regards,\nAda Lovelace, room 1815"},
        {"token": "color.blue.500", "credentials": "same-origin", "key": "Enter"},
        {"credentials": ["MD", "PhD"], "access": "read-only", "refresh": "30s"},
        {"token": {"symbol": "wstETH", "decimals": 18, "listed": "2024-01-31T10:00:00.000Z"}},
        {"fromToken": "0xA0b86991c6218b36c1d19D4a2e9Eb0cE3606eB48"},
        {"nextPageToken": "p2", "next_token": OPAQUE, "continuationToken": OPAQUE * 9},
        {"cursor": b64encode(b'{"id":"8f3a2b9d41e07c55","key":"8f3a2b9d41e07c55"}').decode()},
        {"key": "6f1c2b0e-58a1-4c1d-9d55-0b3f7a2c9e11", "id": OPAQUE, "sha": "9f86d081" * 5},
        {"password": ["This field is required."], "new_password": "is too short"},
        {"auth": {"user": {"id": "6f1c2b0e-58a1-4c1d-9d55-0b3f7a2c9e11", "name": "Ada"}}},
        [{"password": None}],
        {"hasPassword": 1, "forgotPassword": "Forgot your password?"},
        [{"name": "token", "value": "ETH"}],
    ],
    ids=str,
)
def test_a_name_alone_masks_no_ordinary_value(record):
    assert redactor.data(record) == record
    for text in (json.dumps(record), json.dumps(json.dumps(record, indent=2))):
        assert redactor.text(text) == text


@pytest.mark.parametrize(
    ("secret", "record"),
    [
        ("hunter", lambda x: {"password": x, "accessToken": x, "client_secret": x}),
        (1234, lambda x: {"password": x, "pass": 1234}),
        ("1234", lambda x: {"user": "ada", "pass": x}),
        ("hunter2", lambda x: {"pass": x, "token": x, "X-Auth": x, "credentials": ["MD", 1, [x]]}),
        ("ada:hunter", lambda x: {"auth": x}),
        (OPAQUE, lambda x: {"access": x, "refresh": x, "jwt": x, "X-Subscription-Key": x}),
        (OPAQUE, lambda x: {"token": {"type": "bearer", "parts": [{"value": x}]}, "id": OPAQUE}),
        ("9944b09199c62bcf9418ad846dd0e4bbdfc6ee4b", lambda x: {"key": x, "session": x}),
    ],
)
def test_name_and_value_are_judged_alike_in_data_and_text(secret, record):
    assert redactor.data(record(secret)) == record(MASK)
    for encode in (json.dumps, lambda value: json.dumps(json.dumps(value, indent=2))):
        assert redactor.text(encode(record(secret))) == encode(record(MASK))


JWT = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJhZGEifQ.Xk3-v9_Qm2LrT8wYb5NcZ0aHs7dJf4GpE1uKo6iRqVx"
# In pieces, so that no scanner takes this file for a leak.
TOKENS = [
    JWT,
    "eyJhbGciOiJub25lIn0.eyJzdWIiOiJhZGEifQ.",
    f"eyJhbGciOiJkaXIiLCJlbmMiOiJBMjU2R0NNIn0..{OPAQUE}.{OPAQUE}.{OPAQUE}",
    *(prefix + OPAQUE * 2 for prefix in ("ghp_", "github_pat_", "glpat-", "sk_live_", "npm_")),
    *(prefix + OPAQUE * 2 for prefix in ("sk-", "sk-ant-api03-", "xoxb-1234567890-", "ya29.")),
    "AKIA" + "Q3ZR2LMX6VTB7NCY",
    "AIza" + (OPAQUE * 2)[:35],
]


@pytest.mark.parametrize("from_page", [False, True])
@pytest.mark.parametrize("token", TOKENS)
def test_a_token_is_known_by_its_shape(token, from_page):
    for template in ("@", "got @ back", "a\\n@\\n", "v=a%20@%22", '{"@":["@"]}', "(@)"):
        masked = redactor.text(template.replace("@", token), from_page=from_page)
        assert masked == template.replace("@", MASK)
    url = "https://a.test/reset/@/step?a=1"
    assert redactor.text(url.replace("@", token), from_page=from_page) == url.replace("@", URL_MASK)
    for spelt in (
        token.replace(".", "%2E").replace("-", "%252d").replace("_", "\\u005f"),
        b64encode(token.encode()).decode(),
        "base64-" + b64encode(f'{{"a": "{token}"}}'.encode()).decode(),
        quote(b64encode(f"?>>{token}".encode()), safe=""),
    ):
        assert redactor.text(f"got {spelt} back", from_page=from_page) == f"got {MASK} back"


@pytest.mark.parametrize(
    "encode", [str, json.dumps, quote_plus, lambda pem: pem.replace("\n", "\r\n")]
)
def test_a_private_key_loses_its_body(encode):
    body = encodebytes(bytes(range(250))).decode().strip()
    pem = "-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----\nafter"
    masked = redactor.text(encode(pem.format(body)), from_page=True)
    assert masked == encode(pem.format("BODY")).replace("BODY", MASK)
    assert redactor.text(pem.format(body)[:200]) == f"-----BEGIN RSA PRIVATE KEY-----\n{MASK}"
    assert redactor.text(b64encode(pem.format(body).encode()).decode()) == MASK


def test_a_page_keeps_its_placeholders():
    page = f"Use ghp_{'x' * 36}, AKIAIOSFODNN7EXAMPLE, sk_live_YOURKEYGOESHERE1234 or eyJhbGci..."
    assert redactor.text(page, from_page=True) == page


@pytest.mark.parametrize("secret", [12.5, ["a", "]"], {"a": {"b": '}"'}}])
def test_json_stays_json_when_the_secret_is_no_string(secret):
    masked = redactor.text(json.dumps({"password": secret, "after": 1}))
    assert masked == json.dumps({"password": MASK, "after": 1})


def test_data_is_masked_in_a_copy():
    def request(secret):
        return {
            "headers": [{"name": "Cookie", "value": secret}, {"name": "Accept", "value": "*/*"}],
            "cookies": [{"name": "sid", "value": secret}],
            "queryString": [{"name": "code", "value": secret}, {"name": "client_id", "value": "a"}],
            "body": {"Refresh-Token": secret, "hasPassword": False, "code": 7, 3: None},
        }

    given = request("abc")
    assert redactor.data(given) == request(MASK)
    assert given == request("abc")


def test_deep_data_needs_no_recursion():
    value = {"token": "abc123"}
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
