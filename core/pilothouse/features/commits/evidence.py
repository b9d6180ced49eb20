"""Weighs what a request and its control show: whether it would change something.

The request comes first. A label never clears a request that shows nothing harmless, but it does
overrule one that only looks harmless.
"""

import re
from enum import IntEnum
from urllib.parse import urlsplit

from pilothouse.browser.outgoing import SOCKET
from pilothouse.features.commits import words
from pilothouse.features.commits.control import Control
from pilothouse.features.commits.payload import (
    Payload,
    is_identifier,
    is_token,
    is_volatile,
    last_name,
)
from pilothouse.features.commits.words import Meaning, meaning_of, words_of


class Evidence(IntEnum):
    """Ranks how strongly a request shows that it changes something."""

    HARMLESS = 0
    LOOKS_HARMLESS = 1
    UNCLEAR = 2
    WRITE = 3
    GRAVE = 4


def _set(names: str) -> frozenset[str]:
    return frozenset(names.split())


# The fields that name an operation. The second kind may as well be a record's own data.
_OPERATION_FIELDS = _set(
    "method _method action _action op operation operationname cmd command do task call fn func "
    "function procedure act intent route msg_type fb_api_req_friendly_name"
)
_MESSAGE_FIELDS = _set("type event kind msg t mode name target")
_GENERIC_SEGMENTS = _set("api rpc jsonrpc json xmlrpc ajax index graphql gql batch admin web call")
_PAGING = _set(
    "page pagenumber pageindex pagenum paged offset cursor skip sort sortby sortfield sortmodel "
    "orderby ordering startrow draw filter filters q query search searchterm searchtext term "
    "keyword keywords prefix"
)
QUERY_FIELDS = _PAGING | _set(
    "limit size pagesize perpage start length from after before first count endrow order dir "
    "direction desc asc sortorder sortdir field column col lang locale view tab"
)
_BROWSER_FACTS = _set(
    "referrer referer screen viewport useragent ua language hostname pathname url href title "
    "anonymousid distinctid clientid cid visitorid"
)
_EVENT_FIELDS = _set("event events eventname eventtype metric metrics")
_SIGN_IN_FIELDS = _set("samlresponse samlrequest idtoken granttype codeverifier wresult")
_SQL = re.compile(
    r"(?i)\b(insert\s+into|update\s+\S+\s+set|delete\s+from|(drop|alter|create|truncate)\s+\w)"
)
_KEEP_ALIVE = re.compile(r"(?i)\W*(\d{0,2}(probe)?|ping|pong|h|hb|heartbeat|keep.?alive)\W*")
_NAME = re.compile(r"[\w$.:/-]{1,100}")


def _key(name: str) -> str:
    return re.sub(r"[_-]", "", last_name(name))


def is_keep_alive(payload: Payload) -> bool:
    """Says whether a socket's message only keeps the connection open, in any order."""
    if len(payload.body) <= 1 and all(_KEEP_ALIVE.fullmatch(v[:50]) for _, v in payload.body):
        return True
    return any(
        words_of(name)[-1:] in (["ping"], ["pong"], ["heartbeat"]) for name in _operations(payload)
    )


def mentions(payload: Payload, vocabulary: frozenset[str]) -> bool:
    """Says whether any of these words is in the request's address or names."""
    names = [urlsplit(payload.url).netloc, *payload.segments, *_operations(payload)]
    names += [name for name, _ in payload.fields[:100]]
    return any(not vocabulary.isdisjoint(words_of(name)) for name in names)


def _operations(payload: Payload) -> list[str]:
    """Lists the operations that the request's own fields name, as a remote call's do."""
    is_message = _endpoint(payload) is None
    found = []
    for name, value in payload.fields:
        depth = sum(not part.isdigit() for part in name.split("."))
        key = last_name(name)
        is_named = key in _OPERATION_FIELDS or (is_message and key in _MESSAGE_FIELDS)
        is_first = is_message and name in ("0", "3", "")  # as in Socket.IO, Phoenix or plain text
        if ((is_named and depth <= 2) or is_first) and _NAME.fullmatch(value):
            found.append(value)
    return found


def _endpoint(payload: Payload) -> str | None:
    """Returns the last segment of the path that names something, and not just an entry point."""
    for segment in reversed(payload.segments):
        name = re.sub(r"\.(php|aspx?|jsp|json|html?|do|cgi)$", "", segment)
        if not (is_identifier(name) or set(words_of(name)) <= _GENERIC_SEGMENTS | {"v"}):
            return name if not re.fullmatch(r"v\d+", name) else None
    return None


def _meaning_of_call(name: str) -> Meaning | None:
    """Reads a name such as `sale.order.search`, whose verb is in its last part."""
    *owners, verb = re.split(r"[./:]+", name.strip("./:"))
    meaning = meaning_of(verb)
    if meaning is Meaning.WRITE and owners and meaning_of(owners[-1]) is Meaning.INCIDENTAL:
        return Meaning.INCIDENTAL  # such as `window.layout.set`
    return meaning


_BY_MEANING = {
    Meaning.GRAVE: Evidence.GRAVE,
    Meaning.WRITE: Evidence.WRITE,
    Meaning.READ: Evidence.HARMLESS,
    Meaning.SIGN_IN: Evidence.HARMLESS,
    Meaning.TELEMETRY: Evidence.HARMLESS,
    Meaning.INCIDENTAL: Evidence.LOOKS_HARMLESS,
    None: Evidence.UNCLEAR,
}


def of_request(payload: Payload) -> Evidence:
    """Weighs a request by itself."""
    if payload.graphql:
        return max(
            (
                Evidence.WRITE
                if (meaning := meaning_of(name)) in (None, Meaning.READ)
                else _BY_MEANING[meaning]
                for each in payload.graphql
                if each.kind == "mutation"
                for name in each.names or ("",)
            ),
            default=Evidence.HARMLESS,
        )
    if payload.is_get:
        return _of_get(payload)
    if payload.method == "DELETE":
        return Evidence.LOOKS_HARMLESS if _is_incidental(payload) else Evidence.GRAVE
    if _is_telemetry(payload) or (payload.method == SOCKET and is_keep_alive(payload)):
        return Evidence.HARMLESS
    if any(
        _key(name) in ("sql", "query", "statement") and _SQL.search(v) for name, v in payload.fields
    ):
        return Evidence.GRAVE
    if payload.method in ("PUT", "PATCH"):
        return Evidence.LOOKS_HARMLESS if _is_incidental(payload) else Evidence.WRITE
    return _of_post(payload)


def _of_post(payload: Payload) -> Evidence:
    endpoint = _endpoint(payload)
    by_path = _meaning_of_call(endpoint) if endpoint else None
    calls = [_meaning_of_call(name) for name in _operations(payload)]
    if payload.method == SOCKET:  # where one subscribes to news, and not to a product
        listens = {"subscribe", "unsubscribe", "sub", "unsub", "join", "leave", "ack"}
        calls = [
            Meaning.INCIDENTAL if listens.intersection(words_of(name)) else meaning
            for name, meaning in zip(_operations(payload), calls, strict=True)
        ]
    known = [_BY_MEANING[each] for each in [by_path, *calls] if each]
    if known and max(known) >= Evidence.WRITE:
        return max(known)
    is_batch = len({name for name, _ in payload.body if last_name(name) == "method"}) > 1
    if is_batch and None in calls:
        return Evidence.UNCLEAR
    if by_path is Meaning.SIGN_IN or any(_key(name) in _SIGN_IN_FIELDS for name, _ in payload.body):
        return Evidence.HARMLESS
    if any(calls):
        # At a resource's own address, a field such as `method` may be the record's data.
        best = max(_BY_MEANING[each] for each in calls if each)
        is_call = endpoint is None or any(
            name == "params" or name.startswith("params.") for name, _ in payload.body
        )
        return best if is_call or by_path else max(best, Evidence.LOOKS_HARMLESS)
    # After a record's number, "read" and "check" are done to that record.
    on_record = len(payload.segments) > 1 and is_identifier(payload.segments[-2])
    if on_record and endpoint in ("read", "check", "seen", "select", "validate", "verify"):
        return Evidence.UNCLEAR
    if by_path or _has_only_query_fields(payload) or _is_under_harmless_path(payload):
        return Evidence.LOOKS_HARMLESS
    if endpoint in (None, "events", "event", "e") and _EVENT_FIELDS & _top_keys(payload):
        return Evidence.UNCLEAR if payload.method == SOCKET else Evidence.LOOKS_HARMLESS
    return Evidence.UNCLEAR


def _top_keys(payload: Payload) -> set[str]:
    """Returns the names at the top of the body, or of each item if the body is a list."""
    firsts = (re.split(r"[.\[]", name.lstrip("0123456789."))[0] for name, _ in payload.body)
    return {_key(name) for name in firsts if not is_volatile(name)}


def _has_only_query_fields(payload: Payload) -> bool:
    """Says whether the values only choose what to show: a page, an order or a search."""
    keys = _top_keys(payload) or {_key(name) for name, _ in payload.query}
    inner = {_key(name) for name, _ in payload.body if name.count(".") == 1}
    pages = (keys | inner) & QUERY_FIELDS - {
        "q",
        "query",
        "term",
        "prefix",
        "from",
        "first",
        "start",
    }
    return bool(keys & _PAGING and keys <= QUERY_FIELDS) or bool(pages & _PAGING and len(pages) > 1)


def _is_under_harmless_path(payload: Payload) -> bool:
    """Says whether an earlier segment tells what the request is, as in `/search/users`."""
    for index, segment in enumerate(payload.segments[:-1]):
        on_record = any(map(is_identifier, payload.segments[index + 1 :]))
        meaning = meaning_of(segment)
        if meaning in (Meaning.TELEMETRY, Meaning.SIGN_IN):
            return True
        if meaning is Meaning.READ and words.names_search(segment) and not on_record:
            return True
    return False


def _is_incidental(payload: Payload) -> bool:
    """Says whether a PUT or a DELETE is about the session or the window's layout."""
    harmless = (Meaning.INCIDENTAL, Meaning.TELEMETRY, Meaning.SIGN_IN)
    if payload.segments and meaning_of(payload.segments[-1]) in harmless:
        return True
    layout = {"layout", "viewstate", "uistate"}
    return any(layout.intersection(words_of(name)[:2]) for name, _ in payload.body[:50]) and (
        "workspaces" in payload.segments or "state" in payload.segments
    )


def _is_telemetry(payload: Payload) -> bool:
    if mentions(payload, words.DRAFT):  # some apps save a draft with their heartbeat
        return False
    endpoint, host = _endpoint(payload), urlsplit(payload.url).hostname or ""
    is_named = bool(endpoint and meaning_of(endpoint) is Meaning.TELEMETRY)
    is_collector = any(meaning_of(label) is Meaning.TELEMETRY for label in host.split(".")[:-2])
    facts = {_key(name) for name, _ in payload.fields} & _BROWSER_FACTS
    describes_browser = len(facts) >= 4 and {"event", "pageview"} & {
        word for field in payload.fields[:20] for word in map(str.lower, field)
    }
    is_on_record = bool(payload.segments) and is_identifier(payload.segments[-1])
    if payload.method in ("PUT", "PATCH") and is_on_record:
        return False
    return bool(is_named or describes_browser or (is_collector and not endpoint)) or (
        payload.body == (("", "PING"),)
    )


def _of_get(payload: Payload) -> Evidence:
    """Weighs a GET, which changes something only if its address says so."""
    if payload.method == "OPTIONS":
        return Evidence.HARMLESS
    has_token = any(is_token(name) for name, _ in payload.query)
    on_record = has_token or _names_record(payload)
    names = [value for name, value in payload.query if last_name(name) in _OPERATION_FIELDS]
    if any(map(words.acts_at_once, names)):
        return Evidence.GRAVE
    if has_token and any(meaning_of(name) in (Meaning.GRAVE, Meaning.WRITE) for name in names):
        return Evidence.LOOKS_HARMLESS
    # A parameter may be the verb itself, as in `?delete=7`.
    if any(
        words.acts_at_once(name) and "_" not in name and is_identifier(v)
        for name, v in payload.query
        if meaning_of(name) is Meaning.GRAVE
    ):
        return Evidence.GRAVE
    if not ((endpoint := _endpoint(payload)) and words.acts_at_once(endpoint)):
        return Evidence.HARMLESS
    is_slug = len(words_of(endpoint)) > 2
    is_listing = endpoint in ("archive", "block", "spam", "trash", "flag", "pin", "like", "star")
    if is_slug or (is_listing and payload.segments[-1] != endpoint and not has_token):
        return Evidence.LOOKS_HARMLESS
    return Evidence.GRAVE if on_record else Evidence.LOOKS_HARMLESS


def _names_record(payload: Payload) -> bool:
    return any(map(is_identifier, payload.segments)) or any(
        _key(name).endswith("id") or (is_identifier(value) and _key(name) not in QUERY_FIELDS)
        for name, value in payload.query
        if not is_volatile(name)
    )


def of_action(payload: Payload, control: Control, label: str, *, by_script: bool) -> Evidence:
    """Weighs a request that input to this control has caused.

    `label` is what the agent has pressed or agreed to, and empty for typing. A request that is sent
    `by_script` is no page that could ask for a confirmation.
    """
    evidence = of_request(payload)
    if payload.is_get and not payload.graphql:
        return _of_link(payload, evidence, control, label, by_script)
    if control.in_consent_banner and evidence < Evidence.GRAVE and mentions(payload, words.CONSENT):
        if not words.label_is_grave(label):
            return Evidence.HARMLESS
    # A form that is posted back to its own page has that page's name, whatever it does.
    is_own_page = urlsplit(payload.url).path == urlsplit(control.page_url).path
    if evidence is Evidence.LOOKS_HARMLESS and is_own_page and not _operations(payload):
        if not (_has_only_query_fields(payload) or words.names_search(_endpoint(payload) or "")):
            evidence = Evidence.UNCLEAR
    if evidence is Evidence.UNCLEAR and _signs_in(payload, control):
        return Evidence.WRITE if words.label_destroys(label) or _saves(label) else Evidence.HARMLESS
    if evidence is Evidence.UNCLEAR and _chooses_view(payload, control, label):
        evidence = Evidence.LOOKS_HARMLESS
    if evidence is Evidence.LOOKS_HARMLESS and words.label_commits(label):
        return Evidence.WRITE
    return evidence


def _saves(label: str) -> bool:
    """Says whether a label speaks of a change other than sending, which a sign-in may too."""
    return words.label_commits(label) and not words.label_is_grave(label)


def _signs_in(payload: Payload, control: Control) -> bool:
    """Says whether the control's fields are a sign-in's: a name, a password or a code."""
    passwords = [each for each in control.fields if each.kind == "password"]
    texts = [each for each in control.fields if each.kind == "text"]
    if len(passwords) > 1 or len(texts) > 2 or any(each.is_new_password for each in passwords):
        return False
    if passwords and texts:
        return any(each.value and payload.carries(each.value) for each in (*passwords, *texts))
    page = Payload("GET", control.page_url).segments
    return bool(passwords or texts) and any(meaning_of(each) is Meaning.SIGN_IN for each in page)


def _chooses_view(payload: Payload, control: Control, label: str) -> bool:
    """Says whether the control searches, sorts or turns a page, and the request agrees."""
    asked = [each for each in control.fields if each.kind != "hidden"]
    if control.is_search or words.label_searches(label or control.name):
        if control.is_editable:  # its text goes on changing, so the start must do
            return any(payload.carries(each.value[:1]) for each in asked)
        return any(payload.carries(each.value) for each in asked)
    if asked and all(each.is_search for each in asked if each.kind == "text"):
        if any(each.is_search and each.value and payload.carries(each.value) for each in asked):
            return len(asked) == 1
    said = {word for field in payload.fields for text in field for word in words_of(text[:40])}
    return control.is_paging and bool(said & (_PAGING | {"p", "tab", "dir", "col", "column"}))


def _of_link(
    payload: Payload, evidence: Evidence, control: Control, label: str, by_script: bool
) -> Evidence:
    """Weighs a GET with its control. Most links that say "Delete" act, but some only ask."""
    has_token = any(is_token(name) for name, _ in payload.query)
    # Django's pages end with a slash, and a site that guards its forms with a token would not
    # change anything for a link without one.
    if control.page_has_tokens and not has_token and urlsplit(payload.url).path.endswith("/"):
        return Evidence.HARMLESS
    is_short = len(label.split()) <= 3 and not control.is_code
    if evidence is Evidence.LOOKS_HARMLESS:
        acts = is_short and words.label_commits(label) and not _leads_to_form(payload, label)
        is_verb = meaning_of(_endpoint(payload) or "") is Meaning.GRAVE
        return Evidence.WRITE if acts or (by_script and is_verb) else evidence
    if evidence is Evidence.HARMLESS and not by_script:
        names = [*payload.segments, *(value for _, value in payload.query)]
        only_asks = any({"confirm", "edit"} & set(words_of(name)) for name in names)
        is_brief = len(label.split()) <= 2 or label.endswith(("?", "？"))
        if is_brief and words.label_destroys(label) and not control.is_code:
            if has_token or (_names_record(payload) and not only_asks):
                return Evidence.GRAVE
        if control.method and not control.is_link and words.label_is_grave(label):
            return Evidence.WRITE if not _chooses_view(payload, control, label) else evidence
    return evidence


def _leads_to_form(payload: Payload, label: str) -> bool:
    """Says whether a link with a token and a verb such as "add" only opens a page for that."""
    return not words.label_is_grave(label) and not words.acts_at_once(_endpoint(payload) or "")
