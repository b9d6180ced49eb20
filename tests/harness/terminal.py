"""Runs the real program on a pseudo-terminal, to type bytes and read what it prints."""

import os
import signal
import subprocess
import termios
import threading
from contextlib import contextmanager, suppress

from tests.harness.hub import PILOTHOUSE
from tests.harness.waiting import eventually


class Terminal:
    def __init__(self, process, descriptor):
        self.process = process
        self.output = bytearray()
        self._descriptor = descriptor

    def type(self, text):
        os.write(self._descriptor, text.encode())

    def printed(self, text):
        """Wait for text of one style, or for control codes."""
        eventually(lambda: text.encode() in self.output)

    def _read(self):
        with suppress(OSError):
            while chunk := os.read(self._descriptor, 65536):
                self.output += chunk


@contextmanager
def on_terminal(env, *args, size=(100, 30)):
    """Start `pilothouse` with these arguments, and stop it afterwards."""
    columns, rows = size
    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (rows, columns))
    process = subprocess.Popen(
        [*PILOTHOUSE, *args],
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        env=env | {"TERM": "xterm-256color", "LINES": str(rows), "COLUMNS": str(columns)},
        start_new_session=True,
    )
    os.close(theirs)
    terminal = Terminal(process, ours)
    threading.Thread(target=terminal._read, daemon=True).start()
    try:
        yield terminal
    finally:
        process.terminate()
        process.send_signal(signal.SIGCONT)
        process.wait()
        os.close(ours)
