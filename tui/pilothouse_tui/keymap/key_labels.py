"""Keys as the operator reads them, whatever they have been remapped to."""

import re
from typing import Any

from textual.app import App

from pilothouse_tui.keymap.keyed_app import keymap_of
from pilothouse_tui.keymap.names import key_name

__all__ = ["key_for", "key_name", "spell"]

_ID = re.compile(r"\{([\w.-]+)\}")


def key_for(app: App[Any], id: str) -> str:
    """A binding's first key, even if it does not apply now. Empty if this console has none."""
    return next(map(key_name, keymap_of(app).keys(id)), "")


def spell(app: App[Any], text: str) -> str:
    """Put its key in the place of each `{binding.id}`. Only for the console's own words.

    A sentence is left out if it names a key that this console does not have.
    """
    sentences = re.split(r"(?<=\.) ", text)
    true = (each for each in sentences if all(key_for(app, id) for id in _ID.findall(each)))
    return _ID.sub(lambda id: key_for(app, id[1]), " ".join(true))
