"""One launched application, from its start to the removal of its profile."""

import asyncio
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import anyio
import anyio.to_thread
import httpx

from pilothouse.base.concurrency import ChangeSignal, spawn
from pilothouse.features.electron import supervisor
from pilothouse.features.electron.discovery import App
from pilothouse.features.electron.processes import end_all, family

_KEEPER_SECONDS = 8
_OUTPUT_BYTES = 64 * 1024
_LISTENING = re.compile(r"DevTools listening on ws://127\.0\.0\.1:(\d+)(/\S+)\s")
_PORT_FILE = re.compile(r"(\d+)\n(/devtools/browser/[\w-]{36})")


def remove_remains(profile: Path) -> bool:
    """For when the keeper has been killed too. Says whether nothing is left."""
    ended = end_all(lambda: family(supervisor.profile_flag(profile)), grace=0)
    shutil.rmtree(profile, ignore_errors=True)
    return ended and not profile.exists()


class Launch:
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
        self.clean = False
        self._changes = changes
        self._last_output = ""

    def start(self, arguments: Sequence[str], folder: Path, environment: Mapping[str, str]) -> None:
        """With no await in it, so that a cancelled call cannot lose sight of the process."""
        self._output = tempfile.TemporaryFile("a+b")  # noqa: SIM115 (`_outlive` closes it)
        app = [self.app.executable, *arguments]
        self._keeper = subprocess.Popen(
            [sys.executable, "-P", "-m", supervisor.__name__, self.profile, folder, *app],
            stdin=subprocess.PIPE,
            stdout=self._output,
            stderr=self._output,
            env=environment,
            start_new_session=True,  # ctrl+c in the hub's terminal is not for it
        )
        self._released_at: float | None = None
        self._life = spawn(self._outlive())

    async def end(self) -> None:
        """Goes on to the end even if the caller stops waiting."""
        assert self._keeper.stdin
        self._keeper.stdin.close()
        self._released_at = self._released_at or time.monotonic()
        if self.ended and not self.clean:
            self.clean = await anyio.to_thread.run_sync(remove_remains, self.profile)
        await asyncio.shield(self._life)

    def output(self) -> str:
        """The whole lines that the app printed last."""
        if not self._output.closed:
            size = os.fstat(self._output.fileno()).st_size
            tail = os.pread(self._output.fileno(), _OUTPUT_BYTES, max(0, size - _OUTPUT_BYTES))
            whole = tail.partition(b"\n")[2] if size > _OUTPUT_BYTES else tail
            self._last_output = whole.decode(errors="replace")
        return self._last_output

    async def targets(self, client: httpx.AsyncClient) -> list[dict[str, Any]] | None:
        """Its windows and webviews, or None while its port does not answer."""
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

    async def _outlive(self) -> None:
        while self._keeper.poll() is None:
            if self._released_at and time.monotonic() - self._released_at > _KEEPER_SECONDS:
                self._keeper.kill()
            await anyio.sleep(0.05)
        self.exit_status = None if self._released_at else self._keeper.returncode
        self.clean = await anyio.to_thread.run_sync(remove_remains, self.profile)
        self.output()
        self._output.close()
        self.ended = True
        self._changes.notify()
