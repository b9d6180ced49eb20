"""However a run ends, its child process ends too."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import anyio
import pytest

from pilothouse.base.failures import Category
from pilothouse.features.scripts import run_script
from tests.harness.waiting import eventually

CALL = "await browser({args: ['a']});"
RUNAWAYS = [
    "for (;;);",
    "for (;;) await 0;",
    "/(a+)+$/.test('a'.repeat(60) + 'b')",
    "'a'.repeat(1e7).indexOf('a'.repeat(1e6) + 'b')",
]
PARENT = """
import sys, anyio
from pilothouse.features.scripts import run_script

async def browser(call):
    return {}

anyio.run(run_script, sys.argv[1], browser, 300_000)
"""


class Process(NamedTuple):
    parent: int
    cpu_seconds: float


def linux_processes():
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            stat = (folder / "stat").read_bytes().rpartition(b")")[2].decode().split()
            if "child.py" in (folder / "cmdline").read_text(errors="replace"):
                seconds = int(stat[11]) / os.sysconf("SC_CLK_TCK")
                yield int(folder.name), Process(int(stat[1]), seconds)


def mac_processes():
    table = subprocess.check_output(["ps", "-Aww", "-o", "pid=,ppid=,time=,command="], text=True)
    for row in table.splitlines():
        if "child.py" in row:
            pid, parent, clock, _ = row.split(None, 3)
            yield int(pid), Process(int(parent), float(clock.rpartition(":")[2]))


def engines():
    """The sandbox's living child processes, by id."""
    return dict(mac_processes() if sys.platform == "darwin" else linux_processes())


def engines_of(parent):
    return [pid for pid, process in engines().items() if process.parent == parent]


def environment_of(pid):
    if sys.platform == "darwin":
        return subprocess.check_output(["ps", "-Eww", "-p", str(pid)], text=True)
    return Path(f"/proc/{pid}/environ").read_text()


def assert_reaped(pid):
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)


class RecordingCallback:
    """A callback that notes the child's id, then does as it is told."""

    def __init__(self, action=None):
        self.action = action

    async def __call__(self, call):
        [self.pid] = engines_of(os.getpid())
        if self.action:
            await self.action(self.pid)
        return {}


@pytest.mark.parametrize("source", RUNAWAYS)
async def test_a_runaway_times_out(source):
    result = await run_script(source, RecordingCallback(), 300)
    assert result.failure.category is Category.TIMEOUT
    assert engines_of(os.getpid()) == []


async def test_the_deadline_cancels_the_callback():
    async def hang(pid):
        await anyio.sleep_forever()

    browser = RecordingCallback(hang)
    result = await run_script(f"emit('so far'); {CALL}", browser, 2000)
    assert result.failure.category is Category.TIMEOUT
    assert "during browser call 1" in result.failure.message
    assert result.value == "so far"
    assert_reaped(browser.pid)


async def test_the_child_is_reaped_after_success():
    browser = RecordingCallback()
    assert (await run_script(CALL, browser, 60_000)).failure is None
    assert_reaped(browser.pid)


async def test_other_scripts_carry_on_beside_a_runaway_until_it_is_cancelled():
    started = anyio.Event()

    async def announce(pid):
        started.set()

    browser = RecordingCallback(announce)
    async with anyio.create_task_group() as group:
        group.start_soon(run_script, CALL + "for (;;);", browser, 300_000)
        await started.wait()
        assert (await run_script("return 1", browser, 60_000)).value == 1
        group.cancel_scope.cancel()
    assert_reaped(browser.pid)


async def test_a_bug_in_the_callback_propagates():
    async def crash(pid):
        raise KeyError("bug")

    browser = RecordingCallback(crash)
    with pytest.raises(KeyError):
        await run_script(CALL, browser, 60_000)
    assert_reaped(browser.pid)


async def test_a_child_that_floods_its_pipe_is_reaped():
    browser = RecordingCallback()
    result = await run_script(CALL + "for (;;) emit('x'.repeat(60000))", browser, 60_000)
    assert result.failure.category is Category.VALIDATION_ERROR
    assert_reaped(browser.pid)


async def test_a_child_that_dies_is_a_script_error():
    async def kill(pid):
        os.kill(pid, signal.SIGKILL)

    result = await run_script(CALL, RecordingCallback(kill), 60_000)
    assert result.failure.category is Category.SCRIPT_ERROR
    assert "stopped unexpectedly" in result.failure.message


async def test_the_child_inherits_no_environment(monkeypatch):
    monkeypatch.setenv("SANDBOX_CANARY", "secret")
    seen = []

    async def look(pid):
        seen.append(environment_of(pid))

    await run_script(CALL, RecordingCallback(look), 60_000)
    assert "SANDBOX_CANARY" not in seen[0]


@pytest.mark.parametrize("source", [RUNAWAYS[0], CALL + RUNAWAYS[-1]])
def test_a_busy_child_ends_when_its_parent_is_killed(source):
    with subprocess.Popen([sys.executable, "-c", PARENT, source]) as parent:
        try:
            [child] = eventually(lambda: engines_of(parent.pid))
            # Far more than starting takes, so the script is running.
            eventually(lambda: engines()[child].cpu_seconds > 0.3)
        finally:
            parent.kill()
    eventually(lambda: child not in engines())
