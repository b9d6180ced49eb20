"""Which names stand for a secret. Letter case, `_`, `-` and spaces make no difference."""

import re
from urllib.parse import unquote_plus

ENDINGS = (
    "token",
    "secret",
    "password",
    "passwd",
    "passphrase",
    "credential",
    "credentials",
    "apikey",
    "accesskey",
    "privatekey",
    "secretkey",
    "databaseurl",
    "redisurl",
    "connectionstring",
)
WHOLE_NAMES = (
    "auth",
    "authorization",
    "proxyauthorization",
    "bearer",
    "cookie",
    "setcookie",
    "pass",
    "sessionid",
    "sig",
    "signature",
    "sentrykey",
    "writekey",
    "samlrequest",
    "samlresponse",
)
_PARAMETERS = frozenset(
    {"code", "key", "relaystate", "authorizationsessionid", "xamzsignature", "xgoogsignature"}
)
_SIGN_IN_PARAMETERS = frozenset({"state", "nonce"})
_PATH_MARK = re.compile(r"[.\[]")


def plain_name(name: str) -> str:
    """The last part of a name such as `user[Api-Key]` or `db.api_key`, as `apikey`."""
    last = _PATH_MARK.split(name[-200:].rstrip("[]"))[-1]
    return last.lower().replace("_", "").replace("-", "").replace(" ", "")


def is_secret_key(name: str) -> bool:
    """For object keys, header names and variable names."""
    plain = plain_name(name)
    return plain.endswith(ENDINGS) or plain in WHOLE_NAMES


def is_secret_parameter(name: str, *, signing_in: bool) -> bool:
    """For names in a query, a fragment or a form, where more of them are secret."""
    name = unquote_plus(name)
    plain = plain_name(name)
    return (
        plain in _PARAMETERS or (signing_in and plain in _SIGN_IN_PARAMETERS) or is_secret_key(name)
    )
