"""Weighs what a request and its control show: whether it would change something.

The request comes first. A label never clears a request that shows nothing harmless, but it does
overrule one that only looks harmless.
"""

import re
from enum import IntEnum
from urllib.parse import urlsplit

from pilothouse.browser.outgoing import SOCKET
from pilothouse.features.commits import names, words
from pilothouse.features.commits.control import ControlFacts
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
_SESSION_WORDS = word_set("session sessions token auth login")
_LISTENING = word_set("subscribe unsubscribe sub unsub ack phx join leave")  # on a socket, to news
_LOG_FIELDS = _EVENT_FIELDS | word_set("level message msg error stack action type url page") | {""}
_CHANNEL_WORDS = word_set("channel channels topic topics room rooms stream streams event events")
_DONE_TO_RECORDS = word_set(
    "sort filter read check select validate verify collect track tracking metrics log history "
    "version children tree summary"
)
_PREFERENCES = word_set("settings preferences prefs workspaces state storage")
_WINDOW_PARTS = word_set("layout view menu dialog sidebar zoom dock panel column columns width")
_DISCLOSURE = word_set("closed open opened collapsed expanded hidden panel tab")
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
_VIEW_BUTTONS = word_set("preview diff search filter sort page logout signout")


# A request by itself.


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
        return Evidence.LOOKS_HARMLESS if _is_incidental(payload) else Evidence.GRAVE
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
    if endpoint == "refresh" and not _SESSION_WORDS.isdisjoint(payload.segments):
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
    """Says whether a PUT or a DELETE is about the session itself, and no record."""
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
    said = {text.lower() for field in payload.fields[:20] for text in field}
    return (is_collector and not endpoint) or (
        len(facts) >= 4 and bool({"event", "pageview", "page", "track"} & said)
    )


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


# A request with its control.


def of_action(payload: Payload, control: ControlFacts, label: str, *, by_script: bool) -> Evidence:
    """Weighs a request that input to this control has caused.

    `label` is what the agent has pressed or agreed to, and empty for typing. A request that is sent
    `by_script` is no page, which might only ask for a confirmation.
    """
    evidence = of_request(payload)
    if is_harmless_by_convention(payload):
        return evidence
    if payload.is_get and not payload.graphql:
        return _of_link(payload, evidence, control, label, by_script)
    if evidence in (Evidence.HARMLESS, Evidence.GRAVE):
        return evidence
    is_consent = control.in_consent_banner and words.speaks_of_consent(
        " ".join([payload.url, *(name for name, _ in payload.body[:100]), *operations_of(payload)])
    )
    if is_consent and not words.label_is_grave(label):
        return Evidence.HARMLESS
    is_code = len(control.fields) == 1 and evidence is Evidence.LOOKS_HARMLESS  # to "confirm"
    speaks_of_more = (words.label_saves(label) and not is_code) or words.label_destroys(label)
    if signs_in(payload, control) and not speaks_of_more:
        return Evidence.HARMLESS
    if evidence is Evidence.LOOKS_HARMLESS and _only_seems_so(payload, control):
        evidence = Evidence.UNCLEAR
    if evidence is Evidence.UNCLEAR and _chooses_view(payload, control, label):
        evidence = Evidence.LOOKS_HARMLESS
    is_overruled = evidence is Evidence.LOOKS_HARMLESS and words.label_commits(label)
    return Evidence.WRITE if is_overruled else evidence


def signs_in(payload: Payload, control: ControlFacts) -> bool:
    """Says whether a request is a sign-in, by its name or by the fields that it comes from."""
    called = [endpoint_of(payload) or "", *operations_of(payload)]
    if payload.is_get or (evidence := of_request(payload)) is Evidence.GRAVE:
        return False
    if evidence is Evidence.HARMLESS:
        return any(words.meaning_of_call(name) is Meaning.SIGN_IN for name in called)
    passwords = [each for each in control.fields if each.kind == "password"]
    texts = [each for each in control.fields if each.kind == "text"]
    most_texts = 4 if words.label_signs_in(control.label) else 2
    if (
        len(passwords) > 1
        or len(texts) > most_texts
        or any(each.is_new_password for each in passwords)
    ):
        return False
    is_about_session = names.mentions(Payload("", payload.url), _SESSION_WORDS) or any(
        _SESSION_WORDS.intersection(words_of(name))
        for name in (*called, *(name for each in payload.graphql for name in each.names))
    )
    if evidence is Evidence.WRITE and not is_about_session:
        return False
    page = Payload("GET", control.page_url).segments
    is_sign_in_page = any(meaning_of(each) is Meaning.SIGN_IN for each in page)
    is_said = any(map(words.label_signs_in, (control.label, *control.context[:1])))
    is_current = any(each.is_current_password for each in passwords) and bool(texts)
    is_code = len(texts) == 1 and texts[0].is_private and evidence is Evidence.LOOKS_HARMLESS
    is_form = (
        (passwords and (is_about_session or is_said or is_current)) or is_sign_in_page or is_code
    )
    return bool(is_form) and any(payload.carries(each.value) for each in (*passwords, *texts))


def _only_seems_so(payload: Payload, control: ControlFacts) -> bool:
    """Says whether a name that looks harmless is no evidence here."""
    endpoint = endpoint_of(payload) or ""
    if operations_of(payload) or names.only_chooses_view(payload) or words.names_search(endpoint):
        return False
    # A form that is posted back to its own page has that page's name, whatever it does.
    if urlsplit(payload.url).path == urlsplit(control.page_url).path:
        return True
    # What was typed into a "log" or a "session" makes it a record.
    typed = [each for each in control.fields if each.kind == "text" and each.is_changed]
    is_filled_in = any(len(each.value) > 1 and payload.carries(each.value) for each in typed)
    return is_filled_in and meaning_of(endpoint) is Meaning.INCIDENTAL and "verify" not in endpoint


def _chooses_view(payload: Payload, control: ControlFacts, label: str) -> bool:
    """Says whether the control searches, sorts, pages or unfolds, and the request agrees."""
    asked = [each for each in control.fields if each.kind != "hidden"]
    # The server tells a form's buttons apart by their names. Beside "Save", "cancel" only leaves.
    name, _, value = control.submits_as.partition(" ")
    own = set(words_of(value if last_name(name) in names.OPERATION_FIELDS else name))
    leaves = own & {"cancel", "back"} and control.has_rival and not is_identifier(value)
    is_edited = any(each.kind == "text" for each in asked)
    if own & _VIEW_BUTTONS or (leaves and is_edited and len(label.split()) == 1):
        return meaning_of(name) not in (Meaning.GRAVE, Meaning.WRITE) or bool(leaves)
    if control.is_search or words.label_searches(label or control.name):
        if control.is_editable:  # its text goes on changing, so the start must do
            return any(payload.carries(each.value[:1]) for each in asked)
        return any(payload.carries(each.value) for each in asked)
    if len(asked) == 1 and asked[0].is_search and asked[0].value:
        return payload.carries(asked[0].value)
    said = {
        word for field in payload.fields[:100] for text in field for word in words_of(text[:40])
    }
    pages = control.is_paging and said & (names.PAGING_FIELDS | {"p", "tab", "dir", "column"})
    keys = {word for name, _ in payload.fields[:100] for word in words_of(name)}
    return bool(pages or (control.unfolds and keys & _DISCLOSURE))


def _of_link(
    payload: Payload, evidence: Evidence, control: ControlFacts, label: str, by_script: bool
) -> Evidence:
    """Weighs a GET with its control. Most links that say "Delete" act, but some only ask."""
    endpoint, tokens = endpoint_of(payload), [each for each in payload.query if is_token(each[0])]
    # Django's `…/delete/` is a page that asks, on a site whose forms have a token.
    is_djangos = endpoint in ("delete", "unpublish") and urlsplit(payload.url).path.endswith("/")
    if is_djangos and control.page_has_tokens and not tokens:
        return Evidence.HARMLESS
    label = "" if control.is_code else label
    if evidence is Evidence.LOOKS_HARMLESS:
        is_grave = meaning_of(endpoint or "") is Meaning.GRAVE
        is_said = len(label.split()) <= 3 and words.label_commits(label)
        return (
            Evidence.WRITE
            if is_said or (by_script and is_grave and "." not in payload.segments[-1])
            else evidence
        )
    if evidence is Evidence.GRAVE or by_script or _chooses_view(payload, control, label):
        return evidence
    said = {
        word for text in (*payload.segments, *operations_of(payload)) for word in words_of(text)
    }
    is_brief = len(label.split()) <= 2 or label.endswith(("?", "\N{FULLWIDTH QUESTION MARK}"))
    on_record = names.names_record(payload) and not said & {"confirm", "edit"}
    if is_brief and words.label_destroys(label) and (tokens or on_record):
        return Evidence.GRAVE
    if control.method and not control.is_link and words.label_is_grave(label):
        return Evidence.WRITE
    # A server guards what changes something. Some put a plain `token` into every address.
    guards = [v for name, v in tokens if key_of(name) != "token" and v not in control.page_url]
    reads = (Meaning.READ, Meaning.SIGN_IN)
    is_read = any(
        meaning_of(each) in reads for each in (*said, *(n for n, v in payload.query if v))
    )
    is_view = control.is_paging or words.label_searches(label) or "edit" in said
    return Evidence.UNCLEAR if guards and control.role and not (is_read or is_view) else evidence
