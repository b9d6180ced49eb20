"""Keys as the operator reads them, whatever they have been remapped to."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from textual.app import App
from textual.binding import Binding
from textual.dom import DOMNode
from textual.keys import format_key


def key_name(key: str) -> str:
    *modifiers, name = key.split("+")
    if re.fullmatch(r"f\d+", name):
        name = name.upper()
    return "+".join([*modifiers, name if name == "enter" else format_key(name)])


def key_for(app: App[Any], id: str) -> str:
    """A binding's first key, even if it does not apply now."""
    # Textual has no public way to read the keymap back.
    keys = app._keymap.get(id) or _default_keys()[id]
    return key_name(keys.split(",")[0])


def spell(app: App[Any], text: str) -> str:
    """Put its key in the place of each `{binding.id}`. Only for the console's own words."""
    return re.sub(r"\{([\w.-]+)\}", lambda id: key_for(app, id[1]), text)


@cache
def _default_keys() -> dict[str, str]:
    return {binding.id: binding.key for binding in _bindings(DOMNode) if binding.id}


def _bindings(kind: type[DOMNode]) -> Iterator[Binding]:
    yield from (each for each in vars(kind).get("BINDINGS", ()) if isinstance(each, Binding))
    for subclass in kind.__subclasses__():
        yield from _bindings(subclass)
