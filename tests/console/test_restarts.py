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
from tests.console.desk import GIVE_BACK, Desk

pytestmark = pytest.mark.anyio


async def test_a_console_comes_through_a_crash_a_stop_and_another_version(
    new_hub, site, monkeypatch
):
    desk = Desk(Console(new_hub.home), new_hub.agent("crew", "main"), site)
    async with desk.running((120, 40)):
        await desk.open("<title>Before</title>")
        desk.burst("P")
        await desk.sees("all paused")
        await desk.take_helm()
        await desk.press("f2")
        desk.burst(*"typed")
        crashed = new_hub.status()["pid"]
        os.kill(crashed, signal.SIGKILL)
        await desk.sees("it ended unexpectedly", "typed")
        await desk.sees("The hub has restarted", "typed")
        assert new_hub.status()["pid"] != crashed
        await desk.press("escape", "q")
        await desk.sees("NOT AT THE HELM", "the session ended with it")
        desk.burst(GIVE_BACK)
        await desk.sees("all paused")
        await desk.press("question_mark")

        monkeypatch.setattr("pilothouse_tui.shell.hub_client._RESTART_SECONDS", 0)
        await desk.stop_hub()
        await desk.sees("Any agent's next call starts it")
        await desk.press("escape")
        desk.app.clear_notifications()
        assert new_hub.status() is None

        with monkeypatch.context() as older:
            older.setattr("pilothouse.protocol.client.console_connection.__version__", "0.0.1")
            await asyncio.to_thread(new_hub.start)
            await desk.sees(f"The hub is version {__version__}, and this console is 0.0.1")
            assert new_hub.status()["consoles"] == 0
            new_hub.configure("[policy]\nwait_seconds = 0")
            (await desk.start("open", site.page("Held"))).failed("operator-in-control", "paused")
        await desk.sees("all paused")
        await desk.press("P")
        await desk.until(lambda: not desk.app.hub.controls.all_paused)
        await desk.open("Afterwards")
        await desk.sees("Afterwards")
        assert "✕ The hub" not in desk.text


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
