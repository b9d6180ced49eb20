"""Sessions on two real Playwright servers, and on a Chromium's debugging port as a CDP service."""

import signal

import pytest

from pilothouse.browser.launch import remote_connections, remotes
from pilothouse.browser.options import LaunchOptions
from pilothouse.features.catalog import create_core
from pilothouse.protocol import orders
from tests.harness.external_browsers import PlaywrightServer, idle_port, remote
from tests.harness.hub import OPEN, Hub
from tests.harness.videos import painted, read_video, wait_for_frames
from tests.harness.viewer import RED, link_of, sees, viewing
from tests.harness.waiting import eventually, soon

PATIENT = ("--timeout", 25_000)
FORM = """<input id=word autofocus><input id=chosen type=file
onchange="files[0].text().then((text) => (document.title = text))">
<a id=file href=/file.bin target=_blank>File</a><a id=form href=/ download>Form</a>"""


@pytest.fixture(scope="module")
def server():
    running = PlaywrightServer()
    yield running
    running.kill()


@pytest.fixture
def own_servers():
    """Servers that a test kills or starts again, on a port that stays the test's own."""
    with idle_port(listening=False) as port:
        servers = [PlaywrightServer(port)]
        yield servers
        for each in servers:
            each.kill()


@pytest.fixture
def session_named(hub, agent):
    """More sessions of the same agent, which are closed with its own."""
    return lambda name: hub.agent(agent.name, f"{agent.session}-{name}")


def place(agent):
    return agent("session", "info").data["place"]


def start(agent, *flags, **fields):
    agent(*flags, "open", **fields)
    return place(agent)


@pytest.mark.parametrize("kind", ["playwright", "cdp"])
def test_all_works_the_same(kind, request, hub, agent, operator, site, tmp_path):
    url = request.getfixturevalue("server" if kind == "playwright" else "chromium").url
    hub.configure(OPEN + remote("a", url, 3, kind))
    content = bytes(range(256)) * 5000
    site.page(content, "/file.bin", headers={"Content-Type": "application/octet-stream"})
    site.page("<!doctype html>Sign in", "/")
    agent("open", site.page(painted("red", FORM)))
    assert place(agent) == "remote a" and "remote a" in agent("session", "list").text

    with viewing(link_of(operator, agent.session)) as viewer:
        sees(viewer, RED)
    operator.send(orders.TakeHelm(session=agent.session))
    operator.press(agent.session, "h", "i")
    operator.send(orders.ReturnHelm(session=agent.session))
    assert agent.value("[word.value, word.value == 'hi']") == ["[REDACTED]", True]
    agent("fill", "#word", "")  # a recording leaves out a page that shows what was typed

    (tmp_path / "note.txt").write_text("From the hub")
    agent("upload", "#chosen", tmp_path / "note.txt")
    eventually(lambda: agent("get", "title").data["title"] == "From the hub")
    agent("download", "#file", tmp_path / "file.bin", *PATIENT)
    assert (tmp_path / "file.bin").read_bytes() == content
    agent.attempt("download", "#form", tmp_path / "a.pdf", *PATIENT).failed(
        "download-not-verified", "web page"
    )

    agent("set", "viewport", 640, 360)
    agent("record", "start", tmp_path / "take.mp4")
    wait_for_frames(agent, 1)
    agent("record", "stop")
    assert read_video(tmp_path / "take.mp4").colours[-1] == "red"

    rule = f'[[policy.rules]]\norigin = "{site.cross_site}"\ndecision = "deny"\n'
    hub.configure(OPEN + rule + remote("a", url, 3, kind))
    agent.attempt("open", site.redirect(f"{site.cross_site}/denied")).failed("policy-blocked")
    assert not site.hits_on("/denied")


def test_a_dead_server_loses_only_its_own_sessions(hub, session_named, server, own_servers, site):
    hub.configure(OPEN + remote("a", server.url, 3) + remote("b", own_servers[0].url, 3))
    first, second, third = map(session_named, "123")
    assert [start(first), start(second)] == ["remote a", "remote b"]

    waiting = second.begin("wait", "#never")
    own_servers[0].kill()
    waiting.result().failed("tab-gone")
    eventually(lambda: not second("session", "info").data["active"])
    second.attempt("snapshot").failed("tab-gone", "remote b")
    first("open", site.page("<title>Alive</title>"))
    assert [start(third), start(second)] == ["remote a", "remote a"]

    # With the other full, a session waits until the dead one has been tried again.
    queued = session_named("4").begin("open", timeoutMs=90_000)
    own_servers.append(PlaywrightServer(own_servers[0].port))
    queued.result().ok()
    assert place(session_named("4")) == "remote b"


def test_sessions_queue_when_all_are_full(hub, agent, session_named, server):
    hub.configure(OPEN + remote("a", server.url))
    implicit = hub.agent(agent.name)
    start(implicit)
    assert start(implicit, sessionMode="fresh") == "remote a"
    late = agent.attempt("open", timeoutMs=1000).failed("timeout")
    assert "a has 1 of 1 sessions" in late.error or "did not end" in late.error  # a busy machine

    for waiting, make_room in (
        (agent, lambda: implicit("close")),
        (session_named("2"), lambda: hub.configure(OPEN + remote("a", server.url, 2))),
    ):
        queued = waiting.begin("open", timeoutMs=90_000)
        eventually(lambda: hub.status()["queuedSessions"])
        make_room()
        assert queued.result().ok() and place(waiting) == "remote a"

    hub.configure(OPEN)
    assert start(session_named("3")) is None and place(agent) == "remote a"
    agent("get", "title")


def test_what_a_remote_cannot_honour_runs_here(hub, agent, session_named, server, site):
    hub.configure(OPEN + remote("a", server.url, 3))
    assert "on the hub's machine" in agent("--allowed-domains", "127.0.0.1", "open").text
    assert place(agent) is None

    # The site stands in for a proxy, which is asked for whole URLs.
    site.page("<title>Proxied</title>", "http://shop.test/")
    flags = ("--proxy", site.origin, "--user-agent", "Bot")
    assert session_named("2")(*flags, "open", "http://shop.test/").data["title"] == "Proxied"
    assert place(session_named("2")) == "remote a" and site.hits[0].headers["user-agent"] == "Bot"


def test_when_none_can_be_reached_nothing_runs_here(hub, agent, server):
    with idle_port(listening=False) as port:
        dead = remote("dead", f"ws://127.0.0.1:{port}/?ticket=hunter2", kind="cdp")
        hub.configure(OPEN + dead + remote("locked", server.url + "wrong"))
        result = agent.attempt("open").failed(
            "upstream-error", "dead is down: nothing is listening"
        )
        assert "locked is down: it answered HTTP 4" in result.error
        assert "hunter2" not in str([result, hub.journal("--agent", agent.name)])
        hub.configure(OPEN)


async def test_a_server_that_falls_silent_is_given_up(own_servers, tmp_path, monkeypatch):
    monkeypatch.setattr(remotes, "FIRST_RETRY_SECONDS", 3600)
    monkeypatch.setattr(remote_connections, "HEARTBEAT_SECONDS", 0.5)
    hub = Hub(tmp_path)
    hub.configure(remote("a", own_servers[0].url, 2))
    core = create_core(hub.home)
    session, pool = core.sessions.claim("one", "named", "tester"), core.sessions.pool
    try:
        await core.sessions.launch(session, LaunchOptions(), None)
        [status] = pool.remotes.status()
        assert (status.health, status.load, status.capacity) == ("up", 1, 2)
        assert "hunter2" not in repr(status)
        monkeypatch.setattr(remote_connections, "SILENCE_SECONDS", 0.2)
        own_servers[0].signal(signal.SIGSTOP)
        await soon(lambda: session.died)
        [status] = pool.remotes.status()
        assert (status.health, status.load) == ("down", 0)
    finally:
        await core.close()
