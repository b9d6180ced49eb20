"""Launches Electron apps, and tracks each until its processes and its profile are gone."""

import asyncio
import os
import re
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import anyio
import anyio.to_thread
import httpx

from pilothouse.base.concurrency import ChangeSignal, spawn
from pilothouse.base.failures import NextAction, invalid, policy_blocked
from pilothouse.base.home import Home
from pilothouse.features.electron import supervisor
from pilothouse.features.electron.discovery import App
from pilothouse.features.electron.processes import end_all, find_app_processes

MAX_RUNNING = 16
_REMEMBERED = 100
_STATUS = NextAction("list-launches", "See your launches.", ("electron", "status", "--all"))
_SUPERVISOR_SECONDS = 8
_OUTPUT_BYTES = 64 * 1024
_LISTENING = re.compile(r"DevTools listening on ws://127\.0\.0\.1:(\d+)(/\S+)\s")
_PORT_FILE = re.compile(r"(\d+)\n(/devtools/browser/[\w-]{36})")


def remove_leftovers(profile: Path) -> bool:
    """Kills the processes that use a profile, deletes it, and says whether nothing is left.

    The supervisor normally does this, but it may have been killed too.
    """
    ended = end_all(lambda: find_app_processes(supervisor.profile_flag(profile)), grace=0)
    shutil.rmtree(profile, ignore_errors=True)
    return ended and not profile.exists()


class Launch:
    """One launched app, which runs under a supervisor process with a temporary profile."""

    def __init__(
        self, profile: Path, app: App, agent: str, session: str, changes: ChangeSignal
    ) -> None:
        self.id = profile.name
        self.profile = profile
        self.app = app
        self.agent = agent
        self.session = session
        self.started_at = time.time()
        self.endpoint: str | None = None  # the CDP URL, once the app has told it
        self.exit_status: int | None = None
        self.ended = False  # it has been cleaned up, as far as that can be done
        self.clean = False  # the cleanup left no process and no file
        self._changes = changes
        self._last_output = ""

    def start(self, arguments: Sequence[str], folder: Path, environment: Mapping[str, str]) -> None:
        """Starts the supervisor. It has no await, so a cancelled call cannot lose the process."""
        self._output = tempfile.TemporaryFile("a+b")  # noqa: SIM115 (`_monitor` closes it)
        app = [self.app.executable, *arguments]
        self._supervisor = subprocess.Popen(
            [sys.executable, "-P", "-m", supervisor.__name__, self.profile, folder, *app],
            stdin=subprocess.PIPE,
            stdout=self._output,
            stderr=self._output,
            env=environment,
            start_new_session=True,  # ctrl+c in the hub's terminal must not reach it
        )
        self._end_asked_at: float | None = None
        self._monitoring = spawn(self._monitor())

    async def end(self) -> None:
        """Ends the app and waits for its cleanup, which goes on if the caller stops waiting."""
        assert self._supervisor.stdin
        self._supervisor.stdin.close()
        self._end_asked_at = self._end_asked_at or time.monotonic()
        if self.ended and not self.clean:
            self.clean = await anyio.to_thread.run_sync(remove_leftovers, self.profile)
        await asyncio.shield(self._monitoring)

    def output(self) -> str:
        """Returns the end of what the app has printed, from the start of a line."""
        if not self._output.closed:
            size = os.fstat(self._output.fileno()).st_size
            tail = os.pread(self._output.fileno(), _OUTPUT_BYTES, max(0, size - _OUTPUT_BYTES))
            whole = tail.partition(b"\n")[2] if size > _OUTPUT_BYTES else tail
            self._last_output = whole.decode(errors="replace")
        return self._last_output

    async def targets(self, client: httpx.AsyncClient) -> list[dict[str, Any]] | None:
        """Lists the app's windows and webviews, or returns None while its port does not answer."""
        self.endpoint = self.endpoint or self._find_endpoint()
        if self.endpoint and not self.ended:
            with suppress(httpx.HTTPError, httpx.InvalidURL, ValueError, LookupError, TypeError):
                listing = httpx.URL(self.endpoint).copy_with(scheme="http", path="/json/list")
                return [
                    {key: str(each[key]) for key in ("id", "type", "url")}
                    for each in (await client.get(listing)).json()
                    if each["type"] in ("page", "webview") and each["url"]
                    if not str(each["url"]).startswith("devtools:")
                ]
        return None

    def _find_endpoint(self) -> str | None:
        # An app may move its profile, and a launcher may swallow its output.
        found = _LISTENING.search(self.output())
        with suppress(OSError, ValueError):
            found = found or _PORT_FILE.match((self.profile / "DevToolsActivePort").read_text())
        return f"ws://127.0.0.1:{found[1]}{found[2]}" if found else None

    async def _monitor(self) -> None:
        """Waits for the supervisor to exit, kills it if it is overdue, and cleans up after it."""
        while self._supervisor.poll() is None:
            if self._end_asked_at and time.monotonic() - self._end_asked_at > _SUPERVISOR_SECONDS:
                self._supervisor.kill()
            await anyio.sleep(0.05)
        self.exit_status = None if self._end_asked_at else self._supervisor.returncode
        self.clean = await anyio.to_thread.run_sync(remove_leftovers, self.profile)
        self.output()
        self._output.close()
        self.ended = True
        self._changes.notify()


def new_launch_id() -> str:
    return f"electron-{secrets.token_hex(4)}"


class Launches:
    """Holds the hub's launches, and begins by cleaning up those that a killed hub left."""

    def __init__(self, home: Home, changes: ChangeSignal) -> None:
        self._folder = Path(home.state_folder, "electron")
        self._changes = changes
        self._all: list[Launch] = []
        for profile in self._folder.glob("electron-*"):  # what a killed hub left
            remove_leftovers(profile)

    def start(
        self,
        id: str,
        app: App,
        arguments: Sequence[str],
        folder: Path,
        environment: Mapping[str, str],
        agent: str,
        session: str,
    ) -> Launch:
        """Starts an app in a new profile, unless too many are running."""
        if sum(not each.ended for each in self._all) >= MAX_RUNNING:
            raise policy_blocked(f"{MAX_RUNNING} apps are running, which is the limit.", _STATUS)
        launch = Launch(self._folder / id, app, agent, session, self._changes)
        launch.profile.mkdir(0o700, parents=True)
        try:
            launch.start(arguments, folder, environment)
        except BaseException:
            launch.profile.rmdir()
            raise
        forgotten = [each for each in self._all if each.clean][:-_REMEMBERED]
        self._all = [*(each for each in self._all if each not in forgotten), launch]
        return launch

    def select(
        self,
        agent: str,
        id: str | None,
        is_accessible: Callable[[Launch], bool],
        *,
        every: bool = False,
    ) -> list[Launch]:
        """Finds the agent's launch with this id, or else those that have not been cleaned up.

        It raises if the id is unknown, or if there are several and `every` is not set.
        """
        own = [each for each in self._all if each.agent == agent and is_accessible(each)]
        found = [each for each in own if (each.id == id if id else not each.clean)]
        if id and not found:
            raise invalid(f"You have no launch {id}.", _STATUS)
        if len(found) > 1 and not every:
            raise invalid(f"Name one of your launches: {', '.join(each.id for each in found)}.")
        return found

    def serves(self, endpoint: str | None) -> bool:
        """Says whether a CDP URL belongs to a launched app, which ends with its session."""
        return any(endpoint and each.endpoint == endpoint for each in self._all)

    async def stop(self) -> None:
        """Ends every app, because the hub is stopping."""
        async with anyio.create_task_group() as ending:
            for launch in self._all:
                ending.start_soon(launch.end)
