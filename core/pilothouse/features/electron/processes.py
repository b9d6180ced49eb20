"""The processes of a launch. They are looked up each time, since a stored id may be reused."""

import os
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

GRACE_SECONDS = 2
_KILL_SECONDS = 3


class AppProcess(NamedTuple):
    pid: int
    parent: int
    command: str


def family(profile_flag: str, ancestor: int | None = None) -> set[int]:
    """Those with this in their command, and whatever they or `ancestor` started."""
    table = [each for each in _table() if each.pid != os.getpid()]
    found = {each.pid for each in table if profile_flag in each.command or each.parent == ancestor}
    while children := {each.pid for each in table if each.parent in found} - found:
        found |= children
    return found


def end_all(find: Callable[[], set[int]], grace: float = GRACE_SECONDS) -> bool:
    """Asks first, and then kills. Says whether they have all gone."""
    began, asked = time.monotonic(), set[int]()
    while (pids := find()) and (waited := time.monotonic() - began) < grace + _KILL_SECONDS:
        for pid in pids - asked if waited < grace else pids:
            with suppress(OSError):
                os.kill(pid, signal.SIGTERM if waited < grace else signal.SIGKILL)
        asked |= pids
        time.sleep(0.02)
    return not pids


def _table() -> Iterator[AppProcess]:
    """Without zombies, which have ended."""
    if os.path.exists("/proc/self/stat"):
        for pid in filter(str.isdigit, os.listdir("/proc")):
            with suppress(OSError, ValueError):
                folder = Path("/proc", pid)
                state, parent = (folder / "stat").read_bytes().rpartition(b")")[2].split()[:2]
                if state != b"Z":
                    yield AppProcess(
                        int(pid), int(parent), os.fsdecode((folder / "cmdline").read_bytes())
                    )
        return
    listing = ["ps", "-axww", "-o", "pid=", "-o", "ppid=", "-o", "state=", "-o", "args="]
    with subprocess.Popen(listing, stdout=subprocess.PIPE) as ps:
        lines = os.fsdecode(ps.communicate()[0]).splitlines()
    for line in lines:
        pid, ppid, status, *command = line.split(maxsplit=3)
        if not status.startswith("Z") and int(pid) != ps.pid:
            yield AppProcess(int(pid), int(ppid), "".join(command))
