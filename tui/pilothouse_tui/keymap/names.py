"""Converts between Textual's key names and the names that people write and read."""

import re

from textual.binding import Binding
from textual.keys import format_key

_NAMED = {
    *("enter", "escape", "tab", "space", "backspace", "delete", "insert", "home", "end"),
    *("pageup", "pagedown", "up", "down", "left", "right"),
    *(f"f{number}" for number in range(1, 25)),
}
_ALIASES = {"esc": "escape", "return": "enter", "del": "delete", "ins": "insert"}
_ALIASES |= {"pgup": "pageup", "pgdn": "pagedown", "control": "ctrl", "option": "alt"}
_ALIASES |= {"↑": "up", "↓": "down", "←": "left", "→": "right", " ": "space"}
_MODIFIERS = {"alt", "ctrl", "shift"}
_ARRIVES_AS = {
    "ctrl+h": "backspace",
    "ctrl+i": "tab",
    "ctrl+j": "enter",
    "ctrl+m": "enter",
    "ctrl+left_square_bracket": "esc",
}


def parse_key(written: str) -> str:
    """Return Textual's name for a key written as `Y`, `?`, `Ctrl+]`, `F2` or `PgDn`.

    A lone letter keeps its case. Raises `ValueError` for a key that is unknown or unusable.
    """
    *held, name = re.split(r"\s*\+\s*(?=.)", written.strip() or written)
    modifiers = {_ALIASES.get(each.lower(), each.lower()) for each in held}
    name = _ALIASES.get(name.lower(), name if len(name) == 1 and not held else name.lower())
    if not (
        modifiers <= _MODIFIERS and (name in _NAMED or (len(name) == 1 and name.isprintable()))
    ):
        raise ValueError(f'no key is called {written!r}; write one like "Y", "ctrl+g" or "f2"')
    if modifiers == {"shift"} and len(name) == 1:
        if not name.isalpha():
            raise ValueError(f"for {written!r}, write the character that it types")
        name, modifiers = name.upper(), set()
    if len(name) == 1 and not name.isalnum():
        name = "comma" if name == "," else next(iter(Binding.make_bindings([(name, "")]))).key
    key = "+".join([*sorted(modifiers), name])
    if key in _ARRIVES_AS:
        raise ValueError(f"many terminals send {written!r} as {_ARRIVES_AS[key]}")
    if key == "backspace":
        raise ValueError("backspace is needed in text fields")
    return "ctrl+@" if key == "ctrl+space" else key


def key_name(key: str) -> str:
    """Return the name to show for a Textual key, in a form that `parse_key` reads."""
    *held, name = key.replace("ctrl+@", "ctrl+space").split("+")
    if is_function_key(name):
        name = name.upper()
    elif name not in ("enter", "backspace"):
        name = format_key(name)
    return "+".join([*held, name])


def is_function_key(key: str) -> bool:
    return re.fullmatch(r"(\w+\+)*f\d+", key) is not None
