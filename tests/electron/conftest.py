"""Chromium stands in for Electron: it takes the same flags and speaks the same protocol."""

import os
import shlex
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from pilothouse.browser.launch.executable import find_browser
from pilothouse.features.electron.processes import find_app_processes

# Like some real launchers, it leaves a process that has cut its ties to the app.
_DETACH = "import os, time; os.fork() or (os.setsid(), time.sleep(600))"


class Application:
    CHROMIUM = f'exec {shlex.quote(find_browser())} --headless --no-sandbox "$@"'

    def __init__(self, folder, hub):
        self.folder, self.hub = folder, hub
        (folder / "resources").mkdir(parents=True)
        (folder / "resources/app.asar").touch()
        self.path = folder / "notes"
        self.write(self.CHROMIUM)

    def write(self, last_line, *, detaches=True):
        detach = shlex.join([sys.executable, "-S", "-c", _DETACH, str(self.folder)])
        note = f"echo $$ $PPID >> {self.folder}/pids"
        self.path.write_text(
            "\n".join(["#!/bin/sh", note, detach if detaches else "", last_line, ""])
        )
        self.path.chmod(0o755)

    def input(self, *arguments, **fields):
        named = {"executablePath": str(self.path), "appArgs": list(arguments), "timeoutMs": 60_000}
        return {"action": "launch", **named, **fields}

    def launch(self, agent, *arguments, **fields):
        return agent.call({"electron": self.input(*arguments, **fields)})

    @property
    def noted(self):
        """The process ids of each launch so far."""
        pids = [int(word) for word in (self.folder / "pids").read_text().split()]
        return {"app": pids[::2], "supervisor": pids[1::2]}

    @property
    def profiles(self):
        return list(Path(self.hub.home.state_folder).glob("electron/*"))

    @property
    def processes(self):
        return find_app_processes(str(self.folder)) | find_app_processes(
            f"{self.hub.home.state_folder}/electron"
        )

    @property
    def gone(self):
        return not (self.processes or self.profiles)


@pytest.fixture
def install(tmp_path):
    made = []

    def install(hub):
        made.append(Application(tmp_path / "Notes", hub))
        return made[-1]

    yield install
    for pid in set().union(*(each.processes for each in made)):
        with suppress(ProcessLookupError):
            os.kill(pid, 9)


@pytest.fixture
def app(install, hub):
    return install(hub)


@pytest.fixture
def window(site):
    return site.page("""<title>Notes</title><button autofocus onclick="document.title='Saved'">Save
        </button><input type=password aria-label=Password value=hush-field>""")
