"""Who stopped the hub, and that nobody does so by accident under a person's hands."""

import os
import signal
import socket

import psutil

from pilothouse.cli.stop import stop_hub
from pilothouse.protocol import orders
from pilothouse_tui.app import Console
from tests.harness.console import ConsoleDriver
from tests.harness.operator import operating
from tests.harness.waiting import eventually

BOT = {"PILOTHOUSE_AGENT": "bot"}


def stops(hub):
    return [row for row in hub.journal() if "the hub" in row["summary"]]


async def test_stop_is_refused_while_a_person_has_the_helm(new_hub, site):
    console = ConsoleDriver(Console(new_hub.home), new_hub.agent("crew", "main"), site)
    async with console.running((120, 40)):
        await console.open("<input autofocus>")
        await console.take_helm()
        pid = new_hub.status()["pid"]
        refused = new_hub.cli("stop", env=BOT)
        assert refused.returncode == 1 and "--force" in refused.stderr
        assert new_hub.status()["pid"] == pid
        await console.sees("YOU HAVE THE HELM")
        assert "Stopped" in new_hub.cli("stop", "--force", env=BOT).stdout
        await console.sees("NOT AT THE HELM")
    refusal, forced = stops(new_hub)
    assert (refusal["agent"], refusal["outcome"]) == ("bot", "operator-in-control")
    assert (forced["agent"], forced["outcome"]) == ("bot", "ok") and "force" in forced["summary"]
    assert f"pid {os.getpid()}" in forced["by"]


def test_every_other_stop_is_journaled(new_hub, monkeypatch):
    with operating(new_hub.home) as operator:
        operator.send(orders.Pause(agent="ada", paused=True))
    with socket.socket(
        socket.AF_UNIX
    ) as connection:  # that socket may be all that an agent was given
        connection.connect(new_hub.home.agent_socket)
        connection.sendall(b"POST /stop HTTP/1.0\r\nContent-Length: 2\r\n\r\n{}")
        assert b" 403 " in connection.recv(100)
    assert "Stopped" in new_hub.cli("stop", env=BOT).stdout

    hub = psutil.Process(new_hub.start().status()["pid"])
    hub.terminate()
    eventually(lambda: not hub.is_running())

    # A hub whose loop is stuck neither answers nor acts on a signal.
    hub = psutil.Process(new_hub.start().status()["pid"])
    hub.suspend()
    kill = os.kill
    monkeypatch.setattr(os, "kill", lambda pid, n: n == signal.SIGCONT or kill(pid, n))
    monkeypatch.setattr("pilothouse.cli.stop.ANSWER_SECONDS", 0.2)
    monkeypatch.setattr("pilothouse.cli.stop.STOP_SECONDS", 0.2)
    assert stop_hub(new_hub.home, force=False) == hub.pid

    asked, signalled, frozen = stops(new_hub)
    assert asked["agent"] == "bot" and "SIGTERM" in signalled["summary"]
    assert frozen["agent"] == "cli" and "did not answer" in frozen["detail"]
    with operating(new_hub.home) as operator:
        controls = operator.latest["controls"]
        assert (controls.all_paused, controls.paused_agents) == (False, ["ada"])
