"""Deny rules and --headers on browsers that the hub did not start."""

import pytest

from tests.harness.external_browsers import PlaywrightServer, remote
from tests.harness.hub import OPEN
from tests.harness.listener import SOCKET, listening, reaches
from tests.harness.traffic import try_everything
from tests.harness.waiting import eventually


def rule(listener):
    return f'{OPEN}[[policy.rules]]\norigin = "{listener.host}"\ndecision = "deny"\n'


@pytest.fixture
def server():
    running = PlaywrightServer()
    yield running
    running.kill()


@pytest.mark.parametrize("kind", ["playwright", "cdp", "attached"])
def test_no_kind_of_request_gets_through(kind, request, hub, agent, site):
    url = request.getfixturevalue("server" if kind == "playwright" else "chromium").url
    with listening() as denied, listening() as allowed:
        hub.configure(rule(denied) + ("" if kind == "attached" else remote("a", url, 1, kind)))
        if kind == "attached":
            agent("connect", url)
            agent("tab", "new")
        try_everything(agent, site, denied, allowed)
        agent("close")
        assert not denied.heard


def test_only_the_sessions_tabs_are_held_to_it(hub, agent, chromium, site):
    chromium.show_only(site.page(""))
    with listening() as denied:
        hub.configure(rule(denied))
        agent("connect", chromium.port)
        site.page(
            "fetch(location.search.slice(1))",
            "/shared.js",
            headers={"Content-Type": "text/javascript"},
        )
        theirs = chromium.open(site.page("").replace(site.origin, site.cross_site))
        url = f"http://{denied.host}"
        chromium.value(
            theirs, f"fetch('{url}/page'); w = new SharedWorker('/shared.js?{url}/worker')"
        )
        chromium.value(theirs, SOCKET.format("WebSocket", denied.host, "socket"))
        eventually(lambda: {"page", "worker", "socket"} <= denied.heard)

        agent("tab", theirs)
        assert not reaches(agent, denied, "enlisted")
        agent("--headers", '{"X-Key": "k1"}', "open", site.page("<img src=/image>", "/own"))
        assert [site.hits_on(path)[0].headers["x-key"] for path in ("/own", "/image")] == ["k1"] * 2

        agent("close")
        attempt = SOCKET.format("WebSocket", denied.host, "afterwards")
        eventually(lambda: chromium.value(theirs, attempt) is None and "afterwards" in denied.heard)


def test_a_tab_sends_nothing_to_a_denied_site_as_its_session_closes(hub, agent, chromium, site):
    with listening() as denied, listening() as allowed:
        hub.configure(rule(denied))
        agent("connect", chromium.port)
        beacons = [f"navigator.sendBeacon('http://{each.host}/left')" for each in (denied, allowed)]
        agent("tab", "new", site.page(f"<script>onpagehide = () => [{','.join(beacons)}]</script>"))
        agent("close")
        eventually(lambda: allowed.heard)
        assert not denied.heard
