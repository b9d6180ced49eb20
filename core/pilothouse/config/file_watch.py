"""Watches files and folders for changes, including those that do not exist yet."""

import asyncio
import os
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

# An editor truncates before it writes, and the empty file must not be reported as a problem.
_DEBOUNCE_SECONDS = 0.1
_FOLDER_EVENTS = (events.DirCreatedEvent, events.DirMovedEvent, events.DirDeletedEvent)
_FILE_EVENTS = (
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
)


class _Scope(NamedTuple):
    """Says what the watch on one folder reports, beside changes to its subfolders."""

    files: bool
    recursive: bool


class FileWatcher(events.FileSystemEventHandler):
    """Calls `on_change`, from another thread, when something that it watches changes.

    It creates no folder. For a missing one it watches the nearest parent that exists, so call
    `watch` again after each change.
    """

    def __init__(self, on_change: Callable[[], object]) -> None:
        self.error: OSError | None = None  # why the last `watch` left a folder unwatched
        self._on_change = on_change
        self._paths: list[Path] = []
        self._watches: dict[Path, tuple[_Scope, ObservedWatch]] = {}
        self._stale: set[Path] = set()  # removed or replaced, so their watches report nothing
        self._observer = Observer()
        self._observer.start()

    def watch(
        self,
        folders: Collection[Path],
        *,
        trees: Collection[Path] = (),
        files: Collection[Path] = (),
    ) -> bool:
        """Replace what is watched: the entries of `folders`, all below `trees`, and `files`.

        Returns False if something is left unwatched, as when the system has no watches to spare.
        """
        self._paths, self.error = [*folders, *trees, *files], None
        listed = {*folders, *trees, *(file.parent for file in files)}
        # A mere parent, such as /tmp, is busy with files that do not matter here.
        wanted = {path: _Scope(path in listed, path in trees) for path in _nearest_existing(listed)}
        for path, (scope, _) in list(self._watches.items()):
            if wanted.get(path) != scope or path in self._stale:
                self._stale.discard(path)
                self._observer.unschedule(self._watches.pop(path)[1])
        for path in wanted.keys() - self._watches.keys():
            self._schedule(path, wanted[path])
        return self._watches.keys() == _nearest_existing(listed)

    def close(self) -> None:
        """Stop watching. `on_change` is not called once this has returned."""
        self._observer.stop()
        self._observer.join()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        touched = [Path(os.fsdecode(each)) for each in (event.src_path, event.dest_path) if each]
        if event.event_type != events.EVENT_TYPE_MODIFIED:
            self._stale.update(path for path in touched if path in self._watches)
        if any(t.is_relative_to(p) or p.is_relative_to(t) for t in touched for p in self._paths):
            self._on_change()

    def _schedule(self, folder: Path, scope: _Scope) -> None:
        kinds = [*_FOLDER_EVENTS, *(_FILE_EVENTS if scope.files else ())]
        try:
            watch = self._observer.schedule(
                self, str(folder), recursive=scope.recursive, event_filter=kinds
            )
        except FileNotFoundError:
            pass  # removed just now, which is not the system's refusal
        except OSError as error:
            self.error = error
        else:
            self._watches[folder] = scope, watch


def _nearest_existing(folders: Iterable[Path]) -> set[Path]:
    """Return each folder, or else its nearest parent that exists."""
    return {next(filter(os.path.isdir, (folder, *folder.parents))) for folder in folders}


@contextmanager
def on_save(paths: Callable[[], Iterable[str]], saved: Callable[[], None]) -> Iterator[None]:
    """Call `saved` in this event loop after a change to one of the paths, or to a file in one.

    A burst of changes gives one call. Raises `OSError` if the system refuses the first watches.
    """
    loop = asyncio.get_running_loop()
    timer: asyncio.TimerHandle | None = None
    closed = False

    def update_watches() -> None:
        # Both ends of a link, since dotfile managers keep the real file elsewhere.
        near_ends = [Path(os.path.realpath(p.parent), p.name) for p in map(Path, paths())]
        ends = {*near_ends, *(Path(os.path.realpath(end)) for end in near_ends)}
        watcher.watch([end for end in ends if os.path.isdir(end)], files=ends)

    def debounce() -> None:
        nonlocal timer
        if timer:
            timer.cancel()
        timer = loop.call_later(_DEBOUNCE_SECONDS, report)

    def report() -> None:
        if not closed:
            update_watches()
            saved()

    watcher = FileWatcher(lambda: loop.call_soon_threadsafe(debounce))
    try:
        update_watches()
        if watcher.error:
            raise watcher.error
        yield
    finally:
        closed = True
        watcher.close()
