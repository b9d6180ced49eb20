"""What the benchmark needs to know of an app, and how it installs and runs one."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException
from pathlib import Path

from platformdirs import user_cache_path

from .steps import Step

SITES = Path(__file__).parent / "sites"
INSTALLED = user_cache_path("pilothouse-benchmarks") / "apps"  # unless --apps names a folder
START_SECONDS = 120

Data = Mapping[str, object]


class Fault(Exception):
    """Raised when an app cannot be installed or started."""


@dataclass(frozen=True)
class Instance:
    """One run of an app."""

    installed: Path
    data: Path  # empty at first, and the server's working folder
    port: int

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"


@dataclass(frozen=True)
class Command:
    """A program to run, with what it adds to the environment."""

    args: Sequence[str | Path]
    env: Mapping[str, str | Path] | None = None

    def run(self, folder: Path) -> None:
        """Run it to its end, or raise `Fault` with its output."""
        process = self.start(folder, subprocess.PIPE)
        output = process.communicate()[0]
        if process.returncode:
            raise Fault(f"{self.args[0]} failed:\n{output[-2000:]}")

    def start(self, folder: Path, output: int) -> subprocess.Popen[str]:
        """Start it in a process group of its own."""
        try:
            return subprocess.Popen(
                self.args,
                cwd=folder,
                env={**os.environ, **(self.env or {})},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                text=True,
                start_new_session=True,
            )
        except OSError as error:
            raise Fault(f"{self.args[0]} could not be started: {error}") from None


@dataclass(frozen=True)
class App:
    install: Callable[[Path], None]  # into this folder, which is kept between runs
    prepare: Callable[[Instance], Command]  # writes fresh data, and gives the server's command
    read: Callable[[Instance], Data]  # the judge: the app's own data, without bookkeeping
    steps: Sequence[Step] = ()
    unseen: bool = False  # not looked at while the gate was tuned
    send_delay: float = 0.4  # seconds within which the app sends what a step causes


def pip_install(folder: Path, *requirements: str) -> None:
    """Install Python packages into `folder/venv`."""
    Command([sys.executable, "-m", "venv", "venv"]).run(folder)
    Command([folder / "venv/bin/python", "-m", "pip", "install", *requirements]).run(folder)


def npm_install(folder: Path, *packages: str) -> None:
    """Install Node packages into `folder/node_modules`."""
    flags = ["--no-audit", "--no-fund", "--ignore-scripts", "--prefix", str(folder)]
    Command(["npm", "install", *flags, *packages]).run(folder)


@contextmanager
def running(app: App, folder: Path) -> Iterator[Instance]:
    """Start an app with fresh data, after installing it in `folder` if it is not there yet."""
    # Written last, so that an interrupted install is not taken for a good one.
    if not (marker := folder / ".installed").exists():
        folder.mkdir(parents=True, exist_ok=True)
        app.install(folder)
        marker.touch()
    with tempfile.TemporaryDirectory() as data, tempfile.TemporaryFile() as log:
        instance = Instance(folder, Path(data), _free_port())
        server = app.prepare(instance).start(instance.data, log.fileno())
        try:
            if not _comes_up(server, instance.port):
                log.seek(0)
                raise Fault(f"It did not start:\n{log.read()[-2000:].decode(errors='replace')}")
            yield instance
        finally:
            _stop(server)


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def _comes_up(server: subprocess.Popen[str], port: int) -> bool:
    deadline = time.monotonic() + START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        connection = HTTPConnection("127.0.0.1", port, timeout=10)
        try:
            connection.request("GET", "/")
            connection.getresponse()
            return True
        except (OSError, HTTPException):
            time.sleep(0.1)
        finally:
            connection.close()
    return False


def _stop(server: subprocess.Popen[str]) -> None:
    with suppress(ProcessLookupError, subprocess.TimeoutExpired):
        os.killpg(server.pid, signal.SIGTERM)
        server.wait(10)
    with suppress(ProcessLookupError):
        os.killpg(server.pid, signal.SIGKILL)
    server.wait()
