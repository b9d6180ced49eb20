"""Asks tmux whether it can pass pictures on to the terminal around it."""

import os
import re
import subprocess
from dataclasses import dataclass

import anyio

_FIELDS = (
    "session_attached",
    "allow-passthrough",
    "client_termfeatures",
    "client_cell_width",
    "client_pid",
    "#{&&:#{window_active},#{||:#{pane_active},#{==:#{window_zoomed_flag},0}}}",
    "client_termtype",
)
_FORMAT = "|".join(each if each.startswith("#") else f"#{{{each}}}" for each in _FIELDS)
_FIRST_KITTY_WITH_PLACEHOLDERS = (0, 28)
_TIMEOUT_SECONDS = 2


@dataclass(frozen=True)
class TmuxClient:
    """The terminal that tmux is shown in. When any of this changes, pictures are sent again."""

    protocol: str | None = None
    why_not: str = "tmux cannot pass pictures on to this terminal."
    pid: str = ""
    shows_pane: bool = False


async def ask_tmux(has_sixel: bool) -> TmuxClient:
    """Describe tmux's client. `has_sixel` says whether tmux itself was built with Sixel."""
    if not (pane := os.environ.get("TMUX_PANE")):
        return TmuxClient()  # it runs on the other side of SSH
    try:
        with anyio.fail_after(_TIMEOUT_SECONDS):
            asked = await anyio.run_process(
                ["tmux", "display-message", "-p", "-t", pane, _FORMAT], stdin=subprocess.DEVNULL
            )
    except (OSError, subprocess.CalledProcessError):
        return TmuxClient()
    return client_of(asked.stdout.decode(errors="replace").strip(), has_sixel)


def client_of(answer: str, has_sixel: bool) -> TmuxClient:
    attached, passthrough, features, cell, pid, shown, name = (answer.split("|", 6) + [""] * 6)[:7]
    if attached != "1":
        return TmuxClient(why_not="tmux has several terminals attached, or none.")
    if _has_placeholders(name):
        if passthrough in ("1", "on", "all"):
            return TmuxClient("kitty", "", pid, shown == "1")
        return TmuxClient(why_not="tmux passes no pictures on without `allow-passthrough on`.")
    if has_sixel and "sixel" in features.split(",") and cell not in ("", "0"):
        return TmuxClient("sixel", "", pid, shows_pane=True)  # tmux keeps these, and redraws them
    return TmuxClient()


def _has_placeholders(name: str) -> bool:
    if version := re.match(r"kitty\((\d+)\.(\d+)", name):
        return (int(version[1]), int(version[2])) >= _FIRST_KITTY_WITH_PLACEHOLDERS
    return name.startswith("ghostty")
