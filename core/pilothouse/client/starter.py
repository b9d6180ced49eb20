"""Reach the hub, and start it first if it is not running."""

import os
import socket
import sys

from pilothouse.home import Home

START_SECONDS = 30
STOP_SECONDS = 20


class HubUnavailable(Exception):
    pass


def dial(path: str) -> socket.socket | None:
    connection = socket.socket(socket.AF_UNIX)
    try:
        connection.connect(path)
    except OSError:
        connection.close()
        return None
    return connection


def connect(home: Home) -> socket.socket:
    """A connection to the agent socket."""
    try:
        return dial(home.agent_socket) or _start(home)
    except OSError as error:
        raise HubUnavailable(f"Cannot start the hub: {error}") from None


def _start(home: Home) -> socket.socket:
    import fcntl
    import subprocess
    import threading
    import time

    home.prepare()
    with open(home.start_lock, "w", opener=_private) as lock:
        # Clients that race queue here, and all but the first find the hub running.
        fcntl.flock(lock, fcntl.LOCK_EX)
        if connection := dial(home.agent_socket):
            return connection
        with open(home.hub_log, "w", opener=_private) as log:
            hub = subprocess.Popen(
                [sys.executable, "-m", "pilothouse", "serve"],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd="/",
                env={**os.environ, "PILOTHOUSE_HOME": home.root or ""},
                start_new_session=True,
            )
        # A long-lived client would otherwise keep a stopped hub as a zombie.
        threading.Thread(target=hub.wait, daemon=True).start()
        deadline = time.monotonic() + START_SECONDS
        while time.monotonic() < deadline:
            exited = hub.returncode is not None
            if connection := dial(home.agent_socket):
                return connection
            if exited:
                break
            time.sleep(0.02)
    with open(home.hub_log, errors="replace") as log:
        last_words = log.read().strip().rpartition("\n")[2]
    raise HubUnavailable(f"The hub did not start: {last_words or 'no reason given'}")


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _signal(pid: int, number: int) -> None:
    from contextlib import suppress

    with suppress(ProcessLookupError):  # it has ended since its lock was tried
        os.kill(pid, number)


def stop_hub(home: Home) -> int | None:
    """End the hub and wait until it has gone. Returns its process id, if there was one."""
    import fcntl
    import signal
    import time

    if not os.path.exists(home.hub_lock):
        return None
    pid, asked = None, time.time()  # a hub that is finishing a recording touches its lock
    with open(home.hub_lock) as lock:
        while True:
            try:
                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
                return pid
            except BlockingIOError:
                # Only a live hub holds the lock, so the id in the file is not a stale one.
                if pid is None and (written := lock.read()):
                    pid = int(written)
                    _signal(pid, signal.SIGTERM)
                elif pid and time.time() - max(asked, os.path.getmtime(lock.name)) > STOP_SECONDS:
                    _signal(pid, signal.SIGKILL)
                time.sleep(0.02)
