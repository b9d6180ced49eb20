"""Notice that a file has been saved, however the editor goes about it."""

import asyncio
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress

from watchdog import events
from watchdog.observers import Observer

# An editor truncates before it writes, and the empty file is not worth a complaint.
_SETTLE_SECONDS = 0.1
_CHANGES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
    events.DirCreatedEvent,
    events.DirMovedEvent,
    events.DirDeletedEvent,
]


class _Watcher(events.FileSystemEventHandler):
    def __init__(self, paths: Callable[[], Iterable[str]], saved: Callable[[], None]) -> None:
        self.observer = Observer()
        self._paths, self._saved = paths, saved
        self._loop = asyncio.get_running_loop()
        self._names: set[str] = set()
        self._folders: set[str] = set()
        self._settling: asyncio.TimerHandle | None = None

    def aim(self) -> None:
        # Both ends of a link, since dotfile managers keep the real file elsewhere.
        self._names = {
            name
            for folder, file in map(os.path.split, self._paths())
            for near in [os.path.join(os.path.realpath(folder), file)]
            for name in (near, os.path.realpath(near))
        }
        folders = set(filter(os.path.isdir, {*self._names, *map(os.path.dirname, self._names)}))
        if folders != self._folders:
            self._folders = folders
            self.observer.unschedule_all()
            for folder in folders:
                with suppress(FileNotFoundError):  # its removal is an event of its own
                    self.observer.schedule(self, folder, event_filter=_CHANGES)

    def close(self) -> None:
        self.observer.stop()
        self.observer.join()
        self._paths, self._saved = list, lambda: None

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        touched = {os.fsdecode(event.src_path), os.fsdecode(event.dest_path)}
        if {*touched, *map(os.path.dirname, touched)} & self._names:
            self._loop.call_soon_threadsafe(self._settle, event.is_directory)

    def _settle(self, is_folder: bool) -> None:
        if is_folder:
            self._folders = set()  # one that was replaced has the old name, but no watch
        if self._settling:
            self._settling.cancel()
        self._settling = self._loop.call_later(_SETTLE_SECONDS, self._report)

    def _report(self) -> None:
        self.aim()
        self._saved()


@contextmanager
def on_save(paths: Callable[[], Iterable[str]], saved: Callable[[], None]) -> Iterator[None]:
    """Call `saved` in this event loop after a change to one of the paths, or to a file in one."""
    watcher = _Watcher(paths, saved)
    watcher.aim()
    watcher.observer.start()
    try:
        yield
    finally:
        watcher.close()
