import json
import socket
import stat
import subprocess
from pathlib import Path

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import unix_connect

from pilothouse import __version__
from pilothouse.protocol import orders
from tests.harness.hub import PILOTHOUSE
from tests.harness.operator import operating
from tests.harness.waiting import eventually


def alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return state.stdout.strip()[:1] not in ("", "Z")


def test_six_racing_clients_start_one_private_hub(new_hub):
    assert json.loads(new_hub.cli("status", "--json").stdout)["data"] == {"running": False}
    command = [*PILOTHOUSE, "--json", "session", "info"]
    racers = [subprocess.Popen(command, env=new_hub.env, stdout=subprocess.PIPE) for _ in range(6)]
    pids = {json.loads(each.communicate()[0])["data"]["hub"]["pid"] for each in racers}
    assert pids == {new_hub.status()["pid"]}
    for folder in (new_hub.home.state_folder, new_hub.home.run_folder):
        for path in (Path(folder), *Path(folder).rglob("*")):
            assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0, path
    second = new_hub.cli("serve")
    assert second.returncode == 1 and "already running" in second.stderr


def test_stop_ends_the_foreground_hub_its_browser_and_its_calls(new_hub, site):
    with new_hub.in_foreground() as hub:
        agent = new_hub.agent(session="work")
        agent("open", site.page("hello"))
        assert "work (tester)" in new_hub.cli("status").stdout
        (browser,) = new_hub.status()["browserPids"]
        waiting = agent.begin("wait", 60_000)
        eventually(lambda: new_hub.journal("--outcome", "running"))
        assert "Stopped" in new_hub.cli("stop").stdout
        assert hub.wait(30) == 0
    waiting.result().failed("aborted", "stopped")
    eventually(lambda: not alive(browser))
    assert "not running" in new_hub.cli("stop").stdout


def test_the_operator_api_needs_its_own_socket_and_credential(hub):
    home = hub.start().home
    token = {"Authorization": f"Bearer {Path(home.operator_token).read_text()}"}
    for path, headers in [(home.operator_socket, {}), (home.agent_socket, token)]:
        with pytest.raises(InvalidStatus):
            unix_connect(path, "ws://hub/console", additional_headers=headers)


def test_a_late_console_gets_the_whole_state(hub, agent, show):
    url = show("")
    hub.configure("")
    request = agent.attempt("eval", "1").details["confirmationId"]
    with operating(hub.home) as operator:
        session = operator.session(agent.session)
        assert (session.state, session.tabs[0].url) == ("needs-you", url)
        assert [each.id for each in operator.requests] == [request]
        assert f"open {url}" in [entry.summary for entry in operator.entries.values()]


def test_a_console_that_stops_reading_does_not_hold_up_an_agent(hub, agent, show):
    show("")
    token = {"Authorization": f"Bearer {Path(hub.home.operator_token).read_text()}"}
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(hub.home.operator_socket)
    with unix_connect(
        sock=connection,
        uri=f"ws://hub/console?version={__version__}",
        additional_headers=token,
        max_queue=1,
        close_timeout=0,
    ) as stalled:
        # Far more than the sockets between them can hold.
        for number in range(300):
            order = orders.Numbered(number=number, order=orders.SearchJournal(limit=1000))
            stalled.send(order.model_dump_json())
        for number in range(20):
            assert agent.value(f"document.title = '{number}'.repeat(900); {number}") == number


def test_each_session_has_its_own_queue(hub, agent, show, site):
    show("")
    slow = agent.begin("wait", "--fn", "document.cookie.includes('x')", "--timeout", 60_000)
    eventually(lambda: hub.journal("--session", agent.session, "--outcome", "running"))
    agent.attempt("get", "title", timeoutMs=200).failed("timeout", "busy")
    assert agent("session", "info").data["browser"]["alive"]
    other = hub.agent(agent.name, f"{agent.session}-other")
    other("open", site.page("<script>document.cookie = 'x=1'</script>"))
    assert not slow.done()
    with operating(hub.home) as operator:
        operator.send(orders.CancelCall(session=agent.session))
    slow.result().failed("aborted", "cancelled")
