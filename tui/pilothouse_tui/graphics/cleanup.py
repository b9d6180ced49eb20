"""Clears the terminal of pictures if the console is killed, when it cannot do so itself."""

import subprocess
import sys

# It ends a half-written picture, and then undoes Textual's modes: keyboard, mouse, focus, paste,
# resize reports, synchronised output, line wrap, cursor and the alternate screen.
_END_PICTURE = "\x1b\\"
_RESET = "\x1b[<u\x1b[?1000;1003;1015;1006;1016;1004;2004;2048;2026l\x1b[?7;25h\x1b[?1049l"
_SCRIPT = 'read -r _ || printf %s "$1"'


class CleanupProcess:
    """A shell that waits on a pipe, and writes to the terminal if the pipe closes unannounced."""

    def __init__(self, removal: str) -> None:
        """`removal` is the codes that delete pictures which text does not replace."""
        self._process = subprocess.Popen(
            ["/bin/sh", "-c", _SCRIPT, "sh", _END_PICTURE + removal + _RESET],
            stdin=subprocess.PIPE,
            stdout=sys.__stderr__,  # where Textual draws
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # so that a signal to the console's process group spares it
        )

    def dismiss(self) -> None:
        self._process.communicate(b"\n")
