"""Makes and masks the secret part of a link to the hub.

A key has a shape of its own, so it is recognised anywhere.
"""

import re
import secrets
from collections.abc import Iterator

from pilothouse.redaction.spans import MASK, Span

# Letters and digits only, which URLs, JSON, HTML and shells all leave unescaped.
# A key that was cut short is masked too.
_KEY = re.compile("phlink[0-9a-f]{8,40}", re.IGNORECASE)


def new_link_key() -> str:
    return f"phlink{secrets.token_hex(20)}"


def link_key_spans(text: str) -> Iterator[Span]:
    return (Span(*key.span()) for key in _KEY.finditer(text))


def mask_link_keys(text: str) -> str:
    return _KEY.sub(MASK, text)
