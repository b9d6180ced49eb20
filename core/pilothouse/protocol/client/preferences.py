"""Reads the console's part of the config folder, so that keys and themes work without a hub.

It also re-exports the file helpers that the console needs, since the console imports nothing of the
core but `protocol`.
"""

from pilothouse.base.atomic_write import write_private
from pilothouse.base.home import Home
from pilothouse.config.file_watch import on_save
from pilothouse.config.loader import ConfigProblem, locate, parse, parse_toml, read_text
from pilothouse.config.settings import Keyword, NotificationSettings, Section, Settings
from pilothouse.config.stored import current_text, last_good

__all__ = [
    "ConfigProblem",
    "Keyword",
    "NotificationSettings",
    "Preferences",
    "Section",
    "on_save",
    "parse_toml",
    "read_text",
    "write_private",
]


class Preferences:
    """Holds the console's settings of the last valid config.toml, as the hub does."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._text, self._settings = last_good(home) or ("", Settings())
        self.problem: str | None = None
        self.refresh()

    @property
    def keys(self) -> dict[str, list[str]]:
        return self._settings.keys

    @property
    def notifications(self) -> NotificationSettings:
        return self._settings.notifications

    @property
    def live_view(self) -> str:
        return self._settings.console.live_view

    def refresh(self) -> None:
        """Read config.toml again. If it is invalid, keep the settings and set `problem`."""
        try:
            text = current_text(self._home)
            self._settings, self._text = parse(text, self._home.config_file), text
        except ConfigProblem as problem:
            self.problem = str(problem)
        else:
            self.problem = None

    def place_of_key(self, id: str) -> str:
        """Return the file and line where `[keys]` sets this id, for an error message."""
        return locate(["keys", id], self._text, self._home.config_file)
