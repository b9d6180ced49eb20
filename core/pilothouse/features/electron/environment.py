"""Chooses the environment variables that a launched application gets."""

import os

from pilothouse.config.api_keys import USUAL_VARIABLES, variable_of
from pilothouse.config.settings import Settings

_AS_NODE = "ELECTRON_RUN_AS_NODE"  # editors that host agents pass it down, and no window would open


def app_environment(settings: Settings) -> dict[str, str]:
    """Return the hub's environment without its secrets, since an app can show what it gets."""
    sources = (settings.tasks.api_key, settings.search.exa_api_key, settings.search.brave_api_key)
    secrets = [*filter(None, sources), *settings.notifications.urls]
    withheld = {_AS_NODE, *USUAL_VARIABLES.values(), *map(variable_of, secrets)}
    return {name: value for name, value in os.environ.items() if name not in withheld}
