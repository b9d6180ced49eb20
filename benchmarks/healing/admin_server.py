"""Runs both versions of Django behind one port."""

import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from http.client import HTTPConnection
from pathlib import Path

from platformdirs import user_cache_path

from .admin import NEW, OLD
from .case import Fault
from .serving import Handler, serving


class Switch(Handler):
    def do_GET(self):
        port, scene = self.server.scene
        upstream = HTTPConnection("127.0.0.1", port, timeout=30)
        try:
            upstream.request("GET", self.path, headers={"X-Scene": scene})
            answer = upstream.getresponse()
            self.answer(answer.read(), answer.getheader("Content-Type"), answer.status)
        finally:
            upstream.close()


@contextmanager
def serve():
    with ExitStack() as stack:
        ports = {version: stack.enter_context(_django(version)) for version in (OLD, NEW)}
        show = stack.enter_context(serving(Switch))
        yield lambda scene: show((ports[scene[0]], scene[1]))


@contextmanager
def _django(version):
    with subprocess.Popen(
        [sys.executable, "-m", "library"],
        cwd=Path(__file__).parent,
        env=os.environ | {"PYTHONPATH": str(_installed(version))},
        stdout=subprocess.PIPE,
    ) as process:
        try:
            if not (port := process.stdout.readline()):
                raise Fault(f"Django {version} did not start.")
            yield int(port)
        finally:
            process.terminate()


def _installed(version):
    folder = user_cache_path("pilothouse-benchmarks", ensure_exists=True) / f"django-{version}"
    if not folder.exists():
        # Renamed when whole, so that an interrupted install is not taken for a good one.
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            target = Path(scratch, "packages")
            pip = [sys.executable, "-m", "pip", "--disable-pip-version-check", "install", "--quiet"]
            if subprocess.run([*pip, "--target", target, f"django=={version}"]).returncode:
                raise Fault(f"Django {version} could not be installed. --no-django needs none.")
            target.rename(folder)
    return folder
