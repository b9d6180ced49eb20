"""`notifications.command`, which the hub runs for each request."""

import json
from pathlib import Path

import psutil
import pytest

from pilothouse.config.loader import ConfigProblem, parse
from tests.harness.waiting import soon

pytest_plugins = ["tests.console.fixtures"]

pytestmark = pytest.mark.anyio


def configure(hub, *command, seconds=30):
    hub.configure(
        "[policy]\nwait_seconds = 0\npreset = 'open'\n"
        f"[notifications]\ncommand = {json.dumps(command)}\ncommand_seconds = {seconds}"
    )


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


async def test_it_runs_once_a_request_with_masked_data_and_its_failures_show(
    console_agent, site, open_console, tmp_path
):
    told, child = tmp_path / "told", tmp_path / "child"
    hook = Path(console_agent.hub.home.hooks_folder, "tell")
    hook.parent.mkdir(exist_ok=True)
    hook.write_text('#!/bin/sh\ncat >> "$1"\n')
    hook.chmod(0o755)
    told.touch()
    configure(console_agent.hub, "hooks/tell", str(told))

    console_agent("open", site.page("Hello"))
    console_agent.attempt("screenshot", hook.with_suffix(".png")).failed("policy-blocked", "own")
    question = f"$(touch {child}) `touch {child}` for https://x.example/?token=hunter2hunter2"
    asked = console_agent.attempt("ask", question).details["confirmationId"]
    details = json.loads(await soon(told.read_text))
    assert details["body"] == question.replace("hunter2hunter2", "%5BREDACTED%5D")
    assert (details["format"], details["id"], details["agent"]) == (1, asked, console_agent.name)
    assert details["link"].endswith(f"/phone/#{asked}")
    assert not child.exists()

    one, other = await open_console(), await open_console()
    await one.start("ask", question)  # which joins the request that waits
    await one.start("ask", "Second?")
    await soon(lambda: "Second?" in told.read_text())

    configure(console_agent.hub, "sh", "-c", "echo no route >&2; exit 3")
    await one.start("ask", "Third?")
    await other.sees("The notification command failed", "ended with status 3. no route")
    configure(console_agent.hub, "hooks/missing")
    await one.start("ask", "Fourth?")
    await one.until(lambda: "missing cannot be run" in str(one.app.hub.feed))
    configure(console_agent.hub, "sh", "-c", f"sleep 300 & echo $! > {child}; wait", seconds=1)
    await one.start("ask", "Fifth?")
    await one.sees("did not end in 1 s")
    await soon(lambda: has_ended(int(child.read_text())))
    assert len(told.read_text().splitlines()) == 2


def test_a_command_line_is_refused_since_no_shell_splits_it():
    with pytest.raises(ConfigProblem, match=r"line 2: notifications\.command: write a list"):
        parse("[notifications]\ncommand = 'say hello'", "config.toml")
