"""A console outlives its hub."""

import asyncio
import os
import signal
from contextlib import closing

import pytest

from pilothouse import __version__
from pilothouse.storage.database import MIGRATIONS, Database
from pilothouse.storage.pauses import Pauses
from pilothouse_tui.app import Console
from tests.harness.console import GIVE_BACK, ConsoleDriver

pytestmark = pytest.mark.anyio


async def test_a_console_comes_through_a_crash_a_stop_and_another_version(
    new_hub, site, monkeypatch
):
    console = ConsoleDriver(Console(new_hub.home), new_hub.agent("tester", "main"), site)
    async with console.running((120, 40)):
        await console.open("<title>Before</title>")
        console.burst("P")
        await console.sees("all paused")
        await console.take_helm()
        await console.press("f2")
        console.burst(*"typed")
        crashed = new_hub.status()["pid"]
        os.kill(crashed, signal.SIGKILL)
        await console.sees("it ended unexpectedly", "typed")
        await console.sees("The hub has restarted", "typed")
        assert new_hub.status()["pid"] != crashed
        await console.press("escape", "q")
        await console.sees("NOT AT THE HELM", "the session ended with it")
        console.burst(GIVE_BACK)
        await console.sees("all paused")
        await console.press("question_mark")

        monkeypatch.setattr("pilothouse_tui.shell.hub_client._RESTART_SECONDS", 0)
        await console.stop_hub()
        await console.sees("Any agent's next call starts it")
        await console.press("escape")
        console.app.clear_notifications()
        assert new_hub.status() is None

        with monkeypatch.context() as older:
            older.setattr("pilothouse.protocol.client.console_connection.__version__", "0.0.1")
            await asyncio.to_thread(new_hub.start)
            await console.sees(f"The hub is version {__version__}, and this console is 0.0.1")
            assert new_hub.status()["consoles"] == 0
            new_hub.configure("[policy]\nwait_seconds = 0")
            (await console.start("open", site.page("Held"))).failed("operator-in-control", "paused")
        await console.sees("all paused")
        await console.press("P")
        await console.until(lambda: not console.app.hub.controls.all_paused)
        await console.open("Afterwards")
        await console.sees("Afterwards")
        assert "✕ The hub" not in console.text


def test_a_database_of_the_first_format_keeps_its_grants_and_takes_pauses(tmp_path):
    path = str(tmp_path / "pilothouse.db")
    with closing(Database(path, MIGRATIONS[:1])) as first:
        first.execute("INSERT INTO grants VALUES ('g_1', 'code', 'https://a.example', 'ada', 0)")
    with closing(Database(path)) as upgraded:
        pauses = Pauses(upgraded)
        for agent, paused in (("ada", True), ("bob", True), ("ada", False)):
            pauses.change(agent, paused)
    with closing(Database(path)) as reopened:
        assert (Pauses(reopened).everyone, Pauses(reopened).agents) == (False, {"bob"})
        assert [row["id"] for row in reopened.execute("SELECT id FROM grants")] == ["g_1"]
