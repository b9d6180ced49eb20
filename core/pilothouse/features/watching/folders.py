"""Where agent-browser keeps the files of its sessions, and when those change."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

from pilothouse.config.settings import WatchingSettings

NAMESPACES = "namespaces"
_OF_FOLDERS = (events.DirCreatedEvent, events.DirMovedEvent, events.DirDeletedEvent)
_OF_FILES = (
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
)


def folders_to_watch(settings: WatchingSettings) -> list[Path]:
    if not settings.enabled:
        return []
    named = [*_usual(), *map(os.path.expanduser, settings.folders)]
    return list(dict.fromkeys(Path(os.path.realpath(each)) for each in named))


def _usual() -> Iterator[str]:
    if chosen := os.environ.get("AGENT_BROWSER_SOCKET_DIR"):
        yield chosen
    else:
        # Both of its defaults: MCP hosts strip this variable, from the hub or from the agent.
        runtime = os.environ.get("XDG_RUNTIME_DIR") or f"/run/user/{os.getuid()}"
        yield os.path.join(runtime, "agent-browser")
        yield os.path.expanduser("~/.agent-browser")
    # Pi's extension has a folder of its own.
    yield os.environ.get("PI_AGENT_BROWSER_SOCKET_DIR") or f"/tmp/piab-{os.getuid()}"


class FolderWatcher:
    """Calls `on_change` from another thread. It creates no folder, and waits for missing ones."""

    def __init__(self, on_change: Callable[[], object]) -> None:
        self._on_change = on_change
        self._folders: list[Path] = []
        self._watches: dict[Path, ObservedWatch] = {}
        self._spent: set[Path] = set()  # deleted, so a new folder of that name is not watched
        self._handler = events.FileSystemEventHandler()
        self._handler.on_any_event = self._note  # type: ignore[method-assign]
        self._observer = Observer()
        self._observer.start()

    def lay(self, folders: list[Path]) -> bool:
        """False if something is left unwatched, as when the system has no watches to spare."""
        moved, self._folders = folders != self._folders, folders
        wanted = _nearest(folders)
        for path in list(self._watches):
            if moved or path not in wanted or path in self._spent:
                self._spent.discard(path)
                self._observer.unschedule(self._watches.pop(path))
        for path in wanted - self._watches.keys():
            # The rest of agent-browser's folder may hold whole browsers and profiles.
            deep = path.name == NAMESPACES and path.parent in folders
            # A parent, such as /tmp, is busy with files that are none of ours.
            changes = [*_OF_FOLDERS, *(_OF_FILES if deep or path in folders else ())]
            with suppress(OSError):
                self._watches[path] = self._observer.schedule(
                    self._handler, str(path), recursive=deep, event_filter=changes
                )
        return self._watches.keys() == _nearest(folders)

    def remove(self) -> None:
        self._observer.stop()

    def _note(self, event: events.FileSystemEvent) -> None:
        paths = [Path(os.fsdecode(each)) for each in (event.src_path, event.dest_path) if each]
        if event.event_type in ("deleted", "moved") and paths[0] in self._watches:
            self._spent.add(paths[0])
        if any(p.is_relative_to(f) or f.is_relative_to(p) for p in paths for f in self._folders):
            self._on_change()


def _nearest(folders: list[Path]) -> set[Path]:
    """Each folder and its namespaces, or whichever of their parents exists."""
    paths = [*folders, *(folder / NAMESPACES for folder in folders)]
    return {next(filter(os.path.isdir, (path, *path.parents))) for path in paths}
