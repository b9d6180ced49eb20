"""Reads a request or a socket's message as named values, whatever its format."""

import json
import re
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from email.parser import BytesParser
from email.policy import HTTP
from functools import cached_property
from itertools import islice
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from pilothouse.browser.outgoing import SOCKET

Field = tuple[str, str]  # its name, such as "user.emails.0", and its value

LONGEST_BODY = 1_000_000  # in bytes; of a longer one, only the start is read
_MAX_FIELDS = 2000
_MAX_DOCUMENTS = 20
_DEEPEST = 20
_RECENT_SECONDS = 600
_FORM = re.compile(r"[\w%.$\[\]:*+~-]+=[^&\s]*+(?:&[^&\s]*+)*+")
_JSON_START = re.compile(r'\{\s*["}]|\[\s*["{\[\d]')
_XML_METHOD = re.compile(r"<methodName>\s*([\w.]+)|<(?:\w+:)?Body[^>]{0,200}>\s*<(?:\w+:)?(\w+)")
_GRAPHQL_TOKEN = re.compile(r'"""(?s:.*?)(?:"""|\Z)|"(?:\\.|[^"\\\n])*+"?|#.*|[{}()]|[$@]?\w+')
_GRAPHQL_START = re.compile(r"\s*+(?:#.*\n\s*+)*+(?:(?:query|mutation|subscription|fragment)\b|\{)")
_GRAPHQL_FIELD = re.compile(r"(?:(?:\d+|payload|operations)\.)*query")
# Socket.IO and SockJS send their messages by POST where they have no socket.
_LONG_POLLING = re.compile(r"[?&]transport=polling\b|/xhr(_send|_streaming)?(\?|$)")
_IDENTIFIER = re.compile(
    r"(?!v\d+(?:\.\d+)?$)(?:\d+|[a-zA-Z]{0,12}[-_]?\d[\w-]*|(?=.*\d)[\w-]{16,})"
)
# Names whose values differ each time, and say nothing of what is asked.
_TOKEN_NAME = re.compile(r"csrf|xsrf|nonce|authenticity|verificationtoken|^_?token$|sesskey|sectok")
_VOLATILE_NAME = re.compile(r"^(?:_|jsonrpc|seq|attempts?|retry|retries|(?:request|msg|ack)_?id)$")


def is_identifier(text: str) -> bool:
    """Says whether a path's segment looks like a record's number or key."""
    return bool(_IDENTIFIER.fullmatch(text[:100]))


def last_name(name: str) -> str:
    """Returns the last part of a field's name that is not an index, in lower case."""
    parts = [part for part in re.split(r"[.\[\]$]", name[-200:]) if part and not part.isdigit()]
    return parts[-1].lower() if parts else ""


def is_token(name: str) -> bool:
    """Says whether a field is named as a token against request forgery."""
    return bool(_TOKEN_NAME.search(last_name(name)))


def is_volatile(name: str) -> bool:
    return is_token(name) or bool(_VOLATILE_NAME.match(last_name(name)))


@dataclass(frozen=True)
class GraphQLOperation:
    kind: str  # query, mutation or subscription
    names: tuple[str, ...]  # of the fields that it selects at its top


@dataclass(frozen=True)
class Payload:
    """Holds what a request says: where it goes, and its values."""

    method: str
    url: str
    body: tuple[Field, ...] = ()

    @classmethod
    def of(cls, method: str, url: str, body: bytes, content_type: str = "") -> "Payload":
        if method == "POST" and _LONG_POLLING.search(url):
            method = SOCKET
        return cls(method, url, tuple(islice(_fields(body, content_type), _MAX_FIELDS)))

    @property
    def is_get(self) -> bool:
        return self.method in ("GET", "HEAD", "OPTIONS")

    @cached_property
    def segments(self) -> list[str]:
        """The parts of the URL's path. A socket's address says nothing of one message."""
        path = "" if self.method == SOCKET else urlsplit(self.url).path
        return [unquote(each) for each in path.split("/") if each]

    @cached_property
    def query(self) -> list[Field]:
        text = "" if self.method == SOCKET else urlsplit(self.url).query
        return parse_qsl(text, keep_blank_values=True)[:_MAX_FIELDS]

    @cached_property
    def fields(self) -> list[Field]:
        return [*self.body, *self.query]

    @cached_property
    def graphql(self) -> list[GraphQLOperation]:
        """The GraphQL operations that it runs. One that is named only by a hash is not listed."""
        chosen = {value for name, value in self.fields if last_name(name) == "operationname"}
        found = []
        for name, value in self.fields:
            is_source = _GRAPHQL_FIELD.fullmatch(name) or (not name and "graphql" in self.url)
            if is_source and "{" in value and _GRAPHQL_START.match(value):
                operations = list(_operations(value))
                named = [each for title, each in operations if title and title in chosen]
                found += named if len(chosen) == 1 and named else [each for _, each in operations]
        return found

    def carries(self, text: str) -> bool:
        return any(text in value for _, value in self.fields)

    @cached_property
    def content(self) -> int:
        """A hash by which a repeat is recognised, though its tokens, times and counts differ."""
        fields = (each for each in self._lasting_fields if not _is_about_now(each[1]))
        return hash((self.method, urlsplit(self.url)[:3], *fields))

    def shape(self, ignoring: frozenset[str]) -> int:
        """Returns a hash that also leaves out numbers, keys and the named fields."""

        def kept(value: str) -> bool:
            return not (value.isdigit() or (len(value) > 12 and re.search(r"\d", value)))

        fields = (
            (name, value if kept(value) else "")
            for name, value in self._lasting_fields
            if last_name(name) not in ignoring
        )
        return hash((self.method, self.address_pattern, *fields))

    @cached_property
    def address_pattern(self) -> str:
        """The host and the path, with a star for each record's number or key."""
        path = ("*" if is_identifier(each) else each for each in self.segments)
        return "/".join((urlsplit(self.url).netloc, *path))

    @property
    def _lasting_fields(self) -> Iterator[Field]:
        is_rpc = any(
            name in ("jsonrpc", "params") or name.startswith("params.") for name, _ in self.body
        )
        return (f for f in self.fields if not (is_volatile(f[0]) or (is_rpc and f[0] == "id")))


def _is_about_now(value: str) -> bool:
    """Says whether a value is a timestamp of the last few minutes."""
    with suppress(ValueError, OverflowError):
        if re.fullmatch(r"1\d{9}(\d{3})?", value):
            return abs(int(value[:10]) - time.time()) < _RECENT_SECONDS
        if re.fullmatch(r"\d{4}-.{5}T.{8}\.(?!000)\d+Z", value):
            return abs(datetime.fromisoformat(value).timestamp() - time.time()) < _RECENT_SECONDS
    return False


def _fields(body: bytes, content_type: str) -> Iterator[Field]:
    if content_type.lower().startswith("multipart/"):
        return _all_flattened(_parts(body[:LONGEST_BODY], content_type))
    text = body[:LONGEST_BODY].decode(errors="replace")
    if _FORM.fullmatch(text.strip()):
        return _all_flattened(parse_qsl(text.strip(), keep_blank_values=True))
    if text.startswith("<") and (found := _XML_METHOD.search(text)):
        return iter([("method", found[1] or found[2]), ("", text)])
    documents = [] if "graphql" in content_type else list(islice(_documents(text), _MAX_DOCUMENTS))
    if not documents:
        return iter([("", text)] if text else [])
    return _all_flattened(("", document) for document in documents)


def _parts(body: bytes, content_type: str) -> Iterator[Field]:
    head = f"Content-Type: {content_type}\r\n\r\n".encode(errors="replace")
    for part in BytesParser(policy=HTTP).parsebytes(head + body).iter_parts():
        name, content = (
            part.get_param("name", "", "content-disposition"),
            part.get_payload(None, True),
        )
        if (file := part.get_filename()) is not None:
            yield str(name), f"the file {file}" if file else ""
        else:
            yield str(name), content.decode(errors="replace") if isinstance(content, bytes) else ""


def _documents(text: str) -> Iterator[Any]:
    """Finds the JSON in a text: alone, line by line, or inside the frame of a socket protocol."""
    decoder, at = json.JSONDecoder(), 0
    for _ in range(_MAX_DOCUMENTS):
        if not (start := _JSON_START.search(text, at)):
            return
        try:
            document, at = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            return
        yield document


def _all_flattened(values: Iterable[tuple[str, Any]]) -> Iterator[Field]:
    return (field for name, value in values for field in _flattened(name, value))


def _flattened(name: str, value: Any, depth: int = 0) -> Iterator[Field]:
    """Yields the values inside a value, also where it is a text that holds JSON."""
    if isinstance(value, str) and depth < _DEEPEST and value.startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    if depth < _DEEPEST and value and isinstance(value, dict | list):
        for key, member in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _flattened(f"{name}.{key}" if name else str(key), member, depth + 1)
    elif isinstance(value, dict | list):
        yield name, "…" if value else ""
    else:
        yield name, value if isinstance(value, str) else "" if value is None else json.dumps(value)


def _operations(source: str) -> Iterator[tuple[str, GraphQLOperation]]:
    """Yields each operation of a GraphQL document, after its name."""
    head: list[str] = []
    names: list[str] = []
    braces = brackets = 0
    for token in _GRAPHQL_TOKEN.findall(source):
        brackets += (token == "(") - (token == ")")
        if brackets or token[0] in '"#)$@':
            continue
        braces += (token == "{") - (token == "}")
        if token == "}" and not braces:
            kind, title, *_ = [*(head or ["query"]), ""]
            if kind in ("query", "mutation", "subscription"):
                yield title, GraphQLOperation(kind, tuple(names))
            head, names = [], []
        elif token not in "{}" and braces <= 1:
            (names if braces else head).append(token)
    if head[:1] == ["mutation"]:  # it was cut short
        yield "", GraphQLOperation("mutation", tuple(names))
