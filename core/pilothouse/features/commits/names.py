"""Finds the names in a request that say what it is for: its endpoint, operations and fields."""

import re
from urllib.parse import urlsplit

from pilothouse.features.commits.payload import Payload, is_identifier, is_volatile, last_name
from pilothouse.features.commits.words import word_set, words_of

# The fields that name an operation. The second kind may as well be a record's own data.
OPERATION_FIELDS = word_set(
    "method _method action _action op operation operationname cmd command do task call fn func "
    "function procedure act intent route msg_type"
)
_MESSAGE_FIELDS = ("event", "type", "target", "kind", "msg", "t", "mode", "name")  # by rank
_EMPTY_OPERATIONS = word_set("call invoke rpc request method event")
_ENTRY_POINTS = word_set("api rpc jsonrpc json xmlrpc ajax index graphql gql batch admin web call")
# The fields that choose what to show. The second kind does so only beside one of the first.
PAGING_FIELDS = word_set(
    "page pagenumber pageindex pagenum paged offset cursor skip sort sortby sortfield sortmodel "
    "orderby ordering startrow draw filter filters q query search searchterm searchtext term "
    "keyword keywords prefix"
)
QUERY_FIELDS = PAGING_FIELDS | word_set(
    "limit size pagesize perpage start length from after before first count endrow order dir "
    "direction desc asc sortorder sortdir field column col lang locale view tab"
)
_NAME = re.compile(r"[\w$.:/-]{1,100}")
_EXTENSION = re.compile(r"\.(php|aspx?|jsp|json|html?|do|cgi)$")


def key_of(name: str) -> str:
    """Reduces a field's name to its last part, so that `user.page_size` gives `pagesize`."""
    return re.sub(r"[_-]", "", last_name(name))


def endpoint_of(payload: Payload) -> str | None:
    """Returns the last segment of the path that names something, and not just an entry point."""
    for segment in reversed(payload.segments):
        name = _EXTENSION.sub("", segment)
        is_entry = _ENTRY_POINTS.issuperset(words_of(name)) and name.isascii()
        if not (is_identifier(name) or is_entry or re.fullmatch(r"v[\d.]+", name)):
            return name
    return None


def is_remote_call(payload: Payload) -> bool:
    """Says whether the request's fields name what it does, since its address does not."""
    return endpoint_of(payload) is None or not {"params", "jsonrpc"}.isdisjoint(top_keys(payload))


def operations_of(payload: Payload) -> list[str]:
    """Lists the operations that the request's own fields name."""
    named = [
        (last_name(name) or name, value)
        for name, value in payload.fields
        if sum(not part.isdigit() for part in name.split(".")) <= 2
        and _NAME.fullmatch(value)
        and not (value.isdigit() or value in _EMPTY_OPERATIONS)
        and (name, value.lower()) != ("_method", "post")
    ]
    is_message = endpoint_of(payload) is None
    positions = ("0", "3") if is_message else ()  # as in Socket.IO and Phoenix
    if found := [value for key, value in named if key in OPERATION_FIELDS or key in positions]:
        return found
    by_rank = ([value for key, value in named if key == each] for each in _MESSAGE_FIELDS)
    return next(filter(None, by_rank), []) if is_message else []


def route_of(payload: Payload) -> int:
    """Returns a hash of where a request goes and what it is called, without its values."""
    called = (name for each in payload.graphql for name in each.names)
    return hash((payload.method, payload.address_pattern, *operations_of(payload), *called))


def top_keys(payload: Payload) -> set[str]:
    """Returns the names at the top of the body, or of each item if the body is a list."""
    firsts = (re.split(r"[.\[]", name.lstrip("0123456789."))[0] for name, _ in payload.body)
    return {key_of(name) for name in firsts if not is_volatile(name)}


def mentions(payload: Payload, vocabulary: frozenset[str]) -> bool:
    """Says whether any of these words is in the request's address or names."""
    found = [urlsplit(payload.url).netloc, *payload.segments, *operations_of(payload)]
    found += [name for each in payload.graphql for name in each.names]
    found += [name for name, _ in payload.fields[:100]]
    return any(not vocabulary.isdisjoint(words_of(name)) for name in found)


def only_chooses_view(payload: Payload) -> bool:
    """Says whether the values only choose what to show: a page, an order or a search."""
    keys = top_keys(payload) or {key_of(name) for name, _ in payload.query}
    if keys & PAGING_FIELDS and keys <= QUERY_FIELDS:
        return True
    keys |= {key_of(name) for name, _ in payload.body if name.count(".") == 1}
    telling = keys & QUERY_FIELDS - {"q", "query", "term", "prefix", "from", "first", "start"}
    return bool(telling & PAGING_FIELDS) and len(telling - {"lang", "locale"}) > 1


def names_record(payload: Payload) -> bool:
    """Says whether the address has the number or key of a record."""
    return any(map(is_identifier, payload.segments)) or any(
        key_of(name).endswith("id") or (is_identifier(value) and key_of(name) not in QUERY_FIELDS)
        for name, value in payload.query
        if not is_volatile(name)
    )


def follows_record(payload: Payload) -> bool:
    """Says whether the path's last segment comes after a record's number, as a verb for it."""
    return len(payload.segments) > 1 and is_identifier(payload.segments[-2])
