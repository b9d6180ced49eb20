"""`kill -9` of each process in turn."""

import sys
from pathlib import Path

import psutil

from tests.faults.testbed import BOUND, DRIVER_KILLED, BoundedAgent
from tests.harness.hub import OPEN
from tests.harness.hub_logs import allow_error
from tests.harness.operator import operating
from tests.harness.processes import assert_ended
from tests.harness.terminal import on_terminal
from tests.harness.waiting import eventually


def browser_of(agent):
    return psutil.Process(agent("session", "info").data["browser"]["pid"])


def assert_reopens(agent, url):
    gone = agent.attempt("snapshot").failed("tab-gone", "`open` starts a new browser")
    reopened = agent.call(gone.action("reopen-session")).ok()
    assert reopened.data["url"] == url and "This is a new browser" in reopened.text


def test_chromium(testbed, site, tmp_path):
    """It takes the sessions that share it, and leaves one that has a browser of its own."""
    url, own = testbed.show("Hello"), BoundedAgent(testbed.hub, "owner", "own")
    own("--profile", tmp_path / "profile", "open", url)
    browser, call = browser_of(testbed.agent), testbed.begin_endless_call()
    family = testbed.kill(browser)
    # At once, while the news of the death is still on its way.
    testbed.bystander.attempt("get", "url").failed("tab-gone", "browser has died")
    testbed.bystander("open", url)
    call.result(BOUND).failed("tab-gone", "browser has died")
    assert not testbed.agent("session", "info").data["browser"]["alive"]
    assert_reopens(testbed.agent, url)
    assert own("get", "text", "body").text == "Hello"
    assert_ended(family)


def test_the_driver(testbed):
    """It takes every browser, and the requests about their pages. The hub goes on."""
    allow_error(DRIVER_KILLED)
    url, hub = testbed.show("Hello"), testbed.hub_process
    driver = next(each for each in browser_of(testbed.agent).parents() if each.parent() == hub)
    call = testbed.begin_endless_call()
    with operating(testbed.hub.home) as operator:
        handoff = testbed.bystander.begin("handoff", "Please sign in")
        operator.request()
        family = testbed.kill(driver)
        for each in (call, handoff):
            each.result(BOUND).failed("tab-gone", "browser has died")
        eventually(lambda: not operator.requests)
    assert_reopens(testbed.agent, url)
    assert testbed.bystander("open", url).data["url"] == url
    assert_ended(family)
    assert testbed.hub_process == hub


def test_the_hub(testbed):
    """No decision is lost, nothing is approved, and the next call starts another hub."""
    hub, agent, url = testbed.hub, testbed.agent, testbed.show("Hello")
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
        family = testbed.kill(testbed.hub_process)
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
    assert testbed.bystander("open", url).data["url"] == url


def test_a_console_that_holds_the_helm(testbed, site):
    testbed.hub.configure(OPEN + "helm_grace_seconds = 0.2\n")
    testbed.show("Hello")
    with on_terminal(testbed.hub.env) as terminal:
        eventually(lambda: testbed.hub.status()["consoles"])
        handoff = testbed.agent.begin("handoff", "Please sign in")
        terminal.printed("Take the helm")
        terminal.type("t")
        terminal.printed("YOU HAVE THE HELM")
        held = testbed.agent.begin("get", "url")
        testbed.assert_bystander_carries_on()
        assert not held.done()
        assert_ended(testbed.kill(psutil.Process(terminal.process.pid)))
    assert "A person acted" in held.result(BOUND).ok().text
    assert not handoff.done(), "nobody said that it was done"
    testbed.assert_bystander_carries_on()


def test_an_mcp_client_and_an_mcp_server(testbed, site):
    """The request of each is withdrawn, and its session closed."""
    command = [sys.executable, Path(__file__).with_name("mcp_host.py"), site.page("Hello")]
    clients = {
        name: psutil.Popen(command, env=testbed.hub.env | {"PILOTHOUSE_AGENT": name})
        for name in ("dies", "loses-server")
    }
    testbed.assert_bystander_carries_on()
    with operating(testbed.hub.home) as operator:
        eventually(lambda: len(operator.requests) == 2, BOUND)
        assert len(testbed.hub.status()["sessions"]) == 3
        (server,) = clients["loses-server"].children()
        assert_ended([*testbed.kill(clients["dies"]), *testbed.kill(server), *clients.values()])
        eventually(lambda: not operator.requests and len(testbed.hub.status()["sessions"]) == 1)
    for name, client in clients.items():
        client.wait()
        *_, request = testbed.hub.journal("--agent", name)
        assert (request["kind"], request["outcome"]) == ("request", "withdrawn")
    testbed.assert_bystander_carries_on()
