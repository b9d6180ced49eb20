"""The console's share of the config folder. It reads that itself, so that it needs no hub."""

from contextlib import suppress

from pilothouse.config.reader import ConfigProblem, locate, parse, parse_toml, read_text
from pilothouse.config.saves import on_save
from pilothouse.config.settings import Keyword, NotificationSettings, Section, Settings
from pilothouse.home import Home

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
        self._path = home.config_file
        self._text, self._settings = "", Settings()
        self.problem: str | None = None
        with suppress(ConfigProblem):
            self._read(home.last_good_config)
        self.refresh()

    @property
    def keys(self) -> dict[str, list[str]]:
        return self._settings.keys

    @property
    def notifications(self) -> NotificationSettings:
        return self._settings.notifications

    def refresh(self) -> None:
        try:
            self._read(self._path)
        except ConfigProblem as problem:
            self.problem = str(problem)
        else:
            self.problem = None

    def place_of_key(self, id: str) -> str:
        return locate(["keys", id], self._text, self._path)

    def _read(self, path: str) -> None:
        text = read_text(path)
        self._settings, self._text = parse(text, path), text
