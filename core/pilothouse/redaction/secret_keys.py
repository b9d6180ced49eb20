"""Decides whether a name and its value make a secret, for data, text and URLs alike.

Letter case, `_`, `-` and spaces make no difference to a name, nor does a header's `X-`.
"""

import re
from enum import IntEnum
from functools import lru_cache

from pilothouse.redaction.values import (
    is_long_random,
    is_ordinary,
    is_random,
    is_symbol,
    is_validation_message,
)


class MaskRule(IntEnum):
    """Says which of the values under a name are masked, in order from none to all."""

    NEVER = 0
    IF_LONG_RANDOM = 1
    IF_RANDOM = 2
    UNLESS_ORDINARY = 3
    UNLESS_SYMBOL = 4
    UNLESS_WORDS = 5
    UNLESS_TRIVIAL = 6
    ALWAYS = 7

    def applies_to(self, value: str) -> bool:
        """Whether this rule masks `value`."""
        match self:
            case MaskRule.NEVER:
                return False
            case MaskRule.IF_LONG_RANDOM:
                return is_long_random(value)
            case MaskRule.IF_RANDOM:
                return is_random(value)
            case MaskRule.UNLESS_ORDINARY:
                return not is_ordinary(value)
            case MaskRule.UNLESS_SYMBOL:
                return not is_symbol(value)
            case MaskRule.UNLESS_WORDS:
                return not (_WORDS_OR_NUMBER.fullmatch(value) and not is_random(value))
            case MaskRule.UNLESS_TRIVIAL:
                return not _TRIVIAL.fullmatch(value)
            case MaskRule.ALWAYS:
                return not is_validation_message(value)

    def for_member(self, name: str) -> "MaskRule":
        """Return the rule for a member at any depth under this name, as in `token: {id, value}`."""
        if self < MaskRule.IF_RANDOM:
            return MaskRule.NEVER
        return MaskRule.IF_LONG_RANDOM if name[-2:].lower() == "id" else MaskRule.IF_RANDOM


def _table(names: dict[MaskRule, str]) -> dict[str, MaskRule]:
    return {name: rule for rule, words in names.items() for name in words.split()}


_ENDINGS = _table(
    {
        MaskRule.ALWAYS: "secret password passwd passphrase apikey accesskey privatekey secretkey "
        "databaseurl redisurl connectionstring",
        MaskRule.UNLESS_ORDINARY: "token credential credentials auth jwt authkey sessionkey "
        "subscriptionkey masterkey signingkey encryptionkey codeverifier",
        MaskRule.IF_RANDOM: "csrf xsrf authcode authorizationcode",
    }
)
_WHOLE_NAMES = _table(
    {
        MaskRule.ALWAYS: "authorization proxyauthorization cookie setcookie sentrykey writekey "
        "samlrequest samlresponse",
        MaskRule.UNLESS_WORDS: "pass pwd",
        MaskRule.UNLESS_ORDINARY: "bearer sessionid jsessionid phpsessid sig signature "
        "authentication",
        MaskRule.IF_RANDOM: "access refresh",
        MaskRule.IF_LONG_RANDOM: "key session",
    }
)
_PARAMETERS = _table(
    {
        MaskRule.ALWAYS: "relaystate authorizationsessionid amzsignature googsignature",
        MaskRule.IF_RANDOM: "code key",
    }
)
_SIGN_IN_PARAMETERS = _table(
    {
        MaskRule.UNLESS_TRIVIAL: "code state nonce token ticket otp pass pwd",
        MaskRule.UNLESS_ORDINARY: "key",
    }
)
# How every name ends that is masked outside a URL or a form.
NAME_ENDINGS = (*_ENDINGS, *_WHOLE_NAMES)
USER_NAME = r"(?:user(?:[_ -]?(?:name|id))?|login|e-?mail)"

_CREDENTIAL_TOKEN = re.compile(
    r"(?:access|refresh|auth|authenticity|api|bearer|session|security|secret|private|csrf|xsrf"
    r"|jwt|login|reset|^id)token$"
)
# An agent needs these for pagination, and they grant no access.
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
    """Normalize a name to its last part: `user[Api-Key]` and `db.api_key` give `apikey`."""
    last = _PATH_MARK.split(name[-200:].rstrip("[]"))[-1].lower().removeprefix("x-")
    return last.replace("_", "").replace("-", "").replace(" ", "")


def rule_for_key(name: str, *, beside_user: bool = False) -> MaskRule:
    """Return the rule for an object key, a header name or a variable name.

    With `beside_user`, a user name is nearby, so `pass` is a password.
    """
    rule = _rule_for_key(name[-200:])
    return MaskRule.UNLESS_TRIVIAL if beside_user and rule is MaskRule.UNLESS_WORDS else rule


def rule_for_setting(name: str) -> MaskRule:
    """Return the rule for a name before `=`.

    There, `token` and `BOT_TOKEN` seldom mean a word or a coin.
    """
    rule = rule_for_key(name)
    is_token = name.lower().lstrip("-") == "token" or name.endswith("_TOKEN")
    return MaskRule.UNLESS_SYMBOL if is_token and rule is MaskRule.UNLESS_ORDINARY else rule


def rule_for_parameter(name: str, *, signing_in: bool) -> MaskRule:
    """Return the rule for a name in a query, a fragment or a form, where more are secret."""
    plain = plain_name(name)
    in_sign_in = _SIGN_IN_PARAMETERS.get(plain) if signing_in else None
    return in_sign_in or _PARAMETERS.get(plain) or rule_for_setting(name)


def is_secret_key(name: str) -> bool:
    """Whether the name suggests a secret, before its value is looked at."""
    return rule_for_key(name) >= MaskRule.UNLESS_ORDINARY


def is_user_key(name: str) -> bool:
    return bool(_USER.fullmatch(plain_name(name)))


@lru_cache(maxsize=1024)
def _rule_for_key(name: str) -> MaskRule:
    plain = plain_name(name)
    if not plain.endswith(NAME_ENDINGS) or _CURSOR.search(plain) or plain == _FETCH_OPTION:
        return MaskRule.NEVER
    if _CREDENTIAL_TOKEN.search(plain):
        return MaskRule.ALWAYS
    if _FLAG_OR_LABEL.fullmatch(plain):
        return MaskRule.IF_RANDOM
    by_ending = (rule for ending, rule in _ENDINGS.items() if plain.endswith(ending))
    return _WHOLE_NAMES.get(plain) or max(by_ending, default=MaskRule.NEVER)
