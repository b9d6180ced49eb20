"""Whether a name and its value make a secret. Data, text and URLs are all judged here.

Letter case, `_`, `-` and spaces make no difference to a name, nor does a header's `X-`.
"""

import re
from enum import IntEnum
from functools import lru_cache

from pilothouse.redaction.values import (
    is_complaint,
    is_long_random,
    is_ordinary,
    is_random,
    is_symbol,
)


class Masked(IntEnum):
    """Which of the values under a name are masked, from none to all."""

    NEVER = 0
    IF_LONG_RANDOM = 1
    IF_RANDOM = 2
    UNLESS_ORDINARY = 3
    UNLESS_SYMBOL = 4
    UNLESS_WORDS = 5
    UNLESS_TRIVIAL = 6
    ALWAYS = 7

    def applies_to(self, value: str) -> bool:
        match self:
            case Masked.NEVER:
                return False
            case Masked.IF_LONG_RANDOM:
                return is_long_random(value)
            case Masked.IF_RANDOM:
                return is_random(value)
            case Masked.UNLESS_ORDINARY:
                return not is_ordinary(value)
            case Masked.UNLESS_SYMBOL:
                return not is_symbol(value)
            case Masked.UNLESS_WORDS:
                return not (_WORDS_OR_NUMBER.fullmatch(value) and not is_random(value))
            case Masked.UNLESS_TRIVIAL:
                return not _TRIVIAL.fullmatch(value)
            case Masked.ALWAYS:
                return not is_complaint(value)

    def for_member(self, name: str) -> "Masked":
        """For what an object under this name holds at any depth, as in `token: {id, value}`."""
        if self < Masked.IF_RANDOM:
            return Masked.NEVER
        return Masked.IF_LONG_RANDOM if name[-2:].lower() == "id" else Masked.IF_RANDOM


def _table(names: dict[Masked, str]) -> dict[str, Masked]:
    return {name: masked for masked, words in names.items() for name in words.split()}


_ENDINGS = _table(
    {
        Masked.ALWAYS: "secret password passwd passphrase apikey accesskey privatekey secretkey "
        "databaseurl redisurl connectionstring",
        Masked.UNLESS_ORDINARY: "token credential credentials auth jwt authkey sessionkey "
        "subscriptionkey masterkey signingkey encryptionkey codeverifier",
        Masked.IF_RANDOM: "csrf xsrf authcode authorizationcode",
    }
)
_WHOLE_NAMES = _table(
    {
        Masked.ALWAYS: "authorization proxyauthorization cookie setcookie sentrykey writekey "
        "samlrequest samlresponse",
        Masked.UNLESS_WORDS: "pass pwd",
        Masked.UNLESS_ORDINARY: "bearer sessionid jsessionid phpsessid sig signature "
        "authentication",
        Masked.IF_RANDOM: "access refresh",
        Masked.IF_LONG_RANDOM: "key session",
    }
)
_PARAMETERS = _table(
    {
        Masked.ALWAYS: "relaystate authorizationsessionid amzsignature googsignature",
        Masked.IF_RANDOM: "code key",
    }
)
_SIGN_IN_PARAMETERS = _table(
    {
        Masked.UNLESS_TRIVIAL: "code state nonce token ticket otp pass pwd",
        Masked.UNLESS_ORDINARY: "key",
    }
)
# How every name ends that is masked outside a URL or a form.
NAME_ENDINGS = (*_ENDINGS, *_WHOLE_NAMES)
USER_NAME = r"(?:user(?:[_ -]?(?:name|id))?|login|e-?mail)"

_CREDENTIAL_TOKEN = re.compile(
    r"(?:access|refresh|auth|authenticity|api|bearer|session|security|secret|private|csrf|xsrf"
    r"|jwt|login|reset|^id)token$"
)
# An agent needs these to turn a page, and they open nothing.
_CURSOR = re.compile(
    r"(?:(?:next|prev|previous|first|last|start)(?:page|sync)?|continuation|pagination|paging"
    r"|cursor|skip|delta|scroll|resumption|forward|backward|idempotency"
    r"|^(?:page|sync|after|before|continue|resume))token$"
)
_FLAG_OR_LABEL = re.compile(r"(?:has|is|show|hide|forgot|use|needs|requires?)(?:password|secret)")
_FETCH_OPTION = "withcredentials"
_USER = re.compile(USER_NAME)
_TRIVIAL = re.compile(r"[A-Z]{0,3}|\d{1,3}|(?i:yes|no|ok|true|false|null|none|undefined)")
_WORDS_OR_NUMBER = re.compile(r"[\d.%/-]{0,9}|[^\W\d_]{1,20}(?: \w{1,20}){0,20}|/[\w./-]{0,200}")
_PATH_MARK = re.compile(r"[.\[]")


def plain_name(name: str) -> str:
    """The last part of a name such as `user[Api-Key]` or `db.api_key`, as `apikey`."""
    last = _PATH_MARK.split(name[-200:].rstrip("[]"))[-1].lower().removeprefix("x-")
    return last.replace("_", "").replace("-", "").replace(" ", "")


def masked_under(name: str, *, beside_user: bool = False) -> Masked:
    """For object keys, header names and variable names. Beside a user, `pass` is a password."""
    masked = _masked_under(name[-200:])
    return Masked.UNLESS_TRIVIAL if beside_user and masked is Masked.UNLESS_WORDS else masked


def masked_setting(name: str) -> Masked:
    """For a name before `=`, where `token` and `BOT_TOKEN` seldom mean a word or a coin."""
    masked = masked_under(name)
    is_token = name.lower().lstrip("-") == "token" or name.endswith("_TOKEN")
    return Masked.UNLESS_SYMBOL if is_token and masked is Masked.UNLESS_ORDINARY else masked


def masked_parameter(name: str, *, signing_in: bool) -> Masked:
    """For names in a query, a fragment or a form, where more of them are secret."""
    plain = plain_name(name)
    in_sign_in = _SIGN_IN_PARAMETERS.get(plain) if signing_in else None
    return in_sign_in or _PARAMETERS.get(plain) or masked_setting(name)


def is_secret_key(name: str) -> bool:
    """Whether the name suggests a secret, before its value is looked at."""
    return masked_under(name) >= Masked.UNLESS_ORDINARY


def is_user_key(name: str) -> bool:
    return bool(_USER.fullmatch(plain_name(name)))


@lru_cache(maxsize=1024)
def _masked_under(name: str) -> Masked:
    plain = plain_name(name)
    if not plain.endswith(NAME_ENDINGS) or _CURSOR.search(plain) or plain == _FETCH_OPTION:
        return Masked.NEVER
    if _CREDENTIAL_TOKEN.search(plain):
        return Masked.ALWAYS
    if _FLAG_OR_LABEL.fullmatch(plain):
        return Masked.IF_RANDOM
    by_ending = (masked for ending, masked in _ENDINGS.items() if plain.endswith(ending))
    return _WHOLE_NAMES.get(plain) or max(by_ending, default=Masked.NEVER)
