"""Runs long redactions in a child process.

A thread would not do: one search through 20 MB holds the interpreter, and so every session, for
seconds. The child gets the session's private values through a pipe, and ends with its parent.
"""

import math
import os
import pickle
import resource
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from typing import Any

from pilothouse.base.failures import Category, Failure

PROCESSOR_SECONDS = 60
# Set to lower the effort past which a redaction leaves the hub's process.
EFFORT_CAP = ContextVar("EFFORT_CAP", default=math.inf)
_CHILD = f"from {__name__} import serve; serve()"


def run_in_child(work: Callable[[], Any]) -> Any:
    """Run picklable work in a child process, and return its result. Only this thread blocks."""
    command, pipe = [sys.executable, "-P", "-c", _CHILD], subprocess.PIPE
    with (
        suppress(OSError, EOFError, pickle.UnpicklingError),
        subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as child,
    ):
        assert child.stdin and child.stdout
        pickle.dump(work, child.stdin)
        child.stdin.flush()
        return pickle.load(child.stdout)
    raise Failure(
        Category.TIMEOUT,
        "The command ran, but its result is withheld: it is so large that the search for secrets "
        f"in it did not end within {PROCESSOR_SECONDS} s. Ask for a smaller part.",
    )


def serve() -> None:
    """Do the work that comes on standard input. This is the child's entry point."""
    resource.setrlimit(resource.RLIMIT_CPU, (PROCESSOR_SECONDS, PROCESSOR_SECONDS))
    work = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    pickle.dump(work(), sys.stdout.buffer)
    sys.stdout.flush()
    os._exit(0)  # without the time that freeing it all would take


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)
