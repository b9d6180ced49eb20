"""The settings in force: the last config.toml that was good."""

from contextlib import AbstractContextManager, suppress
from pathlib import Path

from pilothouse.concurrency import Beacon
from pilothouse.config.reader import ConfigProblem, parse, read_text
from pilothouse.config.saves import on_save
from pilothouse.config.settings import Settings
from pilothouse.home import Home


class LiveConfig:
    def __init__(self, home: Home, beacon: Beacon) -> None:
        self.settings = Settings()
        self.problem: str | None = None
        self.ever_good = False
        self._path = home.config_file
        self._beacon = beacon
        self._text: str | None = None
        # Kept on disk, so that a restart with a broken file does not drop the deny rules.
        self._last_good = Path(home.last_good_config)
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

    def watching(self) -> AbstractContextManager[None]:
        return on_save(lambda: [self._path], self.refresh)
