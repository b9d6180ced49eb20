"""Finds the folders in which agent-browser keeps the files of its sessions."""

import os
from collections.abc import Iterator
from pathlib import Path

from pilothouse.config.file_watch import FileWatcher
from pilothouse.config.settings import WatchingSettings

NAMESPACES = "namespaces"


def folders_to_watch(settings: WatchingSettings) -> list[Path]:
    """List agent-browser's default folders and the configured ones, as real paths."""
    if not settings.enabled:
        return []
    named = [*_default_folders(), *map(os.path.expanduser, settings.folders)]
    return list(dict.fromkeys(Path(os.path.realpath(each)) for each in named))


def _default_folders() -> Iterator[str]:
    if chosen := os.environ.get("AGENT_BROWSER_SOCKET_DIR"):
        yield chosen
    else:
        # Both defaults count, since an MCP host may strip this variable from the hub or the agent.
        runtime = os.environ.get("XDG_RUNTIME_DIR") or f"/run/user/{os.getuid()}"
        yield os.path.join(runtime, "agent-browser")
        yield os.path.expanduser("~/.agent-browser")
    # Pi's extension has a folder of its own.
    yield os.environ.get("PI_AGENT_BROWSER_SOCKET_DIR") or f"/tmp/piab-{os.getuid()}"


def watch_folders(watcher: FileWatcher, folders: list[Path]) -> bool:
    """Point `watcher` at the session files in `folders`. Returns False if some are unwatched."""
    # Only the namespaces are watched in depth: the rest may hold whole browsers and profiles.
    return watcher.watch(folders, trees=[folder / NAMESPACES for folder in folders])
