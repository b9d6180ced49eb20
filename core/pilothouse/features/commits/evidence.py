"""Weighs what a request shows by itself: whether it would change something."""

import re
from enum import IntEnum
from functools import lru_cache
from urllib.parse import urlsplit

from pilothouse.browser.outgoing import SOCKET
from pilothouse.features.commits import names, words
from pilothouse.features.commits.conventions import is_harmless_by_convention
from pilothouse.features.commits.names import endpoint_of, key_of, operations_of
from pilothouse.features.commits.payload import Payload, is_identifier, is_token, last_name
from pilothouse.features.commits.words import Meaning, meaning_of, word_set, words_of


class Evidence(IntEnum):
    """Ranks how strongly a request shows that it changes something."""

    HARMLESS = 0
    LOOKS_HARMLESS = 1
    UNCLEAR = 2
    WRITE = 3
    GRAVE = 4


_BY_MEANING = {
    Meaning.GRAVE: Evidence.GRAVE,
    Meaning.WRITE: Evidence.WRITE,
    Meaning.READ: Evidence.HARMLESS,
    Meaning.SIGN_IN: Evidence.HARMLESS,
    Meaning.TELEMETRY: Evidence.HARMLESS,
    Meaning.INCIDENTAL: Evidence.LOOKS_HARMLESS,
    None: Evidence.UNCLEAR,
}
_BROWSER_FACTS = word_set(
    "referrer referer screen viewport useragent ua language hostname pathname url href title "
    "anonymousid distinctid clientid cid visitorid"
)
_GRAPHQL_FIELDS = word_set("query variables operationname extensions id type payload") | {""}
_EVENT_FIELDS = word_set("event events eventname eventtype metric metrics")
_SIGN_IN_FIELDS = word_set(
    "samlresponse samlrequest idtoken granttype codeverifier wresult refreshtoken"
)
SESSION_WORDS = word_set("session sessions token auth login")
_LISTENING = word_set("subscribe unsubscribe sub unsub ack phx join leave")  # on a socket, to news
_LOG_FIELDS = _EVENT_FIELDS | word_set("level message msg error stack action type url page") | {""}
_CHANNEL_WORDS = word_set("channel channels topic topics room rooms stream streams event events")
_DONE_TO_RECORDS = word_set(
    "sort filter read check select validate verify collect track tracking metrics log history "
    "version children tree summary"
)
_PREFERENCES = word_set("settings preferences prefs workspaces state storage")
_WINDOW_PARTS = word_set("layout view menu dialog sidebar zoom dock panel column columns width")
_NOUNS_TOO = word_set("archive block spam trash flag pin like star mark lock vote empty clear drop")
_SQL = re.compile(
    r"(?i)\b(insert\s+into|update\s+\S+\s+set|delete\s+from|(drop|alter|create|truncate)\s+\w)"
)
# The digits are Engine.IO's, and the two bytes MQTT's.
_KEEP_ALIVE = re.compile(
    r'(?i)["\s]*([23](probe)?|4[01]|5|ping|pong|hb|heartbeat|keep.?alive|\ufffd\0|)["\s]*'
)
_STATIC_FILE = re.compile(r"\.(svg|png|jpe?g|webp|ico|m?[jt]sx?|css|map|vue|wasm|md|tpl|hbs)$")
_SAFE_METHODS = ("OPTIONS", "PROPFIND", "REPORT", "SEARCH", "QUERY")


@lru_cache(maxsize=4)  # each stage of one request's judging asks again
def of_request(payload: Payload) -> Evidence:
    """Weighs a request without its control."""
    if payload.method in _SAFE_METHODS or is_harmless_by_convention(payload):
        return Evidence.HARMLESS
    if mutations := [each for each in payload.graphql if each.kind == "mutation"]:
        return max(_of_mutation(name) for each in mutations for name in each.names or ("",))
    # With other fields beside it, a query is a value that is being saved.
    is_query = payload.graphql and names.top_keys(payload) <= _GRAPHQL_FIELDS
    if is_query and payload.method in ("GET", "POST", SOCKET):
        return Evidence.HARMLESS
    if payload.is_get:
        return _of_get(payload)
    if payload.method == "DELETE":
        signs_out = payload.segments[-1:] in (["session"], ["login"], ["logout"], ["sign_out"])
        return Evidence.LOOKS_HARMLESS if signs_out else Evidence.GRAVE
    if _is_telemetry(payload) or (payload.method == SOCKET and is_keep_alive(payload)):
        return Evidence.HARMLESS
    if any(_SQL.search(value) for value in _statements(payload)):
        return Evidence.GRAVE
    if _saves_window(payload):
        return Evidence.LOOKS_HARMLESS
    if payload.method in ("PUT", "PATCH"):
        return Evidence.LOOKS_HARMLESS if _is_incidental(payload) else Evidence.WRITE
    return _of_post(payload)


def is_keep_alive(payload: Payload) -> bool:
    """Says whether a socket's message only keeps the connection open."""
    if all(not name and _KEEP_ALIVE.fullmatch(text[:50]) for name, text in payload.body):
        return True
    if payload.body == (("type", "6"),) or names.top_keys(payload) == {
        "protocol",
        "version",
    }:  # SignalR's
        return True
    operations = operations_of(payload)
    return bool(operations) and all(_KEEP_ALIVE.fullmatch(name) for name in operations)


def _of_mutation(name: str) -> Evidence:
    meaning = meaning_of(name)
    is_known = meaning in (Meaning.GRAVE, Meaning.SIGN_IN, Meaning.TELEMETRY)
    return _BY_MEANING[meaning] if is_known else Evidence.WRITE


def _statements(payload: Payload) -> list[str]:
    return [
        value
        for name, value in payload.fields
        if key_of(name) in ("sql", "query", "sqlquery", "statement")
    ]


def _of_post(payload: Payload) -> Evidence:
    """Weighs a POST, or a socket's message, by its names."""
    endpoint = endpoint_of(payload)
    by_path = words.meaning_of_call(endpoint) if endpoint else None
    calls = [_meaning_of_operation(payload, name) for name in operations_of(payload)]
    known = [_BY_MEANING[each] for each in (by_path, *calls) if each]
    if known and max(known) >= Evidence.WRITE:
        return max(known)
    if Meaning.TELEMETRY in (by_path, *calls) and names.mentions(payload, words.DRAFT):
        return Evidence.WRITE  # some apps save a draft with their heartbeat
    if any(calls) and not all(calls):
        return Evidence.UNCLEAR
    if by_path is Meaning.SIGN_IN or not _SIGN_IN_FIELDS.isdisjoint(names.top_keys(payload)):
        return Evidence.HARMLESS
    if endpoint == "refresh" and not SESSION_WORDS.isdisjoint(payload.segments):
        return Evidence.HARMLESS
    if by_path is Meaning.READ and re.match(
        r"(?i:get|list|search|find|fetch)[A-Z]", endpoint or ""
    ):
        return Evidence.HARMLESS  # a function's name, and no page's
    if any(calls):
        # At a resource's own address, a field such as `method` may be the record's data.
        is_sure = by_path or names.is_remote_call(payload)
        return max(*known, Evidence.HARMLESS if is_sure else Evidence.LOOKS_HARMLESS)
    if by_path and _is_noun_of_record(payload, endpoint or ""):
        return Evidence.UNCLEAR
    is_event = endpoint in (None, "events", "event", "e") and _EVENT_FIELDS & names.top_keys(
        payload
    )
    looks_harmless = (
        by_path
        or names.only_chooses_view(payload)
        or _is_under_harmless_path(payload)
        or (is_event and payload.method != SOCKET)
        or any(each.lstrip()[:7].lower() == "select " for each in _statements(payload))
    )
    return Evidence.LOOKS_HARMLESS if looks_harmless else Evidence.UNCLEAR


def _is_noun_of_record(payload: Payload, endpoint: str) -> bool:
    """Says whether a word such as "read" or "log" is something that is done to a record, or one."""
    if names.only_chooses_view(payload):
        return False
    if endpoint in ("log", "logs", "activity", "visit") and payload.body:
        return _LOG_FIELDS.isdisjoint(key_of(name) for name, _ in payload.body)
    is_setting = "settings" in payload.segments[-2:-1]
    return endpoint in _DONE_TO_RECORDS and (is_setting or names.follows_record(payload))


def _meaning_of_operation(payload: Payload, name: str) -> Meaning | None:
    is_listening = payload.method == SOCKET and not _LISTENING.isdisjoint(words_of(name))
    # With fields of another kind, it may be a subscription to a product.
    is_bare = names.top_keys(payload) <= {"", "id", "type", "params", "method", "op", "args"}
    if is_listening and (is_bare or names.mentions(payload, _CHANNEL_WORDS)):
        return Meaning.INCIDENTAL
    meaning = words.meaning_of_call(name)
    is_method = ("method", name) in payload.body and names.is_remote_call(payload)
    # A method that is named for what it returns, such as `user.groups`.
    if not meaning and is_method and re.search(r"\.[a-z]+[^sui]s$", name):
        return Meaning.INCIDENTAL
    return meaning


def _is_under_harmless_path(payload: Payload) -> bool:
    """Says whether an earlier segment tells what the request is, as in `/search/users`."""
    for index, segment in enumerate(payload.segments[:-1]):
        if meaning_of(segment) in (Meaning.TELEMETRY, Meaning.SIGN_IN):
            return True
        is_telling = words.names_search(segment) or words_of(segment)[-1:] in (
            ["sessions"],
            ["listen"],
        )
        if is_telling and not is_identifier(payload.segments[index + 1]):
            return True
    return False


def _is_incidental(payload: Payload) -> bool:
    """Says whether a PUT is about the session itself, and no record."""
    harmless = (Meaning.INCIDENTAL, Meaning.TELEMETRY, Meaning.SIGN_IN)
    is_named = bool(payload.segments) and meaning_of(payload.segments[-1]) in harmless
    return is_named and not names.follows_record(payload)


def _saves_window(payload: Payload) -> bool:
    """Says whether it stores preferences, most of which are about the app's own window."""
    parts = [not _WINDOW_PARTS.isdisjoint(words_of(name)) for name, _ in payload.body[:200]]
    return not _PREFERENCES.isdisjoint(payload.segments) and sum(parts) > max(2, len(parts) / 3)


def _is_telemetry(payload: Payload) -> bool:
    if payload.body == (("", "PING"),):  # a link's `ping`
        return True
    endpoint, host = endpoint_of(payload), urlsplit(payload.url).hostname or ""
    if payload.method in ("PUT", "PATCH") and names.names_record(payload):
        return False
    if endpoint and meaning_of(endpoint) is Meaning.TELEMETRY:
        is_record = names.follows_record(payload) and endpoint in _DONE_TO_RECORDS
        return not (is_record or names.mentions(payload, words.DRAFT))
    is_collector = any(meaning_of(label) is Meaning.TELEMETRY for label in host.split(".")[:-2])
    facts = {key_of(name) for name, _ in payload.fields} & _BROWSER_FACTS
    keys = names.top_keys(payload)
    if keys >= {"n", "u", "d"} or ("event" in keys and facts & {"anonymousid", "distinctid"}):
        return True  # Plausible's, Segment's or PostHog's, under the site's own name
    kinds = {value for name, value in payload.fields if name == "type"}
    is_event = "event" in keys or kinds & {"event", "pageview", "page", "track"}
    return (is_collector and not endpoint) or (len(facts) >= 4 and bool(is_event))


def _of_get(payload: Payload) -> Evidence:
    """Weighs a GET, which changes something only if its address says so."""
    has_token = any(is_token(name) for name, _ in payload.query)
    for name, value in payload.query:
        # The verb may be a parameter's value, or its name, as in `?delete=7`.
        is_verb = name.isalpha() and meaning_of(name) is Meaning.GRAVE and is_identifier(value)
        if is_verb or (last_name(name) in names.OPERATION_FIELDS and words.acts_at_once(value)):
            return Evidence.GRAVE
    if not ((endpoint := endpoint_of(payload)) and words.acts_at_once(endpoint)):
        return Evidence.HARMLESS
    if _STATIC_FILE.search(payload.segments[-1]):  # such as an icon, `trash.svg`
        return Evidence.HARMLESS
    if endpoint in _NOUNS_TOO:
        has_id = any(key_of(name).endswith("id") for name, _ in payload.query)
        on_record = has_id or names.follows_record(payload)
    else:
        on_record = names.names_record(payload) and len(words_of(endpoint)) <= 2
    return Evidence.GRAVE if has_token or on_record else Evidence.LOOKS_HARMLESS
