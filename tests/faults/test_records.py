"""A wrong clock, a damaged key, one bad record and a write that is cut short lose nothing."""

import json
import os
import resource
import sqlite3
import sys
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest
from cryptography.fernet import Fernet

from pilothouse.base.failures import Failure
from pilothouse.protocol import orders
from pilothouse.storage.vault import Vault
from tests.harness.hub import OPEN
from tests.harness.operator import operating
from tests.harness.waiting import eventually

DAY = 86400
LOGIN = ("--url", "https://a.test/", "--username", "ada", "--password", "dummy-value")


def altered_hub(hub, change):
    """A real hub, after `change` has run in its process."""
    source = f"import os, time\n{change}\nimport pilothouse.__main__"
    return hub.in_foreground([sys.executable, "-c", source, "serve"])


def sql(path, statement, *values):
    with closing(sqlite3.connect(path)) as database, database:
        return database.execute(statement, values).fetchall()


def test_a_start_with_the_clock_far_ahead_deletes_nothing(new_hub, site):
    new_hub.configure(OPEN)
    home, agent, vault = new_hub.home, new_hub.agent(), Vault(new_hub.home.state_folder)
    agent("open", site.page("<button>Go</button>"))
    agent("hover", "button", "--intent", "it")
    agent("session", "create")
    new_hub.stop()
    now = vault.path("idle", vault.names("idle")[0]).stat().st_mtime
    task = {"id": "task-1", "starter": None, "session": "s", "model": "m", "instructions": ""}
    task |= {"max_steps": 1, "key": None, "fingerprint": "", "ending": "completed"}
    vault.put("tasks", "task-1", task | {"created_at": now, "ended_at": now})

    def stored():
        found = {(s, name) for s in ("idle", "managed", "tasks") for name in vault.names(s)}
        found |= {("journal", row["id"]) for row in new_hub.journal()}
        for table in ("targets", "lookups"):
            found |= set(sql(home.intents_database, f"SELECT '{table}', rowid FROM {table}"))
        return found

    before = stored()
    assert len({kind for kind, _ in before}) == 6
    for days in (40, 4000):
        with altered_hub(new_hub, f"real = time.time; time.time = lambda: real() + {days * DAY}"):
            agent("session", "list")
        assert stored() >= before
        if days == 40:  # and as on the first start after an upgrade
            sql(home.database, "DELETE FROM journal WHERE at > ?", now + DAY)
            Path(home.state_folder, "clock.json").unlink()


def test_one_bad_record_in_each_store_is_kept_skipped_and_reported(new_hub):
    new_hub.configure(OPEN)
    home, agent, vault = new_hub.home, new_hub.agent(), Vault(new_hub.home.state_folder)
    agent("auth", "save", "good", *LOGIN)
    new_hub.stop()
    collections = ("tasks", "managed", "profiles", "logins", "states", "idle")
    cipher = Fernet(Path(home.state_folder, "vault/key").read_bytes())
    for collection in collections:
        vault.put(collection, "misshapen", {"cookies": "dummy-value"})
        vault.path(collection, "bare").write_bytes(cipher.encrypt(b"[]"))
        vault.path(collection, "folder").mkdir()
    (recording := Path(home.state_folder, "recordings/rec-1/recording.json")).parent.mkdir(
        parents=True
    )
    recording.write_text("[]")
    grant = (
        "INSERT INTO grants VALUES (?, 'code', 'https://a.test', 'ada', ?, '', 'allow', NULL, '')"
    )
    sql(home.database, grant, "g_bad", "yesterday")
    sql(home.database, grant, "g_good", 0)
    sql(
        home.database,
        "INSERT INTO journal (revision, at, kind, agent, session, summary, outcome, detail)"
        " VALUES ('x', 'y', 'z', x'ff', '', '', '', ''), (0, 'y', 'z', '', '', '', '', '')",
    )
    target = "INSERT INTO targets VALUES ('a.test', 'it', 'click', 1, '{', 'yesterday')"
    sql(home.intents_database, target)
    sql(home.intents_database, "INSERT INTO lookups VALUES (1, 'x', 'miss', NULL, 0, 0, 'y')")

    logins, profiles = agent("auth", "list").text, agent("profile", "list").text
    assert "good: ada" in logins
    assert logins.count("cannot be read") >= 3 and profiles.count("cannot be read") >= 3
    agent("doctor", "--cache-metrics")
    with operating(home) as operator:
        assert [each.id for each in operator.latest["controls"].grants] == ["g_good"]
        operator.send(orders.RevokeGrant(grant="g_good"))
        eventually(lambda: "cannot be read" in " ".join(operator.latest["controls"].problems))
    assert "auth list" in [row["summary"] for row in new_hub.journal("--agent", agent.name)]
    status, doctor = new_hub.cli("status").stdout, new_hub.cli("doctor").stderr
    assert all(each in status and each in doctor for each in ("g_bad", str(recording)))
    new_hub.stop()
    doctor = new_hub.cli("doctor").stderr
    for path in (
        vault.path(s, name) for s in collections for name in ("misshapen", "bare", "folder")
    ):
        assert path.exists() and str(path) in doctor
    assert "g_bad" in doctor and recording.exists()
    assert "dummy-value" not in logins + profiles + status + doctor


@pytest.mark.parametrize("damage", [Path.unlink, lambda key: key.write_text("")])
def test_a_missing_or_damaged_key_is_not_replaced(tmp_path, damage):
    running = Vault(tmp_path)
    running.put("logins", "a", 1)
    key = tmp_path / "vault/key"
    saved = key.read_bytes()
    damage(key)
    for use in (lambda vault: vault.get("logins", "a"), lambda vault: vault.put("logins", "a", 2)):
        with pytest.raises(Failure, match="Restore it"):
            use(Vault(tmp_path))
    running.put("logins", "b", 3)
    key.write_bytes(saved + b"\r\n")
    assert [Vault(tmp_path).get("logins", name) for name in "ab"] == [1, 3]


def test_a_document_of_another_key_is_not_overwritten(tmp_path):
    Vault(tmp_path).put("states", "a", 1)
    before = Vault(tmp_path).path("states", "a").read_bytes()
    (tmp_path / "vault/key").write_bytes(Fernet.generate_key())
    vault = Vault(tmp_path)
    with pytest.raises(Failure):
        vault.get("states", "a")
    vault.put("states", "a", 2)
    assert before in [each.read_bytes() for each in (tmp_path / "vault/states").iterdir()]
    assert (vault.names("states"), vault.get("states", "a")) == (["a"], 2)


def test_a_vault_that_is_moved_away_under_a_hub_begins_anew_with_a_key(tmp_path):
    (running := Vault(tmp_path)).put("logins", "a", 1)
    (tmp_path / "vault").rename(tmp_path / "old")
    running.put("logins", "b", 2)
    assert Vault(tmp_path).get("logins", "b") == 2


def test_doctor_fails_on_a_damaged_key_and_where_nothing_can_be_written(new_hub):
    Vault(new_hub.home.state_folder).put("logins", "a", {})
    Path(new_hub.home.state_folder, "vault/key").write_text("cut")
    # File modes do not bind root, who may be running this.
    no_writing = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (0, 0))
    checks = json.loads(new_hub.cli("doctor", "--json", preexec_fn=no_writing).stdout)["data"]
    failed = {each["id"]: each["message"] for each in checks["checks"] if each["status"] == "fail"}
    assert "cannot be written" in failed["state"] and "key is damaged" in failed["storage"]
    assert "key is damaged" in new_hub.cli("status").stdout


@pytest.mark.parametrize("command", [("state", "save", "out.json"), ("screenshot", "out.png")])
def test_the_next_hub_removes_the_draft_of_a_killed_one(new_hub, site, tmp_path, command):
    new_hub.configure(OPEN)
    (project := tmp_path / "project").mkdir()
    (project / ".draft-of-a-letter").write_text("mine")
    die = (
        "move = os.replace\n"
        "os.replace = lambda a, b: os.kill(os.getpid(), 9) if '/out.' in str(b) else move(a, b)"
    )
    agent = new_hub.agent(session="s")
    with altered_hub(new_hub, die):
        agent("open", site.page("Hello"))
        agent.attempt(*command[:-1], project / command[-1]).failed("aborted")
    assert len(os.listdir(project)) == 2
    agent("session", "list")
    assert os.listdir(project) == [".draft-of-a-letter"]
