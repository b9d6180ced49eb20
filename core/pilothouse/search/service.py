"""The hub's one line to the search providers."""

from pilothouse.config.live import LiveConfig


class WebSearch:
    def __init__(self, config: LiveConfig) -> None:
        self._config = config
