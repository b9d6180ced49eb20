"""Finds and ends a launched app's processes.

They are looked up each time, since a stored id may be reused.
"""

import os
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

import psutil

GRACE_SECONDS = 2
_KILL_SECONDS = 3


class AppProcess(NamedTuple):
    """Holds what is needed of a process to tell whether it belongs to an app."""

    pid: int
    parent: int
    command: str


def find_app_processes(profile_flag: str, ancestor: int | None = None) -> set[int]:
    """Find the processes with `profile_flag` in their command, and their descendants.

    The descendants of `ancestor` are included, and this process is not.
    """
    table = [each for each in _running_processes() if each.pid != os.getpid()]
    found = {each.pid for each in table if profile_flag in each.command or each.parent == ancestor}
    while children := {each.pid for each in table if each.parent in found} - found:
        found |= children
    return found


def end_all(find: Callable[[], set[int]], grace: float = GRACE_SECONDS) -> bool:
    """End the processes that `find` returns, and return whether they have all gone.

    They get SIGTERM first, and SIGKILL after `grace` seconds.
    """
    began, signalled = time.monotonic(), set[int]()
    while (pids := find()) and (waited := time.monotonic() - began) < grace + _KILL_SECONDS:
        for pid in pids - signalled if waited < grace else pids:
            with suppress(OSError):
                os.kill(pid, signal.SIGTERM if waited < grace else signal.SIGKILL)
        signalled |= pids
        time.sleep(0.02)
    return not pids


def _running_processes() -> Iterator[AppProcess]:
    """Yield every process but the zombies, which have ended."""
    # Not `process_iter`: threads share the objects that it caches, and a cached id may be reused.
    for pid in psutil.pids():
        with suppress(psutil.Error), (process := psutil.Process(pid)).oneshot():
            if process.status() != psutil.STATUS_ZOMBIE:
                yield AppProcess(pid, process.ppid(), _command_line(process))


def _command_line(process: psutil.Process) -> str:
    try:
        return " ".join(process.cmdline())
    except psutil.AccessDenied:  # it may still be the child of one of the app's processes
        return ""
