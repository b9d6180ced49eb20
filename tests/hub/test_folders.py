"""One hub, with the operator's rules, whatever XDG variables its callers have."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from pilothouse.base.home import Home
from tests.harness import hub_logs
from tests.harness.hub import PILOTHOUSE, Hub
from tests.harness.waiting import eventually

DENY = '[policy]\npreset = "open"\n[[policy.rules]]\neffect = "credentials"\ndecision = "deny"\n'
# As MCP hosts do, it has the operator's variables and passes none of them on.
HOST = (
    "import os, subprocess, sys; subprocess.run([sys.executable, '-m', 'pilothouse', 'mcp'],"
    " env={k: v for k, v in os.environ.items() if not k.startswith('XDG_')})"
)


class User:
    def __init__(self, folder):
        self.folder = folder
        self.bare = {k: v for k, v in os.environ.items() if not k.startswith("XDG_")}
        self.bare |= {"HOME": str(folder), "PILOTHOUSE_HOME": ""}
        self.shell = self.with_folders("own")

    def with_folders(self, name):
        return self.bare | {
            "XDG_CONFIG_HOME": str(self.folder / name / "config"),
            "XDG_STATE_HOME": str(self.folder / name / "state"),
        }

    def configure(self, text, under="own/config"):
        path = self.folder / under / "pilothouse/config.toml"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def run(self, env, *args):
        done = subprocess.run([*PILOTHOUSE, "--json", *args], env=env, capture_output=True)
        for log in self.folder.rglob("hub.log"):
            hub_logs.read(log)
        return json.loads(done.stdout)

    def is_denied(self, env):
        return "Rule 1" in self.run(env, "auth", "list")["text"]


@pytest.fixture
def user(tmp_path):
    user = User(tmp_path)
    yield user
    for env in (user.shell, user.bare):
        user.run(env, "stop")


def test_callers_with_any_variables_share_one_hub_and_its_rules(user):
    user.run(user.shell, "status")  # the operator's first command, before there is any config
    config = user.configure(DENY)
    assert user.is_denied(user.bare)
    stranger = user.with_folders("other")
    hubs = {user.run(env, "status")["data"].get("pid") for env in (user.bare, user.shell, stranger)}
    assert len(hubs) == 1 and None not in hubs

    assert user.run(stranger, "stop")["data"] == {"stopped": True}
    second = user.configure('[policy]\npreset = "open"\n', "other/config")
    assert user.is_denied(stranger)
    said = user.run(user.bare, "status")["text"]
    assert str(config) in said and str(second) in said


def test_a_running_hub_takes_up_a_config_that_it_could_not_know_of(user):
    user.run(user.bare, "session", "list")
    user.configure(DENY)
    user.run(user.shell, "status")
    assert user.is_denied(user.bare)


def test_an_mcp_server_finds_the_folders_that_its_host_keeps_from_it(user):
    user.configure(DENY)
    subprocess.run([sys.executable, "-c", HOST], env=user.shell, input=b"", check=True)
    assert user.is_denied(user.bare)


def test_state_that_was_kept_in_an_xdg_folder_stays_in_use(user):
    earlier = Hub(user.folder / "earlier")
    earlier.configure('[policy]\npreset = "open"\n')
    login = ("--url", "https://a.test/", "--username", "ada", "--password", "dummy-value")
    earlier.agent()("auth", "save", "shop", *login)
    earlier.stop()
    (user.folder / "own/state").mkdir(parents=True)
    Path(earlier.home.state_folder).rename(user.folder / "own/state/pilothouse")
    user.configure('[policy]\npreset = "open"\n')

    user.run(user.bare, "session", "list")  # a hub that began without them is not doubled
    assert user.run(user.shell, "status")["data"]["running"]
    eventually(lambda: "own/state/pilothouse" in user.run(user.bare, "status")["text"])
    user.run(user.shell, "stop")
    for env in (user.bare, user.shell):
        assert "shop: ada" in user.run(env, "auth", "list")["text"]


def test_no_command_can_write_a_config_that_would_be_found(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "own"))
    monkeypatch.delenv("PILOTHOUSE_HOME", raising=False)
    Home.from_environment()
    monkeypatch.delenv("XDG_CONFIG_HOME")
    home = Home.from_environment()
    assert home.holds(home.config_file) and home.holds(tmp_path / "own/pilothouse/config.toml")
    assert not home.holds(tmp_path / "own/notes.txt")
