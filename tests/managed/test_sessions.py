import fcntl
import json
import os
import signal
import time
from datetime import datetime
from pathlib import Path

import pytest

from tests.harness.waiting import eventually


def open_sessions(agent):
    return set(agent("session", "list").data["sessions"])


def test_a_session_from_creation_to_receipt(hub, agent, site, tmp_path):
    before, export = time.time(), tmp_path / "made.json"
    created = agent("session", "create", "--key", "order 7", outputPath=str(export))
    made, id = created.data, created.data["sessionId"]
    assert json.loads(export.read_text()) == made
    assert "REDACTED" not in json.dumps(created)
    for key in ("sessionId", "cdpUrl", "liveViewUrl", "viewOnlyUrl"):
        assert f"{key}: {made[key]}" in created.text
    assert (made["idleMinutes"], made["maxMinutes"]) == (5, 20) and "recordingId" not in made
    assert before <= datetime.fromisoformat(made["expiresAt"]).timestamp() - 1200 <= time.time()

    agent("--session", id, "open", site.page("<title>Dock</title>"))
    assert agent("--namespace", "other", "--session", id, "get", "title").data["title"] == "Dock"
    assert agent("--session", id, "get", "cdp-url").text == made["cdpUrl"]
    assert agent("session", "create", "--max-minutes", "20", "--key", "order 7").data == made
    assert agent("session", "recover", "order 7").data == made
    for other in (["--record"], ["--idle-minutes", "6"], ["--user-agent", "x"]):
        again = agent.attempt("session", "create", "--key", "order 7", *other)
        again.failed("validation-error", "other input")
    hub.agent("stranger").attempt("session", "recover", "order 7").failed("validation-error")
    # Only the hub's own id is spared.
    assert agent("--session", id, "eval", "({sessionId: 'abc123'})").data["result"] == {
        "sessionId": "[REDACTED]"
    }

    pid = agent("--session", id, "session", "info").data["browser"]["pid"]
    assert b"--remote-debugging-port" not in Path(f"/proc/{pid}/cmdline").read_bytes()
    receipt = agent("session", "close", id).data
    assert 0 < receipt["durationMs"] <= (time.time() - before) * 1000
    assert receipt | {"durationMs": 0} == {
        "sessionId": id,
        "durationMs": 0,
        "calls": 4,
        "taskSteps": 0,
        "recordedBytes": 0,
        "endReason": "closed",
    }
    assert agent("session", "close", id).data == receipt
    for args in (
        ["--session", id, "open", site.origin],
        ["--session", id, "get", "cdp-url"],
        ["session", "recover", "order 7"],
        ["session", "create", "--key", "order 7"],
    ):
        ended = agent.attempt(*args).failed("tab-gone", "it was closed")
        assert agent.call(ended.action("get-receipt")).data == receipt
    assert id not in open_sessions(agent)
    secret = made["cdpUrl"].rpartition("/")[2]
    assert secret not in json.dumps(hub.journal()) + Path(hub.home.hub_log).read_text()


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--idle-minutes", "0"], "from 1 to 60"),
        (["--idle-minutes", "61"], "from 1 to 60"),
        (["--idle-minutes", ""], "from 1 to 60"),
        (["--max-minutes", "241"], "from 1 to 240"),
        (["--max-minutes", "1.5"], "whole number"),
        (["--key", " "], "blank"),
        (["--key", "k" * 201], "200"),
        (["--record", "--profile-id", "p_1"], "cannot load a profile"),
        (["--profile-id", "p_1"], "no saved profile"),
        (["--identity", "nobody"], "no saved login"),
        (["--idle-timeout", "1s"], "takes no --idle-timeout"),
        (["--session", "mine"], "takes no --session"),
    ],
)
def test_bad_values_start_nothing(agent, flags, words):
    before = open_sessions(agent)
    agent.attempt("session", "create", *flags).failed("validation-error", words)
    assert open_sessions(agent) == before


def test_what_is_no_managed_session(agent):
    agent.attempt("session", "close", agent.session).failed("validation-error", "no managed")
    agent.attempt("--session", "managed-0123456789ab", "open").failed("tab-gone", "never restarted")
    agent.attempt("batch", "session create").failed("validation-error", "step of a batch")
    agent("open")
    agent.attempt("get", "cdp-url").failed("validation-error", "shares its Chromium")


def test_creates_with_one_key_ask_once_and_give_one_session(hub, agent, operator):
    hub.configure("[policy]\nwait_seconds = 30\n")
    before = open_sessions(agent)
    spellings = (["--key", "k"], ["--key", "k"], ["--idle-minutes", "5", "--key", "k"])
    calls = [agent.begin("session", "create", *flags) for flags in spellings * 2]
    assert operator.request().needs == ["launch"]
    agent.attempt("session", "recover", "k").failed("validation-error", "not started")
    agent.attempt("session", "create", "--key", "k", "--record").failed("validation-error")
    assert open_sessions(agent) == before
    operator.approve()
    (id,) = {call.result().ok().data["sessionId"] for call in calls}
    assert open_sessions(agent) - before == {id}
    assert agent("session", "recover", "k").data["sessionId"] == id
    assert [row["kind"] for row in hub.journal("--agent", agent.name)].count("request") == 1

    hub.configure('[[policy.rules]]\neffect = "launch"\ndecision = "deny"\n')
    for args in (["session", "recover", "k"], ["--session", id, "get", "cdp-url"]):
        agent.attempt(*args).failed("policy-blocked")


def test_a_request_keeps_its_key_until_it_is_withdrawn(hub, agent):
    hub.configure("")
    ask = ["session", "create", "--key", "k"]
    first = agent.attempt(*ask).failed("confirmation-required")
    assert agent.attempt(*ask, "--max-minutes", "20").data == first.data
    stranger = hub.agent(f"{agent.name}-other")
    theirs = stranger.attempt(*ask, "--record").failed("confirmation-required")
    stranger.call(theirs.action("deny-confirmation")).ok()
    agent.call(first.action("deny-confirmation")).ok()
    other = agent.attempt(*ask, "--record").failed("confirmation-required")
    agent.call(other.action("deny-confirmation")).ok()


def test_a_recorded_session(agent, create, site):
    user = create("--record")
    user("open", site.page("<h1>Recorded</h1>"))
    user.attempt("profile", "save").failed("validation-error", "recorded session")
    receipt = agent("session", "close", user.session).data
    (recording,) = agent("record", "list").data["recordings"]
    assert receipt["recordingId"] == user.made["recordingId"]
    assert receipt["recordedBytes"] == Path(recording["path"]).stat().st_size > 0


def test_a_dead_browser_ends_the_session(agent, create):
    user = create()
    os.kill(user("session", "info").data["browser"]["pid"], signal.SIGKILL)
    eventually(lambda: user.session not in open_sessions(agent))
    user.attempt("open").failed("tab-gone", "its browser died")
    assert agent("session", "close", user.session).data["endReason"] == "browser-died"


@pytest.mark.parametrize(
    ("how", "reason"), [(signal.SIGTERM, "hub-stopped"), (signal.SIGKILL, "hub-died")]
)
def test_the_next_hub_knows_the_key_and_the_receipt(new_hub, how, reason):
    new_hub.configure('[policy]\npreset = "open"\n')
    agent = new_hub.agent()
    id = agent("session", "create", "--key", "k").data["sessionId"]
    (profile,) = Path(new_hub.home.state_folder, "browsers").iterdir()
    (left := profile / "left").touch()
    if how == signal.SIGTERM:
        new_hub.stop()
    else:
        os.kill(agent("session", "info").data["hub"]["pid"], how)
        with open(new_hub.home.hub_lock) as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)  # the hub has it until it is gone
    agent.attempt("session", "create", "--key", "k").failed("tab-gone", "the hub")
    agent.attempt("--session", id, "open").failed("tab-gone", "the hub")
    assert agent("session", "close", id).data["endReason"] == reason
    assert not left.exists()
