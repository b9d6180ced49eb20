import os
import signal

import anyio

from pilothouse.features.electron.processes import find_app_processes
from pilothouse.protocol import orders
from pilothouse.protocol.client.hub_process import try_connect
from tests.harness.hub import OPEN, Shell
from tests.harness.mcp_client import connect
from tests.harness.model import Model
from tests.harness.waiting import eventually, soon


def electron(agent, action, **fields):
    return agent.call({"electron": {"action": action, **fields}})


def test_the_operator_sees_all_that_would_run(hub, agent, operator, app, monkeypatch):
    hub.configure("")
    monkeypatch.chdir(app.folder)
    refused = agent.begin(electron=app.input("--token=hush;reboot", executablePath="./notes"))
    request = operator.deny()
    assert request.needs[1:] == [f"launch: {app.path}", f"launch: with arguments, in {app.folder}"]
    assert "--token=hush;reboot" in request.body and not request.grantable
    told = [refused.result().failed("policy-blocked"), hub.journal("--agent", agent.name)]
    assert "hush" not in str(told) and not (app.folder / "pids").exists()


def test_an_app_in_an_implicit_session_is_its_callers_alone(hub, app, window, tmp_path):
    here, there = (Shell(hub, "electron-shell", folder) for folder in (tmp_path, app.folder / "b"))
    id = here.call({"electron": app.input(window)}).ok().data["launchId"]
    for action in ("probe", "status", "cleanup"):
        electron(there, action, launchId=id).failed("validation-error", "no launch")
    electron(here, "cleanup", launchId=id).ok()


def test_launch_drive_probe_and_clean_up(hub, agent, operator, app, window):
    hub.configure("")
    waiting = agent.begin(electron=app.input(window))
    operator.approve()
    launched = waiting.result().ok()
    id = launched.data["launchId"]
    assert launched.data["sessionName"] == agent.session and "hush" not in str(launched)
    assert [str(each) for each in app.profiles] == [launched.data["userDataDir"]]
    agent("click", launched.ref("button", "Save"))

    probed = electron(agent, "probe").ok()
    assert (probed.data["title"], probed.data["focus"]) == ("Saved", '<button> "Save"')
    assert len(probed.data["tabs"]) == 1 and probed.ref("button", "Save")
    (row,) = electron(agent, "status", timeoutMs=30_000).data["launches"]
    assert (row["launchId"], row["state"], row["portAlive"]) == (id, "running", True)

    stranger = hub.agent("stranger")
    assert electron(stranger, "cleanup", all=True).ok().data["launches"] == []
    electron(stranger, "cleanup", launchId=id).failed("validation-error", "no launch")
    operator.send(orders.TakeHelm(session=agent.session))
    hub.configure("[policy]\nwait_seconds = 0\n")
    for action in ("probe", "cleanup"):
        electron(hub.agent(agent.name), action).failed("operator-in-control")
    operator.send(orders.ReturnHelm(session=agent.session))

    assert app.processes and electron(agent, "cleanup").ok() and app.gone
    assert electron(agent, "cleanup", launchId=id).ok().data["launches"][0]["state"] == "cleaned"
    electron(agent, "probe", launchId=id).failed("tab-gone", "has ended")
    agent.attempt("snapshot").failed("tab-gone", "has ended")
    assert any("electron launch" in row["summary"] for row in hub.journal("--agent", agent.name))


def test_a_busy_session_is_kept_and_an_app_ends_with_its_session(hub, agent, app, window):
    first = app.launch(agent, window, handoff="connect").ok()
    second = app.launch(agent, window, handoff="tabs", targetType="any").ok()
    assert "tabs" not in first.data and "snapshot" not in second.data and second.data["tabs"]
    assert second.data["sessionName"] == second.data["launchId"]
    assert agent.call(second.action("snapshot-electron-session")).ref("button", "Save")
    electron(agent, "cleanup").failed("validation-error", "Name one")

    agent("--session", second.data["sessionName"], "close")
    assert len(electron(agent, "status", all=True).data["launches"]) == len(app.profiles) == 1
    assert electron(agent, "probe").ok().data["launchId"] == first.data["launchId"]
    os.kill(app.noted["app"][0], signal.SIGKILL)
    eventually(lambda: app.gone)
    eventually(lambda: "has ended" in agent.attempt("get", "title").text)


def test_a_window_that_may_not_be_seen_is_launched_once(hub, agent, app, window, site):
    rule = f'[[policy.rules]]\neffect = "observe"\norigin = "{site.origin}"\ndecision = "ask"\n'
    hub.configure(OPEN + rule)
    launched = app.launch(agent, window).ok()
    assert "needs the operator's approval" in launched.text and len(app.profiles) == 1
    assert "Save" not in str(launched) and "Notes" not in str(launched.data["tabs"])
    assert electron(agent, "cleanup").ok() and app.gone


def test_cleanup_cancels_a_task_in_the_app(hub, agent, app, window, other_site):
    hub.configure(OPEN + Model(other_site).config())
    app.launch(agent, window, handoff="connect").ok()
    id = agent("task", "start", "Save it").data["taskId"]
    assert electron(agent, "cleanup").ok() and app.gone
    assert agent("task", "get", id).data["status"] == "canceled"


def test_a_failed_launch_says_why_and_leaves_nothing(agent, app):
    app.write("echo 'No display, token=hush-output' >&2; exit 3")
    failed = app.launch(agent).failed("upstream-error", "status 3")
    assert "No display" in failed.text and "hush" not in failed.text and app.gone
    app.path.write_text("not a program")
    app.launch(agent).failed("upstream-error", "cannot be run")
    app.write("exec sleep 600")
    app.launch(agent, timeoutMs=300).failed("timeout", "no debugging port")
    assert app.gone and electron(agent, "status").data["launches"] == []


async def test_a_cancelled_launch_leaves_nothing_even_if_it_resists(hub, app):
    started = app.folder / "started"
    app.write(f"trap '' TERM; touch {started}; exec sleep 600")
    async with connect(hub, "Launcher") as client:
        async with anyio.create_task_group() as group:
            group.start_soon(client.call_tool, "agent_browser", {"electron": app.input()})
            await soon(started.exists)
            pids = app.processes
            group.cancel_scope.cancel()
        await soon(lambda: app.gone)
    assert len(pids) >= 3 and not pids & find_app_processes("")


def test_nothing_outlives_the_hub(new_hub, install, window):
    new_hub.configure(OPEN)
    app, agent = install(new_hub), new_hub.agent()
    first = app.launch(agent, window, handoff="connect").ok()
    new_hub.stop()
    assert app.gone

    app.write(app.CHROMIUM, detaches=False)  # only a supervisor knows of a detached process
    second = app.launch(agent, window, handoff="connect").ok()
    assert second.data["sessionName"] == first.data["sessionName"]  # it kept no dead port
    hub = new_hub.status()["pid"]
    os.kill(hub, signal.SIGSTOP)  # or it would clean up after the supervisor
    os.kill(app.noted["supervisor"][-1], signal.SIGKILL)
    os.kill(hub, signal.SIGKILL)
    eventually(lambda: not try_connect(new_hub.home.agent_socket))
    assert app.processes and app.profiles
    assert new_hub.start() and app.gone

    app.write(app.CHROMIUM)
    app.launch(agent, window, handoff="connect").ok()
    os.kill(new_hub.status()["pid"], signal.SIGKILL)
    eventually(lambda: app.gone)
