"""Puts the current name of a key into text for the operator, whatever it was remapped to."""

import re
from typing import Any

from textual.app import App

from pilothouse_tui.keymap.keyed_app import keymap_of
from pilothouse_tui.keymap.names import key_name

_ID = re.compile(r"\{([\w.-]+)\}")


def key_label(key: str) -> str:
    """Return a Textual key as a hint shows it. One that would pass for punctuation is bracketed."""
    name = key_name(key)
    return f"[{name}]" if name in (".", ",", ":", ";") else name


def key_for(app: App[Any], id: str) -> str:
    """Return the name of a binding's first key, or "" if this console has no key for it.

    The binding need not be active now.
    """
    return next(map(key_label, keymap_of(app).keys(id)), "")


def format_keys(app: App[Any], text: str) -> str:
    """Replace each `{key.id}` with that key's name. Never pass text from a page or an agent.

    A sentence is left out if it names a key that this console does not have.
    """
    sentences = re.split(r"(?<=\.) ", text)
    applicable = (each for each in sentences if all(key_for(app, id) for id in _ID.findall(each)))
    return _ID.sub(lambda id: key_for(app, id[1]), " ".join(applicable))
