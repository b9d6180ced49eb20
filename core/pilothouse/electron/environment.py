"""The variables that a launched application gets."""

import os

from pilothouse.config.keys import variable_of
from pilothouse.config.settings import Settings

_AS_NODE = "ELECTRON_RUN_AS_NODE"  # editors that host agents pass it down, and no window would open
_USUAL_KEYS = ("EXA_API_KEY", "BRAVE_API_KEY", "OPENAI_API_KEY", "ANTHROPIC_API_KEY")


def app_environment(settings: Settings) -> dict[str, str]:
    """The hub's own, without its keys: an app can show or print whatever it is given."""
    sources = (settings.tasks.api_key, settings.search.exa_api_key, settings.search.brave_api_key)
    withheld = {_AS_NODE, *_USUAL_KEYS, *(variable_of(each) for each in sources if each)}
    return {name: value for name, value in os.environ.items() if name not in withheld}
