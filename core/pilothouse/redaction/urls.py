"""Finds secrets in URLs and form-encoded bodies.

Nothing is parsed and serialized again, so the rest of the text stays as it was written.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from urllib.parse import unquote_plus

from pilothouse.redaction.secret_keys import USER_NAME, MaskRule, rule_for_parameter
from pilothouse.redaction.spans import URL_MASK, Regions, Span
from pilothouse.redaction.values import JUDGED_CHARACTERS, is_ordinary, is_random

_NAME = r"[\w%.\[\]+-]{1,200}+"
# A URL may sit inside serialized JSON, where some writers escape `/`, `&` and `=`.
_ESCAPE = r"\\{1,15}+(?:/|u00(?:26|3[dD]))"
_REST = rf"""(?:[^\s"'<>`\\]++|'(?=[\w&%])|{_ESCAPE})*+"""
# Starts at `://`, or for a relative URL at its query or fragment.
_URL = re.compile(rf"(?::(?:\\{{0,15}}+/){{2}}|\?{_NAME}=|\#{_NAME}=){_REST}")
_FORM = re.compile(rf"""(?<![^\s"']){_NAME}=[^\s"'&]*+&{_NAME}={_REST}""")
_USERINFO = re.compile(r"/\\{0,15}+/([^/?#\\:]*+)(?::([^/?#\\]*))?@|/\\{0,15}+/([^/?#\\:]*)@")
_PARAMETER = re.compile(rf"(?:[?&#;]|\\u0026)({_NAME})(?:=|\\{{1,15}}+u003[dD])")
_FIRST_PARAMETER = re.compile(rf"({_NAME})=")
# Unpaired brackets and closing punctuation belong to the text around the URL.
_VALUE = re.compile(
    r"(?:[^&#\\()\[\].,;:]++|[.,;:]++(?=[^)\]])|\([^&#()]*+\)|\[[^&#\[\]]*+\]|[(\[]"
    r"|[)\]](?=\w)|\\{1,15}+(?:/|u003[dD]))*+"
)
_SIGN_IN = re.compile(
    r"(?<![a-z])(?:o?auth[0-9nz]?|authori[sz](?:e|ation)|authenticate|callback|log-?in|sign[_-]?in"
    r"|sso|saml|oidc|openid)(?![a-z])"
    r"|[?&#;](?:client_id|redirect_uri|(?:response|grant)_type|(?:id|access)_token|saml[a-z]{7,8})="
)
# A link that proves who its holder is, if it also has a code.
_VERIFICATION_PATH = re.compile(
    r"(?<![a-z])(?:verif|confirm|reset|recover|activat|invit|magic|otp|[2m]fa)"
)
_SIGN_IN_CLUES = re.compile(rf"[?&#;](code|state|key|token|pass|pwd|{USER_NAME})=([^&#]{{0,200}})")
_USER = re.compile(USER_NAME)
_ONE_TIME_CODE = re.compile(r"(?<![\w.-])code=\d{6,8}(?![^&])")
_LAST_WORD = re.compile(r"""[^\s"'<>]*""")


def find_urls(text: str) -> Regions:
    """Find the URLs in a text, each from its `://`, or a relative one from its parameters."""
    return Regions(_URL.finditer(text))


def find_forms(text: str) -> Regions:
    """Find bodies of two or more `name=value` pairs. A single pair counts as an assignment."""
    return Regions(_FORM.finditer(text) if "&" in text else ())


def is_sign_in(url: str) -> bool:
    """Whether `code` and `state` are secrets here, and not a currency and a region."""
    if _SIGN_IN.search(url.lower()):
        return True
    values = dict(_SIGN_IN_CLUES.findall(url))
    if values.keys() & {"pass", "pwd"} and any(map(_USER.fullmatch, values)):
        return True
    if values.keys() & {"code", "key", "token"} and _VERIFICATION_PATH.search(
        url.partition("?")[0].lower()
    ):
        return True
    pair = [values[name] for name in ("code", "state") if name in values]
    return len(pair) == 2 and any(
        is_random(value) or not (value.isupper() or is_ordinary(value))
        for value in map(unquote_plus, pair)
    )


def url_secrets(text: str, urls: Regions) -> Iterator[Span]:
    """Yield the user names, passwords and secret parameters in the URLs."""
    for start, end in urls.bounds:
        if text.find("@", start, end) >= 0:
            for userinfo in _USERINFO.finditer(text, start, end):
                for part in (1, 2, 3):
                    if userinfo[part]:
                        yield Span(*userinfo.span(part), URL_MASK)
        yield from _parameter_secrets(text, start, end)


def form_secrets(text: str, forms: Regions) -> Iterator[Span]:
    """Yield the secret parameters in the form bodies."""
    for start, end in forms.bounds:
        # A form comes without the URL that would tell what it is for.
        has_code = _ONE_TIME_CODE.search(text, start, end)
        yield from _parameter_secrets(text, start, end, True if has_code else None)


def _parameter_secrets(
    text: str, start: int, end: int, signing_in: bool | None = None
) -> Iterator[Span]:
    parameter = _FIRST_PARAMETER.match(text, start, end) or _PARAMETER.search(text, start, end)
    while parameter:
        position = parameter.end()
        rule, in_sign_in = _rules_for(parameter[1])
        if in_sign_in != rule:
            if signing_in is None:
                signing_in = is_sign_in(f"{_path_before(text, start)}&{text[start:end]}")
            rule = in_sign_in if signing_in else rule
        parameter = _PARAMETER.search(text, position, end)
        # Only the head is judged, so that values which stay cannot add up to quadratic time.
        head_end = min(parameter.start() if parameter else end, position + JUDGED_CHARACTERS)
        head = rule and _VALUE.match(text, position, head_end)
        if head and rule.applies_to(unquote_plus(head[0])):
            value = _VALUE.match(text, position, end) or head
            yield Span(*value.span())
            parameter = _PARAMETER.search(text, value.end(), end)


@lru_cache(maxsize=1024)
def _rules_for(name: str) -> tuple[MaskRule, MaskRule]:
    """Return a parameter's rule in any URL, and its rule in a URL that signs in."""
    name = unquote_plus(name)
    return rule_for_parameter(name, signing_in=False), rule_for_parameter(name, signing_in=True)


def _path_before(text: str, start: int) -> str:
    backwards = _LAST_WORD.match(text[max(0, start - 200) : start][::-1])
    return backwards[0][::-1] if backwards else ""
