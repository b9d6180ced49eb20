"""A scripted agent. It runs `pilothouse call`, as any agent with a shell could."""

import json
import os
import re
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any

from pilothouse.base.home import Home

_RETRY_SECONDS = 0.5


class Dismissed(Exception):
    """The demo is over."""


class DemoCallFailed(Exception):
    def __init__(self, reply: dict[str, Any]) -> None:
        super().__init__(reply["error"])
        self.timed_out = reply["details"].get("failureCategory") == "timeout"
        self.declined = reply["details"].get("requestOutcome") in ("denied", "failed")


def workplace(home: Home) -> Path:
    """The agents' own folder."""
    return Path(home.config_file).with_name("work")


class Agent:
    def __init__(self, name: str, session: str, home: Home, over: threading.Event) -> None:
        self.name = name
        self.heard: list[str] = []  # every reply, whole
        self._session = session
        self._home = home
        self._over = over

    def rest(self, seconds: float) -> None:
        if self._over.wait(seconds):
            raise Dismissed

    def run(self, *args: str) -> Any:
        """A command's data."""
        return self.call({"args": ["--session", self._session, *args]})["data"]

    def ref(self, role: str, name: str) -> str:
        """Find an element in a new snapshot."""
        outline = self.call({"args": ["--session", self._session, "snapshot", "-i"]})["text"]
        if found := re.search(rf'- {role} "{re.escape(name)}[^"]*" \[[^\]]*ref=(e\d+)', outline):
            return f"@{found[1]}"
        raise DemoCallFailed({"error": f'The page has no {role} "{name}".', "details": {}})

    def call(self, tool_input: dict[str, Any]) -> dict[str, Any]:
        """Waits for the operator as long as it takes."""
        while not (reply := self._attempt(tool_input))["success"]:
            details = reply["details"]
            if details["failureCategory"] == "confirmation-required":
                tool_input = {"args": ["confirm", details["confirmationId"]]}
            elif details["failureCategory"] != "operator-in-control":
                raise DemoCallFailed(reply)
            self.rest(_RETRY_SECONDS)
        return reply

    def _attempt(self, tool_input: dict[str, Any]) -> dict[str, Any]:
        self.rest(0)
        done = subprocess.run(
            [sys.executable, "-m", "pilothouse", "call", "-"],
            input=json.dumps(tool_input),
            capture_output=True,
            text=True,
            cwd=workplace(self._home),
            env=os.environ
            | {"PILOTHOUSE_HOME": str(self._home.root), "PILOTHOUSE_AGENT": self.name},
            start_new_session=True,  # the terminal's signals are for the demo, which ends the hub
        )
        self.rest(0)
        self.heard.append(done.stdout)
        return dict(json.loads(done.stdout))
