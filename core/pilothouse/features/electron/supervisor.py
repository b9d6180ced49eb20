"""Runs an app as a child of this program, and ends the app when standard input closes.

The hub holds the other end of that input, so this works when the hub is killed too. The arguments
are the profile folder, the working folder and the app's command.
"""

import ctypes
import os
import select
import shutil
import signal
import subprocess
import sys
from contextlib import suppress

from pilothouse.features.electron.processes import end_all, find_app_processes

_PR_SET_CHILD_SUBREAPER = 36


def profile_flag(profile: str | os.PathLike[str]) -> str:
    """Return the flag that gives an app its profile, and by which its processes are found."""
    return f"--user-data-dir={profile}"


def supervise(profile: str, folder: str, *command: str) -> int:
    """Run the app, end its processes, delete its profile, and return its exit status."""
    if sys.platform == "linux":  # a process that detaches itself then stays our descendant
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    statuses: dict[int, int] = {}
    try:
        own = ["--remote-debugging-port=0", profile_flag(profile)]  # last, so that they win
        app = subprocess.Popen(
            [*command, *own], cwd=folder, stdin=subprocess.DEVNULL, start_new_session=True
        )
        while not select.select([sys.stdin], [], [], 0.05)[0]:
            # A launcher script may exit with success at once, and leave the app running.
            running = _reap(statuses) or find_app_processes(profile_flag(profile))
            if statuses.get(app.pid) or not running:
                break
        return statuses.get(app.pid, 0)
    except OSError as error:
        print(f"It cannot be run: {error.strerror}", flush=True)
        return 126
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        end_all(lambda: find_app_processes(profile_flag(profile), os.getpid()))
        _reap(statuses)
        shutil.rmtree(profile, ignore_errors=True)


def _reap(statuses: dict[int, int]) -> bool:
    """Collect exited children's statuses, and return whether any child is still running."""
    with suppress(ChildProcessError):
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            code = os.waitstatus_to_exitcode(ended[1])
            statuses[ended[0]] = code if code >= 0 else 128 - code
        return True
    return False


if __name__ == "__main__":
    sys.exit(supervise(*sys.argv[1:]))
