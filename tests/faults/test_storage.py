"""A full disk, for which a limit on file size stands in, and damaged databases."""

import json
import resource
import sqlite3
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest

from pilothouse.protocol import orders
from pilothouse.protocol.client.console_connection import OrderRefused
from tests.faults.testbed import BOUND
from tests.harness.operator import operating
from tests.harness.waiting import eventually

FULL, ROOMY = (1, resource.RLIM_INFINITY), (resource.RLIM_INFINITY,) * 2
GARBAGE = b"not a database " * 999


def kept_aside(path):
    path = Path(path)
    return [each.read_bytes() for each in sorted(path.parent.glob(f"{path.name}.damaged-*[0-9]"))]


def test_a_full_disk(testbed, site):
    """Nothing is allowed unrecorded, a person can still refuse, and the journal catches up."""
    hub, agent, url = testbed.hub, testbed.agent, testbed.show("Hello")
    hub.configure("")
    with operating(hub.home) as operator:
        asking = agent.begin("eval", "1")
        operator.request()
        testbed.hub_process.rlimit(resource.RLIMIT_FSIZE, FULL)
        with pytest.raises(OrderRefused, match="journal cannot be written"):
            operator.approve()
        operator.deny("No room")
        asking.result(BOUND).failed("policy-blocked", "No room")
        operator.send(orders.TakeHelm(session=agent.session))
        operator.send(orders.ReturnHelm(session=agent.session))
    agent.attempt("reload").failed("upstream-error", "journal cannot be written")
    assert len(site.hits_on(url)) == 1
    assert "Free some space" in hub.cli("status").stdout
    agent("close")

    testbed.hub_process.rlimit(resource.RLIMIT_FSIZE, ROOMY)
    eventually(lambda: not hub.status()["journalProblem"])
    outcomes = [row["outcome"] for row in hub.journal("--agent", agent.name)]
    assert outcomes == [
        "ok",
        "policy-blocked",
        "denied",
        "taken",
        "returned",
        "upstream-error",
        "ok",
    ]
    testbed.assert_bystander_carries_on()


def test_an_output_that_does_not_fit_leaves_the_file_that_was_there(testbed, site, tmp_path):
    size, agent = 8_000_000, testbed.agent
    site.page("x" * size, "/large", headers={"Content-Disposition": "attachment"})
    testbed.show("<a href=/large>Large</a>")
    agent("eval", "'kept'", outputPath=str(path := tmp_path / "out.txt"))
    kept = path.read_text()
    testbed.hub_process.rlimit(resource.RLIMIT_FSIZE, (size // 2, resource.RLIM_INFINITY))
    agent.attempt("eval", f"' '.repeat({size})", outputPath=str(path)).failed("artifact-missing")
    assert not agent.attempt("download", "a", path).success
    assert path.read_text() == kept and not list(tmp_path.glob(".draft-*"))


def test_a_disk_too_full_for_a_hub_to_start(testbed):
    for size in (1, 1000):  # with no room for its log, and with none for its journal
        fill = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (size, size))
        reply = json.loads(testbed.hub.cli("--json", "session", "list", preexec_fn=fill).stdout)
        assert reply["details"]["failureCategory"] == "upstream-error"
        assert testbed.hub.home.state_folder in reply["error"]
    testbed.agent("session", "list")


def test_a_damaged_database(testbed):
    """Found as the hub starts or while it runs, each is kept as it was."""
    home = testbed.hub.home
    for path in (home.database, home.intents_database):
        Path(path).write_bytes(GARBAGE)
    testbed.show("Hello")
    assert kept_aside(home.database) == kept_aside(home.intents_database) == [GARBAGE]

    testbed.hub.configure("")
    with operating(home) as operator:
        asking = testbed.agent.begin("eval", "1")
        operator.approve("always")
        asking.result(BOUND).ok()
    with closing(sqlite3.connect(home.database)) as database:
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # so the hub must read the file again
    Path(home.database).write_bytes(GARBAGE[::-1])
    testbed.assert_bystander_carries_on()
    assert kept_aside(home.database) == [GARBAGE, GARBAGE[::-1]]
    summaries = [row["summary"] for row in testbed.hub.journal()]
    assert "click button" in summaries and any("was damaged" in each for each in summaries)
    testbed.hub.stop()
    with operating(home) as operator:
        assert [each.agent for each in operator.latest["controls"].grants] == [testbed.agent.name]

    testbed.hub.stop()
    Path(home.database).write_bytes(GARBAGE)
    unread = testbed.hub.cli("log")
    assert unread.returncode == 1 and "keeps it aside" in unread.stderr


def test_a_newer_releases_database_is_left_alone(testbed):
    path = Path(testbed.hub.home.database)
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 99")
    before = path.read_bytes()
    testbed.agent.attempt("session", "list").failed("upstream-error", "newer Pilothouse")
    assert path.read_bytes() == before and not kept_aside(path)
