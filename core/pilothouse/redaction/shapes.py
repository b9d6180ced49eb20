"""Finds tokens and private keys by their shape, under any name or none."""

import re
import string
from binascii import a2b_base64
from collections.abc import Iterator
from functools import partial

from pilothouse.redaction.escapes import behind_escapes
from pilothouse.redaction.spans import MASK, Span

SHORTEST_TOKEN = 20
# Stripe, OpenAI and Anthropic, GitHub, GitLab, Slack, AWS, Google, and then smaller issuers.
_ISSUED = (
    r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}+",
    r"whsec_[A-Za-z0-9+/]{24,}+=?=?",
    r"sk-(?:proj|svcacct|admin|ant|or)-[\w-]{24,}+",
    r"sk-[A-Za-z0-9]{32,}+",
    r"gh[pousr]_[A-Za-z0-9]{30,}+",
    r"github_pat_\w{30,}+",
    r"gl(?:pat|dt|rt|ptt|oas|cbt|agent)-[\w-]{20,}+(?:\.[0-9a-z]{2}\.?[0-9a-z]{7,9}\b)?",
    r"(?:xox[abcdeoprs]|xapp)-\d[\w-]{16,}+",
    r"A[KS]IA[A-Z0-9]{16}(?![A-Za-z0-9])",
    r"AIza[\w-]{35}(?![\w-])",
    r"ya29\.(?:[a-z]\.)?[\w-]{20,}+",
    r"GOCSPX-[\w-]{24,}+",
    r"SG\.[\w-]{20,24}+\.[\w-]{40,}+",
    r"(?:npm|hf|gsk|ntn|lin_api|shp(?:at|ca|pa|ss)|do[opr]_v1|sntryu|sbp|rubygems)_[A-Za-z0-9]{32,}+",
    r"(?:pypi-AgE|hv[sb]\.|dckr_pat_|glsa_|sb_secret_|sq0(?:atp|csp)-|PMAK-|xkeysib-)[\w-]{22,}+",
    r"(?:pplx-|xai-|dp\.(?:pt|st|sa)\.|AGE-SECRET-KEY-1)[A-Za-z0-9]{40,}+",
    r"dapi[0-9a-f]{32}\b",
)
_ISSUED_TOKEN = re.compile(rf"(?<![A-Za-z0-9])(?:{'|'.join(_ISSUED)})", re.ASCII)
# JSON in base64, then two more parts (signed) or four (encrypted), or claims that were cut short.
# The first part matches by itself too, so that no search goes over it again.
_JWT = re.compile(
    r"e(?:y[JA]|w[o0])[\w-]{12,}+"
    r"((?:(?:\.[\w-]*+){2}(?:\.[\w-]{8,}+){2}|\.(?:[\w-]{3,}+)?\.[\w-]{16,}+"
    r"|\.e(?:y[JA]|w[o0]|30)[\w-]*+(?:\.[\w-]*+)?)(?:\.[\w-]{16,}+)*+)?",
    re.ASCII,
)
_PLACEHOLDER = re.compile(r"(?i:example|your|xxxx|placeholder|redacted)|(.)\1{7}")

_KEY_HEADING = re.compile(r"PRIVATE(?:[ +]|%20)KEY(?:(?:[ +]|%20)BLOCK)?-----")
_KEY_CHARACTER = r"(?:[A-Za-z0-9+/=]|%2[BbFf]|%3[Dd]|\\{1,15}+(?:/|u002[Bb]|u003[Dd]))"
_KEY_BREAK = r"""(?:\s|\\{1,15}+[nr]|%0[AaDd]|%20|<br ?/?>|&#(?:1[03]|x[AaDd]);)"""
_KEY_LINE = rf"{_KEY_CHARACTER}{{40,}}+"
_KEY_BODY = re.compile(
    rf"(?>{_KEY_BREAK}|(?!-----).){{0,200}}?"  # such as the headers of an encrypted key
    rf"({_KEY_LINE}(?:{_KEY_BREAK}{{1,80}}+{_KEY_LINE})*+"
    rf"(?:(?:{_KEY_BREAK}{{1,80}}+{_KEY_CHARACTER}++){{1,2}}(?={_KEY_BREAK}{{0,80}}+(?:-|\Z)))?)"
)

_BASE64 = re.compile(r"(?<![\w+/-])([\w+/-]{27,}+)={0,2}", re.ASCII)
_STANDARD_ALPHABET = str.maketrans("-_", "+/")
_TOKEN_CHARACTERS = (string.ascii_letters + string.digits + "_-.+/=%\\").encode()
_TOKEN_CHARACTER_MAP = bytes(ord("a" if byte in _TOKEN_CHARACTERS else " ") for byte in range(256))
_RUN = re.compile(b"a" * SHORTEST_TOKEN + b"a*")


def shaped_secrets(text: str, *, from_page: bool) -> Iterator[Span]:
    """Yield the private keys, JWTs and issuers' tokens in a text, even escaped or in base64.

    On a page, placeholders such as `ghp_xxxx…` are documentation and stay.
    """
    yield from _private_keys(text)
    find = partial(_tokens_in_any_encoding, from_page=from_page)
    for start, run in _runs(text):
        for span in behind_escapes(run, find):
            yield Span(start + span.start, start + span.end)


def _runs(text: str) -> Iterator[tuple[int, str]]:
    """Yield the stretches long enough for a token. Finding them first is ten times as fast."""
    for run in _RUN.finditer(text.encode("ascii", "replace").translate(_TOKEN_CHARACTER_MAP)):
        yield run.start(), text[run.start() : run.end()]


def _tokens_in_any_encoding(run: str, *, from_page: bool) -> Iterator[Span]:
    yield from _tokens(run, from_page)
    for encoded in _BASE64.finditer(run):
        if not encoded[1].islower() and _decodes_to_secret(encoded[1], from_page):
            yield Span(*encoded.span())


def _tokens(run: str, from_page: bool) -> Iterator[Span]:
    yield from (Span(*token.span()) for token in _JWT.finditer(run) if token[1])
    for token in _ISSUED_TOKEN.finditer(run):
        if not (from_page and _PLACEHOLDER.search(token[0])):
            yield Span(*token.span())


def _decodes_to_secret(encoded: str, from_page: bool) -> bool:
    encoded = encoded.translate(_STANDARD_ALPHABET)
    for skipped in range(4):  # a prefix or a path may come before the base64 begins
        part = encoded[skipped:]
        text = a2b_base64(part + ("A==" if len(part) % 4 == 1 else "==")).decode("latin-1")
        if any(_private_keys(text)) or any(any(_tokens(run, from_page)) for _, run in _runs(text)):
            return True
    return False


def _private_keys(text: str) -> Iterator[Span]:
    position = 0
    while heading := _KEY_HEADING.search(text, position):
        position = heading.end()
        if body := _KEY_BODY.match(text, position):
            position = body.end()
            yield Span(*body.span(1), MASK)
