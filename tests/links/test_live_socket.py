"""The TCP port: whom it answers, who is kept from it, and where its secrets may appear."""

import logging
import re
import socket
from pathlib import Path
from urllib.parse import quote, urlsplit

import httpx
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from pilothouse.config.loader import ConfigProblem, parse
from pilothouse.hub.server import _LogFormat
from pilothouse.protocol.client.console_connection import OrderRefused
from pilothouse.redaction import Redactor
from pilothouse.redaction.link_keys import new_link_key
from tests.harness.hub import OPEN
from tests.harness.operator import operating
from tests.harness.viewer import link_of, socket_url, viewing
from tests.harness.waiting import eventually

OPEN_SOCKET = """(url) => new Promise((resolve) => {
  const socket = new WebSocket(url);
  socket.onopen = () => resolve("open");
  socket.onerror = () => resolve("refused");
})"""


@pytest.fixture(scope="module")
def get():
    with httpx.Client(trust_env=False) as client:
        yield lambda url, **headers: client.get(url, headers=headers)


@pytest.fixture
def link(agent, operator, show):
    show("Hello")
    return link_of(operator, agent.session)


def test_the_port_answers_to_its_own_name_and_the_right_key(link, get, agent, operator):
    base, _, key = link.rpartition("/live/")
    page = get(link)
    assert base.startswith("http://127.0.0.1:") and page.status_code == 200
    assert "default-src 'none'" in page.headers["content-security-policy"]
    assert page.headers["referrer-policy"] == "no-referrer"
    assert get(link, host=f"localhost:{urlsplit(link).port}").status_code == 200
    view_key = link_of(operator, agent.session, "view").rpartition("/")[2]
    for path in (f"live/{view_key}", f"view/{key}", f"live/{key[:-1]}", "", "call", "console"):
        assert get(f"{base}/{path}").status_code == 404, path
    assert get(f"{base}/assets/..%2Fregistry.py").status_code == 404
    for headers in (
        {"host": f"rebound.example:{urlsplit(link).port}"},
        {"host": "127.0.0.1"},
        {"host": "[:"},
        {"origin": "https://other.example"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site", "sec-fetch-mode": "no-cors"},
    ):
        assert get(link, **headers).status_code == 403, headers
    for url, origin in ((link, "https://other.example"), (f"{base}/live/{view_key}", base)):
        with pytest.raises(InvalidStatus, match="403"):
            connect(socket_url(url), origin=origin, proxy=None)


def test_agents_and_their_pages_are_kept_from_the_port(link, agent, show, site):
    port = urlsplit(link).port
    for host in ("127.0.0.1", "LocalHost.", "a.localhost", "127.1", "2130706433", "0x7f.1", "0"):
        for verb in ("open", "read"):
            url = link.replace("127.0.0.1", host)
            agent.attempt(verb, url).failed("policy-blocked", "own address")
    for host in ("[::ffff:127.0.0.1]", "%6cocalhost", "１２７.０.０.１"):
        agent.attempt("open", f"http://{host}:{port}/").failed("policy-blocked", "own address")
    for verb in ("open", "read"):
        agent.attempt(verb, site.redirect(link)).failed("policy-blocked", "own address")
    assert not agent.attempt("open", f"view-source:{link}").success
    show(f"""<iframe src="{link}"></iframe><a href="{link}">Go</a>
        <img src="http://127.0.0.1:{port}/assets/icon.svg">""")
    assert agent.value("[frames[0].location.href, document.images[0].naturalWidth]") == [
        "about:blank",
        0,
    ]
    agent.attempt("click", "a").failed("policy-blocked", "own address")
    assert agent.value(f"({OPEN_SOCKET})('{socket_url(link)}')") == "refused"
    agent("set", "headers", f'{{"Origin": "http://127.0.0.1:{port}"}}')
    assert agent.value(f"({OPEN_SOCKET})('{socket_url(link)}')") == "refused"


def test_behind_a_proxy_with_a_path(link, agent, operator, hub, other_site, get):
    public = f"http://watch.localhost:{other_site.port}"
    hub.configure(f'{OPEN}[web]\npublic_url = "{public.upper()}/live/"')
    for verb in ("open", "read"):
        agent.attempt(verb, f"{public}/elsewhere").failed("policy-blocked", "own address")
    base, _, key = link.rpartition("/live/")
    assert link_of(operator, agent.session) == f"{public}/live/live/{key}"
    for prefix in ("", "/live"):
        for path in (f"/live/{key}", "/assets/live.js"):
            answer = get(base + prefix + path, host=urlsplit(public).netloc, origin=public)
            assert answer.status_code == 200
    assert not other_site.hits


@pytest.mark.parametrize("url", ["watch.example", "ftp://a", "https://a/?b", "https://u@a", "", 7])
def test_a_bad_public_url_is_named(url):
    with pytest.raises(ConfigProblem, match=r"line 2: web\.public_url"):
        parse(f"[web]\npublic_url = {url!r}", "config.toml")


def test_a_taken_port_is_a_failure_and_the_hub_carries_on(new_hub, site):
    agent = new_hub.agent(session="work")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        new_hub.configure(f"[web]\nport = {port}")
        agent("open", site.page("Hello"))
        with operating(new_hub.home) as operator, pytest.raises(OrderRefused, match="in use"):
            link_of(operator, "work")
    with operating(new_hub.home) as operator:
        link = link_of(operator, "work")
    assert urlsplit(link).port == port
    with viewing(link) as viewer:
        eventually(lambda: viewer.frames)
        new_hub.stop()
        eventually(lambda: viewer.socket.close_code)
    log = Path(new_hub.home.hub_log).read_text()
    assert "Traceback" not in log and "ERROR" not in log


def test_only_the_reply_that_hands_a_link_out_has_it(agent, operator, show, hub):
    created = hub.agent(agent.name)("session", "create")
    links = [created.data[name] for name in ("cdpUrl", "liveViewUrl", "viewOnlyUrl")]
    assert all(link in created.text and "REDACTED" not in link for link in links)
    show(f"<p>{' '.join(links)}</p>")
    told = [agent("get", "text", "p"), agent("snapshot"), agent.attempt("open", links[1])]
    told += [agent.attempt(links[1]), agent.attempt("get", "text", links[0])]
    hub.configure("")
    for args in (("eval", f"'{links[0]}'"), ("ask", links[1]), ("upload", "p", links[2][-46:])):
        call = agent.begin(*args)
        eventually(lambda call=call: call.done() or operator.requests)
        told += [call.done() or operator.deny(links[1]), call.result()]
    agent("session", "close", created.data["sessionId"])
    told += [hub.journal(), Path(hub.home.hub_log).read_text()]
    for link in links:
        assert not re.findall(f".{{,200}}{re.escape(link[-40:-30])}", str(told))


def test_a_key_is_masked_however_it_is_quoted():
    key = new_link_key()
    link = f"http://127.0.0.1:1/live/{key}"
    for text in (link, quote(link, safe=""), link.upper(), link[:-9], f"x{key}x"):
        for from_page in (True, False):
            assert key[6:16] not in Redactor().text(text, from_page=from_page).lower()
    record = logging.makeLogRecord({"msg": "GET %s", "args": (link,)})
    assert _LogFormat().format(record) == "GET http://127.0.0.1:1/live/[REDACTED]"
    other = new_link_key()
    assert Redactor().except_for([link]).text(f"{link} {other}") == f"{link} [REDACTED]"
