"""Checks the user's keys and themes for `pilothouse doctor`."""

from pathlib import Path

import pilothouse_tui.app  # noqa: F401  # declares the bindings
from pilothouse.protocol.client.console_connection import Home
from pilothouse.protocol.client.preferences import ConfigProblem, Preferences
from pilothouse_tui.keymap.remapping import chosen_keys
from pilothouse_tui.theme.user_themes import read_user_themes


def find_preference_problems(home: Home) -> list[str]:
    """Return a message for each problem with the user's keys and themes."""
    _, problems = read_user_themes(Path(home.themes_folder), {})
    try:
        chosen_keys(Preferences(home))
    except ConfigProblem as problem:
        return [str(problem), *problems]
    return problems
