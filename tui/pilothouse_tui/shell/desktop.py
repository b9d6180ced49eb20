"""Sends a desktop notification, through the system's notifier or through the terminal."""

import html
import os
import subprocess
import sys
from collections.abc import Callable

import anyio

_SECONDS = 5
# The words are arguments of the script, and never part of it.
_APPLESCRIPT = (
    "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run"
)


async def notify_desktop(method: str, text: str, write: Callable[[str], None]) -> str | None:
    """Show `text`, which must be one safe line. Returns what went wrong, if anything did.

    `method` is "system", "terminal" or "auto". `write` sends control codes to the terminal.
    """
    # Over SSH the system's notifier would show it on another machine's desktop.
    if method == "system" or (method == "auto" and "SSH_CONNECTION" not in os.environ):
        problem = await _notify_by_system(text)
        if method == "system" or problem is None:
            return problem
    code = f"\x1b]9;Pilothouse: {text}\x07"
    write(f"\x1bPtmux;\x1b{code}\x1b\\" if "TMUX" in os.environ else code)
    return None


async def _notify_by_system(text: str) -> str | None:
    if sys.platform == "darwin":
        argv = ["osascript", "-e", _APPLESCRIPT, "Pilothouse", text]
    else:
        # A notification's body is markup.
        argv = [
            "notify-send",
            "--app-name=Pilothouse",
            "--",
            "Pilothouse",
            html.escape(text, False),
        ]
    try:
        with anyio.fail_after(_SECONDS):
            done = await anyio.run_process(argv, stdin=subprocess.DEVNULL, check=False)
    except TimeoutError:
        return f"{argv[0]} does not answer."
    except OSError as error:
        return f"{argv[0]} cannot be run: {error.strerror}"
    return f"{argv[0]} failed. {done.stderr.decode(errors='replace')}" if done.returncode else None
