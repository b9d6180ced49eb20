"""The settings in force: the last config.toml that was good."""

import asyncio
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer

from pilothouse.concurrency import Beacon
from pilothouse.config.reader import ConfigProblem, parse, read_text
from pilothouse.config.settings import Settings
from pilothouse.home import Home

# An editor truncates before it writes, and an empty file would pass for the defaults.
_SETTLE_SECONDS = 0.1
_CHANGES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
]


class LiveConfig:
    def __init__(self, home: Home, beacon: Beacon) -> None:
        self.settings = Settings()
        self.problem: str | None = None
        self.ever_good = False
        self._path = home.config_file
        self._beacon = beacon
        self._text: str | None = None
        # Kept on disk, so that a restart with a broken file does not drop the deny rules.
        self._last_good = Path(home.state_folder, "last-good-config.toml")
        with suppress(OSError, ConfigProblem):
            self.settings = parse(self._last_good.read_text("utf-8"), self._path)
            self.ever_good = True
        self.refresh()

    def refresh(self) -> None:
        """Also run before each call, so that a call made after a save sees that save."""
        try:
            text = read_text(self._path)
            if text == self._text:
                return
            self.settings = parse(text, self._path)
        except ConfigProblem as problem:
            self.problem, self._text = str(problem), None
        else:
            self.problem, self._text, self.ever_good = None, text, True
            with suppress(OSError):
                draft = self._last_good.with_suffix(".new")
                draft.touch(0o600)
                draft.write_text(text, "utf-8")
                draft.replace(self._last_good)
        self._beacon.flash()

    @contextmanager
    def watching(self) -> Iterator[None]:
        loop = asyncio.get_running_loop()

        class Handler(events.FileSystemEventHandler):
            def on_any_event(_, event: events.FileSystemEvent) -> None:
                if {event.src_path, event.dest_path} & names:
                    loop.call_soon_threadsafe(loop.call_later, _SETTLE_SECONDS, self.refresh)

        # Both ends of a link, since dotfile managers keep the real file elsewhere.
        folder, name = os.path.split(self._path)
        names = {os.path.join(os.path.realpath(folder), name), os.path.realpath(self._path)}
        observer = Observer()
        for folder in filter(os.path.isdir, {os.path.dirname(name) for name in names}):
            observer.schedule(Handler(), folder, event_filter=_CHANGES)
        observer.start()
        try:
            yield
        finally:
            observer.stop()
