"""Sessions of the real agent-browser come and go."""

import os
import shutil
from pathlib import Path

import pytest

from pilothouse.config.loader import ConfigProblem, parse
from pilothouse.config.settings import WatchingSettings
from pilothouse.features.watching.daemons import find_daemons
from pilothouse.features.watching.folders import folders_to_watch
from tests.harness.external_browsers import Chromium
from tests.harness.waiting import eventually
from tests.watching.conftest import NAME, shows, watched, watching


def test_a_session_is_followed_from_its_start_to_its_end(theirs, operator, titled):
    theirs("open", titled("One"))
    shows(operator, ">One")
    theirs("tab", "new", titled("Two"))
    shows(operator, "One", ">Two")
    theirs("tab", "t1")
    shows(operator, ">One", "Two")
    theirs("tab", "close")
    shows(operator, ">Two")
    theirs("window", "new")
    shows(operator, "Two", ">")

    theirs("--user-agent", "another", "open", titled("Relaunched"))  # the same daemon
    shows(operator, ">Relaunched")
    theirs("close")
    eventually(lambda: not watched(operator))

    shutil.rmtree(theirs.folder)
    theirs("--namespace", "pi", "open", titled("Apart"))
    shows(operator, ">Apart", name="watched:pi/default")


def test_crashes_are_noticed_and_mended_by_nobody(theirs, operator, titled):
    theirs("open", titled("One"))
    shows(operator, ">One")
    daemon = theirs.daemon()
    for process in daemon.children(recursive=True):
        process.kill()
    eventually(lambda: "no browser" in (operator.session(NAME).unseen or ""))
    assert all(each.status() == "zombie" for each in daemon.children())

    daemon.kill()
    eventually(lambda: not watched(operator))
    assert (theirs.folder / "default.pid").exists()
    theirs("open", titled("Again"))
    shows(operator, ">Again")


def test_a_borrowed_browser_shows_only_the_tabs_of_the_agent(
    hub, theirs, operator, titled, tmp_path, agent_browser
):
    chromium = Chromium(tmp_path / "profile")
    try:
        chromium.show_only(titled("Private"))
        with agent_browser() as others:
            others("--cdp", chromium.port, "tab", "new", titled("Work"))
            theirs("open", titled("Namesake"))
            shows(operator, ">Namesake")
            hub.configure(watching(theirs, others))
            shows(operator, ">Work", name=f"{NAME} (2)")
            assert operator.session(f"{NAME} (2)").place == f"attached 127.0.0.1:{chromium.port}"

            hub.configure(watching(theirs, others) + "enabled = false")
            eventually(lambda: not watched(operator))
            assert len(chromium.tabs()) == 2 and theirs("get", "title")["title"] == "Namesake"
    finally:
        chromium.kill()


def test_leftover_files_are_no_sessions(tmp_path):
    leftovers = {"reused": os.getpid(), "empty": "", "words": "x", "minus": -1, "huge": 10**30}
    for name, content in leftovers.items():
        (tmp_path / f"{name}.pid").write_text(str(content))
    (tmp_path / "folder.pid").mkdir()
    os.mkfifo(tmp_path / "pipe.pid")
    assert find_daemons([tmp_path, tmp_path / "missing", tmp_path / "words.pid"]) == []


def test_the_usual_folders(monkeypatch, tmp_path):
    assert folders_to_watch(WatchingSettings()) == [
        Path(os.environ["AGENT_BROWSER_SOCKET_DIR"]).resolve()
    ]
    monkeypatch.delenv("AGENT_BROWSER_SOCKET_DIR")
    monkeypatch.delenv("PI_AGENT_BROWSER_SOCKET_DIR")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path / "run"))
    assert folders_to_watch(WatchingSettings(folders=["~/more"])) == [
        tmp_path / "run/agent-browser",
        tmp_path / ".agent-browser",
        Path(f"/tmp/piab-{os.getuid()}").resolve(),
        tmp_path / "more",
    ]
    with pytest.raises(ConfigProblem, match="starts with /"):
        parse('[watching]\nfolders = ["relative"]', "config.toml")
