"""Translates Textual's keys for the browser."""

from textual.events import Key
from textual.keys import key_to_character

_MODIFIERS = {"alt": "Alt", "ctrl": "Control", "meta": "Meta", "shift": "Shift", "super": "Meta"}
_NAMES = {
    "backspace": "Backspace",
    "delete": "Delete",
    "down": "ArrowDown",
    "end": "End",
    "enter": "Enter",
    "escape": "Escape",
    "home": "Home",
    "insert": "Insert",
    "left": "ArrowLeft",
    "pagedown": "PageDown",
    "pageup": "PageUp",
    "right": "ArrowRight",
    "space": " ",
    "tab": "Tab",
    "up": "ArrowUp",
}


def browser_key(event: Key) -> str | None:
    """Return the browser's name for a key press, such as `Control+a`, or None if it has none."""
    *held, name = event.key.split("+")
    if event.is_printable and set(held) <= {"shift"}:
        return event.character
    if event.key == "ctrl+@":  # what terminals send for Ctrl+Space
        name = "space"
    key = _NAMES.get(name) or key_to_character(name)
    if not key or not set(held) <= _MODIFIERS.keys():
        return None
    if "shift" in held and len(key) == 1:
        key = key.upper()
    return "+".join([*(_MODIFIERS[modifier] for modifier in held), key])
