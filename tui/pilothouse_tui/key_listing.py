"""Lists every binding's id and current keys, for `pilothouse keys`."""

import pilothouse_tui.app  # noqa: F401  # declares the bindings
from pilothouse.protocol.client.console_connection import Home
from pilothouse.protocol.client.preferences import ConfigProblem, Preferences
from pilothouse_tui.keymap.defaults import default_bindings
from pilothouse_tui.keymap.keymap import Keymap
from pilothouse_tui.keymap.names import key_name
from pilothouse_tui.keymap.remapping import chosen_keys


def list_keys(home: Home) -> tuple[list[dict[str, object]], str, str | None]:
    """Return the list as data and as text, and the config's problem, if it has one.

    A broken config still gets the list, since the list is what helps to repair it.
    """
    preferences = Preferences(home)
    keymap, problem = Keymap(), preferences.problem
    try:
        keymap = Keymap(chosen_keys(preferences))
    except ConfigProblem as refusal:
        problem = problem or str(refusal)
    data: list[dict[str, object]] = []
    lines = []
    width = max(map(len, default_bindings()))
    for id, defaults in default_bindings().items():
        keys = [key_name(key) for key in keymap.keys(id)]
        action_words = id.partition(".")[2].replace("-", " ").capitalize()
        does = defaults[0].tooltip or defaults[0].description or action_words
        data.append({"id": id, "keys": keys, "does": does})
        lines.append(f"{id:{width}}  {' '.join(keys):12}  {does}")
    return data, "\n".join(lines), problem
