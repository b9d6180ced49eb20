"""No damage lifts a pause, and `status`, `doctor` and the console say what is wrong."""

import os
import resource
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from pilothouse.protocol import orders
from pilothouse.storage.database import MIGRATIONS, Database, DatabaseTooNew
from pilothouse.storage.pauses import Pauses
from pilothouse_tui.app import Console
from tests.harness.console import ConsoleDriver
from tests.harness.operator import operating
from tests.harness.waiting import eventually

DAMAGE = {
    "truncated": lambda path: os.truncate(path, path.stat().st_size // 2),
    "one byte": lambda path: os.truncate(path, 1),
    "empty": lambda path: os.truncate(path, 0),
    "deleted": Path.unlink,
    "garbage": lambda path: path.write_bytes(b"\xffnot what it was " * 999),
}
damages = pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
IMPATIENT = "[policy]\nwait_seconds = 0\n"


def held(path):
    """What the next hub would hold."""
    with closing(Database(str(path), expected=True)) as database:
        database.execute("SELECT * FROM journal")
        pauses = Pauses(database)
    return pauses.everyone, pauses.agents, pauses.sessions


def second_format(path, agents='["ada"]'):
    with closing(Database(str(path), MIGRATIONS[:2])) as database:
        database.execute("INSERT INTO pauses VALUES (0, ?)", (agents,))
    return path


async def test_a_truncated_database_lifts_no_pause(new_hub, site):
    new_hub.configure(IMPATIENT)
    console = ConsoleDriver(Console(new_hub.home), new_hub.agent("crew", "main"), site)
    async with console.running((160, 40)):
        console.burst("P")
        await console.sees("all paused")
        await console.stop_hub()
        DAMAGE["truncated"](Path(new_hub.home.database))
        before = new_hub.cli("status").stdout
        (await console.start("open", site.page("Held"))).failed("operator-in-control", "paused")
        assert "pilothouse.db is damaged" in before
        await console.sees("all paused", "pilothouse.db was damaged")
        assert "pilothouse.db was damaged" in new_hub.cli("status").stdout
        assert "pilothouse.db was damaged" in new_hub.cli("doctor").stderr
        (aside,) = Path(new_hub.home.state_folder).glob("pilothouse.db.damaged-*[0-9]")
        aside.unlink()
        await console.until(lambda: "pilothouse.db was damaged" not in console.text)


def test_files_that_go_while_the_hub_runs_and_a_pause_that_cannot_be_saved(testbed, site):
    hub, state = testbed.hub, Path(testbed.hub.home.state_folder)
    hub.configure(IMPATIENT)
    with operating(hub.home) as operator:
        for number, damage in enumerate(("deleted", "empty"), 1):
            operator.send(orders.Pause(agent="ada", paused=True))
            DAMAGE[damage](state / "pilothouse.db")
            eventually(lambda n=number: len(list(state.glob("*.db.damaged-*[0-9]"))) == n)
            eventually(lambda: "was damaged" in hub.cli("log").stdout)
        (state / "pauses.json").unlink()
        eventually((state / "pauses.json").exists)
        testbed.hub_process.rlimit(resource.RLIMIT_FSIZE, (1, resource.RLIM_INFINITY))
        operator.send(orders.Pause(agent=testbed.agent.name, paused=True))
        assert "pauses cannot be saved" in hub.cli("status").stdout
        (process := testbed.hub_process).kill()
        eventually(lambda: not process.is_running())
    testbed.agent.attempt("open", site.page("Held")).failed("operator-in-control", "paused")
    assert "all agents are paused" in hub.cli("status").stdout
    with operating(hub.home) as operator:
        operator.send(orders.Pause(agent=None, paused=False))
    assert "all agents are paused" not in hub.cli("status").stdout


def test_pauses_move_out_of_a_database_of_the_second_format(tmp_path):
    path = second_format(tmp_path / "pilothouse.db")
    assert held(path) == (False, {"ada"}, set())
    with closing(Database(str(path), expected=True)) as database:
        pauses = Pauses(database)
        for name, paused in (("shop", True), ("team/mail", True), ("shop", False)):
            pauses.change_session(name, paused)
        assert held(path) == (False, {"ada"}, {"team/mail"})
        pauses.change(None, False)
    assert held(path) == (False, set(), set())


@damages
def test_the_pauses_outlast_the_database(tmp_path, damage):
    held(path := second_format(tmp_path / "pilothouse.db"))
    damage(path)
    assert held(path) == (False, {"ada"}, set())
    assert list(tmp_path.glob("pilothouse.db.damaged-*"))


@damages
@pytest.mark.parametrize("file", ["pauses.json", "pilothouse.db"])
def test_pauses_that_cannot_be_read_hold_everyone(tmp_path, damage, file):
    path = second_format(tmp_path / "pilothouse.db")
    if file == "pauses.json":
        held(path)
    damage(tmp_path / file)
    assert held(path)[0] and held(path)[0]


def test_a_bad_row_holds_everyone_and_a_newer_file_is_left_alone(tmp_path):
    path = second_format(tmp_path / "pilothouse.db", "[not json")
    assert held(path)[0]
    with closing(sqlite3.connect(path)) as database:
        assert "[not json" in "".join(database.iterdump())
    (tmp_path / "pauses.json").write_text('{"version": 2}')
    with pytest.raises(DatabaseTooNew):
        held(path)
    assert (tmp_path / "pauses.json").read_text() == '{"version": 2}'
