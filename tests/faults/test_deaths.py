"""`kill -9` of each process in turn."""

import sys
from pathlib import Path

import psutil

from tests.console.terminal import on_terminal
from tests.faults.scene import BOUND, OPEN, BoundedAgent, assert_ended
from tests.harness.operator import operating
from tests.harness.waiting import eventually


def browser_of(agent):
    return psutil.Process(agent("session", "info").data["browser"]["pid"])


def assert_reopens(agent, url):
    gone = agent.attempt("snapshot").failed("tab-gone", "`open` starts a new browser")
    reopened = agent.call(gone.action("reopen-session")).ok()
    assert reopened.data["url"] == url and "This is a new browser" in reopened.text


def test_chromium(scene, site, tmp_path):
    """It takes the sessions that share it, and leaves one that has a browser of its own."""
    url, own = scene.show("Hello"), BoundedAgent(scene.hub, "owner", "own")
    own("--profile", tmp_path / "profile", "open", url)
    browser, call = browser_of(scene.agent), scene.begin_endless_call()
    family = scene.kill(browser)
    # At once, while the news of the death is still on its way.
    scene.bystander.attempt("get", "url").failed("tab-gone", "browser has died")
    scene.bystander("open", url)
    call.result(BOUND).failed("tab-gone", "browser has died")
    assert not scene.agent("session", "info").data["browser"]["alive"]
    assert_reopens(scene.agent, url)
    assert own("get", "text", "body").text == "Hello"
    assert_ended(family)


def test_the_driver(scene):
    """It takes every browser, and the requests about their pages. The hub goes on."""
    url, hub = scene.show("Hello"), scene.hub_process
    driver = next(each for each in browser_of(scene.agent).parents() if each.parent() == hub)
    call = scene.begin_endless_call()
    with operating(scene.hub.home) as operator:
        handoff = scene.bystander.begin("handoff", "Please sign in")
        operator.request()
        family = scene.kill(driver)
        for each in (call, handoff):
            each.result(BOUND).failed("tab-gone", "browser has died")
        eventually(lambda: not operator.requests)
    assert_reopens(scene.agent, url)
    assert scene.bystander("open", url).data["url"] == url
    assert_ended(family)
    assert scene.hub_process == hub


def test_the_hub(scene):
    """No decision is lost, nothing is approved, and the next call starts another hub."""
    hub, agent, url = scene.hub, scene.agent, scene.show("Hello")
    hub.configure("")
    with operating(hub.home) as operator:
        denied = agent.begin("eval", "1")
        operator.deny("Not today")
        denied.result(BOUND)
        script = agent.begin(script="await browser({args: ['wait', '60000']})")
        operator.approve()
        eventually(lambda: any(e.parent for e in operator.entries.values()))
        pending = agent.begin("eval", "2")
        request = operator.request()
        family = scene.kill(scene.hub_process)
    for call in (pending, script):
        call.result(BOUND).failed("aborted", "hub stopped")
    assert_ended(family)

    agent.attempt("confirm", request.id).failed("validation-error", "restarted")
    assert agent("session", "list").data["sessions"] == []
    rows = hub.journal()
    requests = [row for row in rows if row["kind"] == "request"]
    assert [row["outcome"] for row in requests] == ["denied", "approved", "expired"]
    assert requests[0]["by"] and requests[0]["ended_at"] and "Not today" in requests[0]["detail"]
    assert not [row for row in rows if row["outcome"] in ("running", "waiting", "pending")]
    assert scene.bystander("open", url).data["url"] == url


def test_a_console_that_holds_the_helm(scene, site):
    scene.hub.configure(OPEN + "helm_grace_seconds = 0.2\n")
    scene.show("Hello")
    with on_terminal(scene.hub.env) as terminal:
        eventually(lambda: scene.hub.status()["consoles"])
        handoff = scene.agent.begin("handoff", "Please sign in")
        terminal.printed("Take the helm")
        terminal.type("t")
        terminal.printed("YOU HAVE THE HELM")
        held = scene.agent.begin("get", "url")
        scene.assert_bystander_carries_on()
        assert not held.done()
        assert_ended(scene.kill(psutil.Process(terminal.process.pid)))
    assert "A person acted" in held.result(BOUND).ok().text
    assert not handoff.done(), "nobody said that it was done"
    scene.assert_bystander_carries_on()


def test_an_mcp_client_and_an_mcp_server(scene, site):
    """The request of each is withdrawn, and its session closed."""
    command = [sys.executable, Path(__file__).with_name("mcp_host.py"), site.page("Hello")]
    clients = {
        name: psutil.Popen(command, env=scene.hub.env | {"PILOTHOUSE_AGENT": name})
        for name in ("dies", "loses-server")
    }
    scene.assert_bystander_carries_on()
    with operating(scene.hub.home) as operator:
        eventually(lambda: len(operator.requests) == 2, BOUND)
        assert len(scene.hub.status()["sessions"]) == 3
        (server,) = clients["loses-server"].children()
        assert_ended([*scene.kill(clients["dies"]), *scene.kill(server), *clients.values()])
        eventually(lambda: not operator.requests and len(scene.hub.status()["sessions"]) == 1)
    for name, client in clients.items():
        client.wait()
        *_, request = scene.hub.journal("--agent", name)
        assert (request["kind"], request["outcome"]) == ("request", "withdrawn")
    scene.assert_bystander_carries_on()
