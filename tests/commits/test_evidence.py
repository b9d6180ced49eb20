"""How requests are read and weighed, without a browser."""

import json
import random
from urllib.parse import urlencode

import pytest

from pilothouse.browser.outgoing import SOCKET
from pilothouse.features.commits.evidence import Evidence, of_request
from pilothouse.features.commits.payload import Payload

CHANGES = [
    ("POST", "/api/orders", {"item": 3}),
    ("POST", "/api/lists", {"name": "Groceries"}),
    ("POST", "/api/search/save", {"q": "a"}),
    ("POST", "/list", {"action": "delete", "id": 3}),
    ("POST", "/messages/3/read", {}),
    ("POST", "/invoices/3/collect", {}),
    ("POST", "/api/events", {"title": "Lunch"}),
    ("POST", "/api/tokens", {}),
    ("POST", "/api/createSession", {"speaker": "Ada"}),
    ("POST", "/api/getOrCreateUser", {}),
    ("POST", "/api/query", {"sql": "delete from users"}),
    ("POST", "/rpc", {"method": "sale.order.action_confirm", "params": [1]}),
    ("POST", "/rpc", [{"method": "user.get"}, {"method": "user.frob"}]),
    ("POST", "/RPC2", "<methodCall><methodName>wp.newPost</methodName></methodCall>"),
    ("POST", "/graphql", {"query": '# query\nmutation { setSensorCursor(a: "}") { id } }'}),
    ("POST", "/graphql", {"query": "query A { a } mutation B { b }", "operationName": "B"}),
    ("POST", "/graphql", [{"query": "{ a }"}, {"query": "mutation { b }"}]),
    ("POST", "/graphql", {"operationName": "Frob", "extensions": {"persistedQuery": {"v": 1}}}),
    ("POST", "/reports", {"name": "Mine", "query": "{ a }"}),
    ("POST", "/trpc/post.delete,post.list", {}),
    ("POST", "/socket.io/?EIO=4&transport=polling", '42["message","hi"]'),
    ("POST", "/api/createVersion", {}),
    ("POST", "/docs/3/history", {"text": "a"}),
    (SOCKET, "/live", "👍"),
    (SOCKET, "/live", "\x08\x03"),
    ("DELETE", "/api/logs", ""),
    ("POST", "/feedback", dict.fromkeys(["text", "page", "url", "title", "referrer", "ua"], "a")),
    ("POST", "/ajax", "action=heartbeat&data[autosave][text]=a"),
    ("PUT", "/api/workspaces/3", {"name": "Team"}),
    ("PUT", "/orders/3/tracking", {"number": "1Z"}),
    ("DELETE", "/api/sessions/3", ""),
    ("GET", "/graphql?query=mutation{b}", ""),
    ("GET", "/items.php?delete=7", ""),
    ("GET", "/notes/7/archive", ""),
    (SOCKET, "/live", '42["message",{"text":"hello"}]'),
    (SOCKET, "/live", '\x06\x00=\x00shell{"msg_type":"execute_request"}{}{"code":"1"}'),
    (SOCKET, "/live", "hello"),
    (SOCKET, "/live", '{"quantity":2}'),
    (SOCKET, "/live", '{"action":"frob","mode":"list"}'),
]
READS = [
    ("POST", "/index/_search", {"query": {"match_all": {}}}),
    ("POST", "/api/getPost", {"id": 3}),
    ("POST", "/api/posts.list", {}),
    ("POST", "/table", "draw=2&start=10&length=10&columns[0][data]=name"),
    ("POST", "/web/dataset/call_kw/res.partner/search_read", {"method": "call", "params": {}}),
    ("POST", "/transmission/rpc", {"method": "torrent-get"}),
    ("POST", "/graphql", {"query": "query A { a } mutation B { b }", "operationName": "A"}),
    ("POST", "/graphql", {"query": 'mutation { login(name: "a") { token } }'}),
    ("POST", "/graphql", {"operationName": "OrdersQuery", "extensions": {}}),
    ("POST", "/api/7/envelope/", "{}\n{}"),
    ("POST", "/socket.io/?EIO=4&transport=polling", "3"),
    ("POST", "/shop.v1.Orders/ListOrders", "\0\0"),
    ("PROPFIND", "/dav/files", "<propfind/>"),
    (SOCKET, "/sockjs", json.dumps(['{"msg":"pong"}'])),
    ("POST", "/logout", "_method=post"),
    ("POST", "/users/sign_in", "user[email]=a"),
    ("GET", "/questions/12/delete-a-branch-in-git", ""),
    ("GET", "/archive/2024", ""),
    ("GET", "/posts?status=trash&page=2", ""),
    ("GET", "/users/3/edit", ""),
    (SOCKET, "/live", "2"),
    (SOCKET, "/live", '{"type":"subscribe","channel":"news"}'),
]


def weigh(method, path, body):
    text = body if isinstance(body, str) else json.dumps(body)
    return of_request(Payload.of(method, f"https://app.test{path}", text.encode()))


@pytest.mark.parametrize("request_", CHANGES, ids=str)
def test_a_change_never_looks_harmless(request_):
    assert weigh(*request_) >= Evidence.UNCLEAR


@pytest.mark.parametrize("request_", READS, ids=str)
def test_a_read_is_recognised(request_):
    assert weigh(*request_) < Evidence.UNCLEAR


def test_every_encoding_of_a_form_gives_the_same_values():
    rng = random.Random(14)
    for _ in range(200):
        names = rng.sample(["to", "a_b", "note", "x1"], rng.randint(1, 4))
        fields = tuple((n, "".join(rng.choices('a é&=%+"日', k=rng.randint(0, 9)))) for n in names)
        part = '--cut\r\nContent-Disposition: form-data; name="{}"\r\n\r\n{}\r\n'
        parts = "".join(part.format(*field) for field in fields) + "--cut--\r\n"
        bodies = {"": urlencode(fields), "text/plain": json.dumps(dict(fields))}
        for kind, body in (bodies | {"multipart/form-data; boundary=cut": parts}).items():
            assert Payload.of("POST", "https://app.test/", body.encode(), kind).body == fields


def test_any_bytes_are_weighed_and_a_delete_stays_a_change():
    rng = random.Random(14)
    pieces = ["{", "}", "[", "]", '"', ":", ",", "=", "&", "(", "#", "\n", "\0", "\udc80", "1", "a"]
    pieces += ['"query"', "mutation", "<methodName>", "--cut\r\n", "[" * 2000, "9" * 5000]
    for _ in range(1000):
        body = "".join(rng.choices(pieces, k=rng.randint(0, 25))).encode(errors="surrogateescape")
        kind = rng.choice(["", "multipart/form-data; boundary=cut", "multipart/", "x/graphql"])
        payload = Payload.of(
            rng.choice(["POST", "DELETE"]), "https://app.test/3/delete", body, kind
        )
        assert of_request(payload) >= Evidence.WRITE
