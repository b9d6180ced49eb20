"""Secrets in URLs and form-encoded bodies. Nothing is re-serialized, so spelling survives."""

import re
from collections.abc import Iterator
from functools import lru_cache

from pilothouse.redaction.keys import is_secret_parameter
from pilothouse.redaction.masks import URL_MASK, Regions, Span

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
    r"|[?&#;](?:code|client_id|redirect_uri|response_type|(?:id|access)_token|saml[a-z]{7,8})="
)
_LAST_WORD = re.compile(r"""[^\s"'<>]*""")


def find_urls(text: str) -> Regions:
    return Regions(_URL.finditer(text))


def find_forms(text: str) -> Regions:
    """Bodies of two or more `name=value` pairs. A single pair counts as an assignment."""
    return Regions(_FORM.finditer(text) if "&" in text else ())


def is_sign_in(url: str) -> bool:
    """Whether `state` and `nonce` are secrets here, and not a region or a cache buster."""
    return _SIGN_IN.search(url.lower()) is not None


def url_secrets(text: str, urls: Regions) -> Iterator[Span]:
    for start, end in urls.bounds:
        if text.find("@", start, end) >= 0:
            for userinfo in _USERINFO.finditer(text, start, end):
                for part in (1, 2, 3):
                    if userinfo[part]:
                        yield Span(*userinfo.span(part), URL_MASK)
        yield from _parameter_secrets(text, start, end)


def form_secrets(text: str, forms: Regions) -> Iterator[Span]:
    for start, end in forms.bounds:
        yield from _parameter_secrets(text, start, end)


def _parameter_secrets(text: str, start: int, end: int) -> Iterator[Span]:
    signing_in: bool | None = None
    parameter = _FIRST_PARAMETER.match(text, start, end) or _PARAMETER.search(text, start, end)
    while parameter:
        position = parameter.end()
        secret = _is_secret(parameter[1], False)
        if not secret and _is_secret(parameter[1], True):
            if signing_in is None:
                signing_in = is_sign_in(f"{_path_before(text, start)}&{text[start:end]}")
            secret = signing_in
        if secret and (value := _VALUE.match(text, position, end)):
            position = value.end()
            yield Span(*value.span())
        parameter = _PARAMETER.search(text, position, end)


@lru_cache(maxsize=1024)
def _is_secret(name: str, signing_in: bool) -> bool:
    return is_secret_parameter(name, signing_in=signing_in)


def _path_before(text: str, start: int) -> str:
    backwards = _LAST_WORD.match(text[max(0, start - 200) : start][::-1])
    return backwards[0][::-1] if backwards else ""
