"""The real agent-browser. Run this module to install it in the virtual environment."""

import base64
import hashlib
import json
import os
import platform
import shutil
import subprocess
import sys
import tarfile
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil

from pilothouse.browser.launch.executable import find_browser

VERSION = "0.41.2"
SHA512 = "/agCKB5rw1EEK8SKWo4zid7a5kOwlclqALC0P3c69buJvKdhrl/dJkKdfLqGGaiNIbWzRdqqT0PxZVkwVEf2fg=="
PROGRAM = Path(sys.prefix, "tools", f"agent-browser-{VERSION}")


class AgentBrowser:
    """Its sessions, profiles and home are all under `root`, which must have a short path."""

    def __init__(self, root):
        assert PROGRAM.exists(), "agent-browser is not installed. Run: make agent-browser"
        self.root = Path(root)
        self.folder = self.root / "not" / "yet"
        self._processes = set()
        self._env = {k: v for k, v in os.environ.items() if not k.startswith("AGENT_BROWSER_")} | {
            "AGENT_BROWSER_SOCKET_DIR": str(self.folder),
            "AGENT_BROWSER_EXECUTABLE_PATH": find_browser(),
            "AGENT_BROWSER_NO_VERSION_CHECK": "1",
            "HOME": str(self.root),
            "TMPDIR": str(self.root),
        }

    def __call__(self, *args, session="default"):
        """Run a command that must succeed, and give its data."""
        command = [PROGRAM, "--json", "--session", session, *map(str, args)]
        done = subprocess.run(
            command, env=self._env, cwd=self.root, capture_output=True, timeout=60
        )
        self._note_processes()
        reply = json.loads(done.stdout)
        assert reply["success"], reply
        return reply["data"]

    def value(self, source, session="default"):
        return self("eval", source, session=session)["result"]

    def daemon(self, session="default"):
        return psutil.Process(int((self.folder / f"{session}.pid").read_text()))

    def kill_all(self):
        self._note_processes()
        for process in self._processes:
            with suppress(psutil.Error):
                process.kill()

    def _note_processes(self):
        for file in self.folder.rglob("*.pid"):
            with suppress(OSError, ValueError, psutil.Error):
                daemon = psutil.Process(int(file.read_text()))
                if Path(daemon.exe()).samefile(PROGRAM):
                    self._processes |= {daemon, *daemon.children(recursive=True)}


def install():
    """Only the native program is taken from the package, so Node's version does not matter."""
    if not shutil.which("npm"):
        sys.exit("Fetching agent-browser needs npm. Install Node.js, then try again.")
    PROGRAM.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=PROGRAM.parent) as folder:
        pack = ["npm", "pack", "--loglevel=error", f"agent-browser@{VERSION}"]
        if subprocess.run(pack, cwd=folder, stdout=subprocess.DEVNULL).returncode:
            sys.exit(f"npm could not fetch agent-browser {VERSION}.")
        [tarball] = Path(folder).glob("*.tgz")
        if hashlib.sha512(tarball.read_bytes()).digest() != base64.b64decode(SHA512):
            sys.exit(f"What npm fetched is not the pinned agent-browser {VERSION}.")
        processor = "arm64" if platform.machine() in ("arm64", "aarch64") else "x64"
        with tarfile.open(tarball) as package:
            native = package.extractfile(f"package/bin/agent-browser-{sys.platform}-{processor}")
            (draft := Path(folder, "draft")).write_bytes(native.read())
        draft.chmod(0o755)
        draft.replace(PROGRAM)


if __name__ == "__main__" and not PROGRAM.exists():
    install()
