import json
import subprocess

import pytest

from pilothouse import __version__
from tests.harness.hub import PILOTHOUSE


def test_a_verb_and_call_give_the_same_result(hub, agent, show):
    show("<button>Save</button>")
    words, env = ["--session", agent.session, "snapshot", "-i"], {"PILOTHOUSE_AGENT": agent.name}
    plain = hub.cli(*words, env=env)
    as_json = json.loads(hub.cli("--json", *words, env=env).stdout)
    called = hub.cli(
        "call", "-", input="\ufeff" + json.dumps({"args": ["--json", *words]}), env=env
    )
    assert list(as_json) == ["success", "data", "error", "text", "details"]
    assert json.loads(called.stdout) == as_json
    assert plain.stdout == as_json["text"] + "\n" and "Save" in plain.stdout
    assert {row["agent"] for row in hub.journal("--session", agent.session)} == {agent.name}


@pytest.mark.parametrize(
    ("words", "status", "says"),
    [
        (["clcik", "a"], 2, "Did you mean `click`"),
        (["click", "a", "--force"], 2, "unknown flag --force"),
        (["click"], 2, "Usage: click TARGET"),
        (["--session=a", "snapshot"], 2, "two words"),
        (["open", "a", "&&", "snapshot"], 2, "shell operator"),
        (["approve", "c_1"], 2, "Only the operator"),
        (["dashboard"], 2, "console"),
        (["--action-policy", "x", "open"], 2, "config.toml"),
        (["call", "{"], 2, "not JSON"),
        (["call", "[]"], 2, "JSON object"),
        (["log", "--limit", "9" * 30], 2, "invalid count"),
        (["log", "--outcome", "deined"], 2, "denied"),
        (["log", "--nope"], 2, "unrecognized"),
        (["log", "--since", "soon"], 2, "is not a time"),
        (["export", "a.pdf"], 1, ".html or .json"),
        ([], 2, "needs a terminal"),
        (["--version"], 0, __version__),
        (["--help"], 0, "pilothouse demo"),
        (["fill", "--help"], 0, "fill TARGET TEXT"),
        (["doctor"], 0, "opens pages"),
    ],
)
def test_exit_status(hub, words, status, says):
    done = hub.cli(*words)
    assert (done.returncode, says in done.stdout + done.stderr) == (status, True), done
    assert "Traceback" not in done.stderr


def test_a_failure_exits_with_1(hub, agent, site):
    assert hub.cli("--session", agent.session, "open", site.origin).returncode == 1
    hub.cli("--session", agent.session, "close")


def test_the_implicit_session_and_relative_paths_follow_the_folder(hub, site, tmp_path):
    here, there = tmp_path / "here", tmp_path / "there"
    here.mkdir(), there.mkdir()
    rows = [["open", site.page("hello")], ["screenshot", "shots/a.png"]]
    assert hub.cli("batch", input=json.dumps(rows), cwd=here).returncode == 0
    assert (here / "shots/a.png").read_bytes().startswith(b"\x89PNG")
    assert (
        hub.cli("eval", "--stdin", input="document.body.innerText\r\n", cwd=here).stdout
        == "hello\n"
    )
    names = {
        hub.cli("session", cwd=here).stdout,
        hub.cli("session", cwd=there).stdout,
        hub.cli("session", cwd=here, env={"PILOTHOUSE_AGENT": "other"}).stdout,
    }
    assert len(names) == 3
    hub.cli("close", cwd=here)


def test_log_filters_and_follows(hub, agent, site):
    def printed(*filters):
        done = hub.cli("log", "--json", "--limit", "0", *filters)
        rows = [json.loads(line) for line in done.stdout.splitlines()]
        assert done.returncode == 0, done.stderr
        assert rows == hub.journal(*filters), "other tests rely on reading the same"
        return rows

    agent("open", site.page("hello"))
    agent.attempt("open", f"{site.origin}/lost?token=abc123")
    mine = ["--agent", agent.name.upper()]
    (failed,) = printed(*mine, "--outcome", "failure")
    assert failed["outcome"] == "upstream-error" and "abc123" not in str(failed)
    assert len(printed("--session", agent.session, "--outcome", "ok")) == 1
    assert len(printed(*mine)) == 2
    assert printed("--session", "' OR 1=1 --") == []

    command = [*PILOTHOUSE, "log", "--follow", "-n", "1", *mine]
    with subprocess.Popen(command, env=hub.env, stdout=subprocess.PIPE, text=True) as log:
        assert "HTTP 404" in log.stdout.readline()
        agent("get", "count", "[title='\x1b[2J']")
        line = log.stdout.readline()
        log.terminate()
    assert "get count" in line and "\x1b" not in line


def test_a_browser_command_imports_no_library():
    probe = (
        "import sys, pilothouse.cli.main\n"
        "print({name.partition('.')[0] for name in sys.modules}"
        " & {'pydantic', 'playwright', 'httpx', 'textual', 'anyio', 'argparse'})"
    )
    assert subprocess.check_output([PILOTHOUSE[0], "-c", probe], text=True) == "set()\n"
