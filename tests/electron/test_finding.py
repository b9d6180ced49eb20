"""Discovery, and what is refused before anything runs."""

import plistlib

import pytest

from pilothouse.base.failures import Failure
from pilothouse.features.electron import discovery
from tests.harness.hub import OPEN


def desktop_entry(folder, name, text):
    (folder / "applications").mkdir(parents=True, exist_ok=True)
    (folder / "applications" / f"{name}.desktop").write_text(text)


def test_a_listed_app_is_launched_by_name(new_hub, install, tmp_path, monkeypatch):
    app, data = install(new_hub), tmp_path / "data"
    monkeypatch.setenv("XDG_DATA_HOME", str(data))
    withheld = ("ELECTRON_RUN_AS_NODE", "OPENAI_API_KEY", "MY_SEARCH")
    for name in (*withheld, "PASSED"):
        monkeypatch.setenv(name, name.lower())
    app.write(f'echo "ran ${"$".join(withheld)}$PASSED with $1"; exit 3', detaches=False)
    other = tmp_path / "Notes" / "other"
    other.symlink_to("/bin/sh")
    desktop_entry(
        data, "org.ph.notes", f'[Desktop Entry]\nName=PH Notes\nExec=env A=1 "{app.path}" %U'
    )
    desktop_entry(data, "org.ph.shell", f"[Desktop Entry]\nName=PH Shell\nExec={other}")
    desktop_entry(data, "org.ph.broken", "Exec='\n\0")
    new_hub.configure(OPEN + '[search]\nexa_api_key = "$MY_SEARCH"\n')
    agent = new_hub.agent()

    def electron(**fields):
        return agent.call({"electron": fields})

    (listed,) = electron(action="list", query="ORG.PH.", maxResults=999).data["apps"]
    assert (listed["name"], listed["executablePath"]) == ("PH Notes", str(app.path))
    other.unlink()
    for naming in (
        {"appName": "ph notes"},
        {"bundleId": "org.ph.notes"},
        {"appPath": str(app.folder)},
    ):
        ran = electron(action="launch", appArgs=["--json"], allow=["NOTES"], **naming)
        ran.failed("upstream-error", "ran passed with --json")
    electron(action="launch", appName="PH Shell").failed("missing-binary")


def test_a_macos_bundle(tmp_path):
    contents = tmp_path / "Notes.app/Contents"
    (contents / "MacOS").mkdir(parents=True)
    (contents / "MacOS/notes").touch(0o755)
    facts = {"CFBundleExecutable": "notes", "CFBundleIdentifier": "org.ph.notes"}
    (contents / "Info.plist").write_bytes(plistlib.dumps(facts))
    with pytest.raises(Failure, match="not an Electron app"):
        discovery.app_at(contents.parent)
    (contents / "Frameworks/Electron Framework.framework").mkdir(parents=True)
    found = discovery.app_at(contents.parent)
    assert (found.name, found.id) == ("Notes", "org.ph.notes")
    assert found.executable == str(contents / "MacOS/notes")


def test_refusals(agent, app, hub):
    for argument in (
        "--",
        "--user-data-dir=/x",
        " -Remote-Debugging-Port",
        "--remote-debugging-pipe",
    ):
        app.launch(agent, argument).failed("validation-error", "is refused")
    app.launch(agent, allow=["notes"], deny=["NOTE"]).failed("policy-blocked", "`deny`")
    app.launch(agent, allow=["slack"]).failed("policy-blocked", "`allow`")
    app.launch(agent, appName="Notes").failed("validation-error", "exactly one")
    app.launch(agent, query="a").failed("validation-error", "takes no query")
    app.launch(agent, executablePath=str(app.folder)).failed("missing-binary")
    app.launch(agent, executablePath=hub.home.hub_log).failed("policy-blocked", "own config")
    for tool_input, words in (
        ({"electron": {"action": "status", "launchId": "a", "all": True}}, "not both"),
        ({"electron": {"action": "cleanup", "all": False}}, "is true"),
        ({"electron": {"action": "list"}, "timeoutMs": 5}, "inside"),
        ({"electron": {"action": "probe"}}, "no app running"),
        ({"args": ["batch", "electron launch --app-name a"]}, "cannot be a step"),
        ({"args": ["--headed", "electron", "launch", "--app-name", "a"]}, "cannot apply"),
    ):
        agent.call(tool_input).failed("validation-error", words)
    assert not (app.folder / "pids").exists()
