"""Deny rules and --allowed-domains hold for every kind of request. The server is the judge."""

import gzip

import pytest

from pilothouse.protocol import orders
from tests.harness.listener import SOCKET, listening, reaches
from tests.harness.traffic import SCRIPT, try_everything
from tests.harness.viewer import link_of
from tests.harness.waiting import eventually


@pytest.fixture
def denied():
    with listening() as listener:
        yield listener


@pytest.fixture
def allowed():
    with listening() as listener:
        yield listener


def deny(listener, **more):
    return {"origin": listener.host, "decision": "deny", **more}


@pytest.mark.parametrize("how", ["rule", "later rule", "allowed-domains"])
def test_no_kind_of_request_gets_through(agent, policy, site, denied, allowed, how):
    def save_rule():
        policy("open", *([] if how == "allowed-domains" else [deny(denied)]))

    policy("open", *([deny(denied)] if how == "rule" else []))
    domains = f"localhost:{site.port},127.0.0.1:{site.port},{allowed.host}"
    flags = ["--allowed-domains", domains] if how == "allowed-domains" else []
    try_everything(agent, site, denied, allowed, *flags, once_open=save_rule)
    agent("close")
    assert not denied.heard


def test_a_saved_rule_holds_at_once_and_only_for_whom_it_names(hub, agent, policy, site, denied):
    policy("open")
    neighbour = hub.agent(agent.name, f"{agent.session}-neighbour")
    for each in (agent, neighbour):
        each("open", site.page("<script>const Early = WebSocket</script>"))
    assert agent.value(SOCKET.format("Early", denied.host, "before")) == "open"

    policy("open", deny(denied, session=agent.session, effect="navigate"))
    agent.value("s.send('on a socket that was open')")
    assert agent.value(SOCKET.format("Early", denied.host, "after")) == "error"
    assert not reaches(agent, denied, "named") and reaches(neighbour, denied, "neighbour")
    assert not denied.heard & {"after", "message"}

    policy("open", deny(denied, agent="someone-else"), deny(denied, effect="code"))
    assert reaches(agent, denied, "lifted")
    agent("reload")
    assert reaches(agent, denied, "reloaded")


def test_a_rule_holds_with_no_call_after_it(agent, policy, show, denied, allowed):
    policy("open")
    show(f"""<script>(async () => {{
        for (let round = 0; ; round++) {{
            const seen = await Promise.all([
                fetch('http://{denied.host}/').then(() => 'open', () => 'error'),
                {SOCKET.format("WebSocket", denied.host, "").replace("r(e", "s.close() || r(e")},
            ]);
            await fetch('http://{allowed.host}/' + seen);
        }} }})()</script>""")
    eventually(lambda: "open,open" in allowed.heard)
    policy("open", deny(denied))
    eventually(lambda: "error,error" in allowed.heard)


def test_the_first_matching_rule_decides_and_nobody_is_asked(agent, policy, site, denied, allowed):
    exceptions = [
        {"origin": site.origin, "decision": "allow"},
        {"origin": f"http://{allowed.host}", "effect": "navigate", "decision": "ask"},
    ]
    policy("open", *exceptions, {"origin": "*", "effect": "navigate", "decision": "deny"})
    agent("open", site.page(""))
    assert reaches(agent, allowed, "asked") and not reaches(agent, denied, "denied")
    agent("set", "offline")
    assert not reaches(agent, allowed, "offline")


def test_a_page_cannot_undo_it(agent, policy, show, denied):
    policy("open", deny(denied))
    show("")
    candidate = f"candidate:1 1 udp 1 {denied.host.replace(':', ' ')} typ host"
    outcomes = agent.value(f"""(async () => {{
        RegExp.prototype.exec = RegExp.prototype.test = () => null;
        Object.defineProperty(URL.prototype, 'port', {{ get: () => '1' }});
        let reads = 0;
        const shifty = {{ toString: () => reads++ ? 'https://{denied.host}/' : 'about:blank' }};
        const peer = () => new webkitRTCPeerConnection();
        const offerer = peer();
        offerer.createDataChannel('chat');
        const {{ type, sdp }} = await offerer.createOffer();
        return Promise.all([
            () => new WebTransport.prototype.constructor('https://{denied.host}/').ready,
            () => new WebTransport(shifty).ready,
            () => peer().setConfiguration({{ iceServers: [{{ urls: 'stun:{denied.host}' }}] }}),
            () => peer().setRemoteDescription({{ type, sdp: sdp + 'a={candidate}\\r\\n' }}),
            async () => {{
                const answerer = peer();
                await answerer.setRemoteDescription({{ type, sdp }});
                await answerer.addIceCandidate({{ candidate: '{candidate}', sdpMid: '0' }});
            }},
            () => peer().setRemoteDescription({{ type, sdp }}),
        ].map(async (attempt) => {{ await attempt() }}).map(p => p.then(() => 'ok', e => e.name)));
    }})()""")
    assert outcomes == ["WebTransportError", "SyntaxError", *["SecurityError"] * 3, "ok"]
    assert not denied.heard


@pytest.mark.parametrize("kind", ["classic", "module"])
def test_a_shared_worker_runs_as_it_was_written(agent, policy, show, site, denied, kind):
    source = """\ufeff#!/bin/sh\n/* Notice */ 'use strict';
        onconnect = (e) => e.ports[0].postMessage(['é', (function () { return !this })()])"""
    packed = gzip.compress(source.encode())
    site.page(packed, "/worker.js", headers=SCRIPT | {"Content-Encoding": "gzip"})
    policy("open", deny(denied))
    show("")
    worker = f"new SharedWorker('{site.redirect('/worker.js')}', {{type: '{kind}'}})"
    answer = f"new Promise(r => (w = {worker}).port.onmessage = (event) => r(event.data))"
    assert agent.value(answer) == ["é", True]


def test_the_agent_learns_what_was_stopped(agent, policy, show, denied):
    policy("open", deny(denied))
    show("")
    reply = agent("eval", f"fetch('http://{denied.host}/pay', {{method: 'POST'}}).catch(String)")
    assert f"request to http://{denied.host} was stopped. Rule 1" in reply.text
    listed = agent("network", "requests", "--filter", "/pay").text
    assert "ERR_BLOCKED_BY_CLIENT" in listed and "Rule 1 of the operator's policy" in listed
    assert agent.value(SOCKET.format("WebSocket", denied.host, "feed")) == "error"
    assert f"Pilothouse stopped a connection to {denied.host}" in agent("console").text


def test_a_route_does_not_answer_for_a_denied_origin(agent, policy, show, denied):
    policy("open")
    show("")
    agent("network", "route", "/data", "--body", "{}", "--allow-origin", "*")
    policy("open", deny(denied))
    attempt = f"fetch('http://{denied.host}/data').then(() => 'answered', () => 'stopped')"
    assert agent.value(attempt) == "stopped"


def test_rules_rest_while_the_operator_has_the_helm(agent, policy, operator, show, denied):
    policy("open", deny(denied))
    show(f"""<script>onkeydown = () => {{
        fetch('http://{denied.host}/fetch'); new WebSocket('ws://{denied.host}/socket');
    }}</script>""")
    operator.send(orders.TakeHelm(session=agent.session))
    eventually(lambda: operator.press(agent.session, "a") or {"fetch", "socket"} <= denied.heard)
    operator.send(orders.ReturnHelm(session=agent.session))
    eventually(lambda: not operator.session(agent.session).helm)
    assert not reaches(agent, denied, "afterwards")


def test_no_page_reaches_pilothouses_own_port(agent, policy, operator, show):
    policy("open")
    show("")
    link = link_of(operator, agent.session)
    for url in (link, link.replace("127.0.0.1", "localhost")):
        attempt = f"fetch('{url}', {{mode: 'no-cors'}}).then(() => 'answered', () => 'stopped')"
        assert agent.value(attempt) == "stopped"
    assert agent.value(SOCKET.format("WebSocket", *link.split("/", 3)[2:])) == "error"


def test_a_link_that_the_page_would_load_ahead_still_opens(agent, show, site):
    url = site.page("<title>Next</title>")
    rules = f'{{"prefetch": [{{"urls": ["{url}"]}}], "prerender": [{{"urls": ["{url}"]}}]}}'
    show(f"<script type=speculationrules>{rules}</script><a href={url}>Next</a>")
    agent("click", "a")
    assert agent("get", "title").text == "Next"
    assert [hit.headers.get("sec-purpose") for hit in site.hits_on(url)] == [None]
