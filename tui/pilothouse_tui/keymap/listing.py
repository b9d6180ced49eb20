"""`pilothouse keys`: every binding's id, with the keys that it has now."""

import pilothouse_tui.app  # noqa: F401  # declares the bindings
from pilothouse.protocol.client.console_connection import Home
from pilothouse.protocol.client.preferences import ConfigProblem, Preferences
from pilothouse_tui.keymap.catalogue import catalogue
from pilothouse_tui.keymap.keymap import Keymap
from pilothouse_tui.keymap.names import key_name
from pilothouse_tui.keymap.remapping import chosen_keys


def list_keys(home: Home) -> tuple[list[dict[str, object]], str, str | None]:
    """As data and as text, and what is wrong with the config, which needs the list most."""
    preferences = Preferences(home)
    keymap, problem = Keymap(), preferences.problem
    try:
        keymap = Keymap(chosen_keys(preferences))
    except ConfigProblem as refusal:
        problem = problem or str(refusal)
    data: list[dict[str, object]] = []
    lines = []
    width = max(map(len, catalogue()))
    for id, defaults in catalogue().items():
        keys = [key_name(key) for key in keymap.keys(id)]
        deed = id.partition(".")[2].replace("-", " ").capitalize()
        does = defaults[0].tooltip or defaults[0].description or deed
        data.append({"id": id, "keys": keys, "does": does})
        lines.append(f"{id:{width}}  {' '.join(keys):12}  {does}")
    return data, "\n".join(lines), problem
