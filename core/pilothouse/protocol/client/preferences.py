"""The console's share of the config folder. It reads that itself, so that it needs no hub."""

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
]


class Preferences:
    """From the last config.toml that was good, as the hub's settings are."""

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

    def refresh(self) -> None:
        try:
            text = current_text(self._home)
            self._settings, self._text = parse(text, self._home.config_file), text
        except ConfigProblem as problem:
            self.problem = str(problem)
        else:
            self.problem = None

    def place_of_key(self, id: str) -> str:
        return locate(["keys", id], self._text, self._home.config_file)
