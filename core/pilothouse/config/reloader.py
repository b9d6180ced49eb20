"""Keeps the hub's settings up to date with config.toml."""

from contextlib import AbstractContextManager, suppress
from pathlib import Path

from pilothouse.base.atomic_write import write_private
from pilothouse.base.concurrency import ChangeSignal
from pilothouse.base.home import Home
from pilothouse.config.file_watch import on_save
from pilothouse.config.loader import ConfigProblem, parse
from pilothouse.config.settings import Settings
from pilothouse.config.stored import current_text, last_good


class LiveConfig:
    """Holds the settings in force: those of the last config.toml that was valid.

    `problem` says why the file on disk is not in force, if it is not.
    """

    def __init__(self, home: Home, changes: ChangeSignal) -> None:
        self.problem: str | None = None
        self._home = home
        self._changes = changes
        # Kept on disk, so that a restart with a broken file does not drop the deny rules.
        copy = last_good(home)
        self.ever_good = copy is not None
        self._text, self.settings = copy or ("", Settings())
        self._saved_text = self._text
        self.refresh()

    def refresh(self) -> None:
        """Read config.toml again, and signal a change of the settings or the problem.

        This also runs before each call, so that a call made after a save sees that save.
        """
        before = self._text, self.problem
        try:
            text = current_text(self._home, self.settings if self.ever_good else None)
            if text != self._text:
                self.settings = parse(text, self._home.config_file)
        except ConfigProblem as problem:
            self.problem = str(problem)
        else:
            self.problem, self._text, self.ever_good = None, text, True
        if self._saved_text != self._text:
            with suppress(OSError):  # it is tried again at the next call
                write_private(Path(self._home.last_good_config), self._text.encode())
                self._saved_text = self._text
        if (self._text, self.problem) != before:
            self._changes.notify()

    def watching(self) -> AbstractContextManager[None]:
        """Refresh after each save of config.toml, for as long as the block lasts."""
        return on_save(lambda: [self._home.config_file], self.refresh)
