"""Sends keys as any keyboard would. Playwright alone knows only the US layout, without Shift."""

import re
import string
from contextlib import AsyncExitStack
from dataclasses import dataclass, field

import anyio

from pilothouse.pipeline.step_context import StepContext

_MODIFIER_BITS = {"Alt": 1, "Control": 2, "Meta": 4, "Shift": 8}  # as CDP counts them
_PUNCTUATION = {
    "`": "Backquote",
    "-": "Minus",
    "=": "Equal",
    "[": "BracketLeft",
    "]": "BracketRight",
    "\\": "Backslash",
    ";": "Semicolon",
    "'": "Quote",
    ",": "Comma",
    ".": "Period",
    "/": "Slash",
}
# Playwright applies Shift only to a key that is named by its place on the keyboard.
_PLACES = {
    **{letter: f"Key{letter.upper()}" for letter in string.ascii_lowercase},
    **{digit: f"Digit{digit}" for digit in string.digits},
    **_PUNCTUATION,
}
_NAMES = {
    **{
        name.lower(): name
        for name in (
            *("Enter", "Tab", "Escape", "Backspace", "Delete", "Space", "Home", "End", "Insert"),
            *("PageUp", "PageDown", "ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight"),
            *("CapsLock", "NumLock", "ScrollLock", "ContextMenu", "PrintScreen", "Pause"),
            *("ControlOrMeta", "AltGraph", *_PLACES.values()),
            *(name + side for name in _MODIFIER_BITS for side in ("", "Left", "Right")),
            *(f"F{number}" for number in range(1, 13)),
            *(f"Numpad{key}" for key in (*string.digits, "Enter", "Decimal", "Add", "Subtract")),
            *("NumpadMultiply", "NumpadDivide"),
        )
    },
    **{side: f"Arrow{side.title()}" for side in ("up", "down", "left", "right")},
    "ctrl": "Control",
    "cmd": "Meta",
    "command": "Meta",
    "option": "Alt",
    "esc": "Escape",
    "return": "Enter",
    "del": "Delete",
    "pgup": "PageUp",
    "pgdn": "PageDown",
    "plus": "+",
}


@dataclass
class _Held:
    """Holds the keys that `keydown` has left down."""

    keys: set[str] = field(default_factory=set)


def held_keys(ctx: StepContext) -> set[str]:
    return ctx.browser.state_for(_Held).keys


def keys_of(chord: str) -> list[str]:
    """Splits a chord such as `Control++` into its keys."""
    return re.findall(r"(.[^+]*)\+?", chord, re.DOTALL) or [""]


def standard_chord(chord: str) -> str:
    """Spells a chord's keys as Playwright does, whatever their letter case."""
    return "+".join(_NAMES.get(key.lower(), key) for key in keys_of(chord))


async def press(ctx: StepContext, chord: str) -> None:
    """Presses a chord. Its modifiers are released even if its last key is unknown."""
    *modifiers, key = keys_of(chord)
    down = {*modifiers, *held_keys(ctx)}
    async with AsyncExitStack() as releases:
        for each in (*modifiers, key):
            await _send(ctx, "keyDown", each, down)
            releases.push_async_callback(_send, ctx, "keyUp", each, down)


async def hold(ctx: StepContext, chord: str) -> None:
    for key in keys_of(chord):
        await _send(ctx, "keyDown", key, held_keys(ctx))
        held_keys(ctx).add(key)


async def release(ctx: StepContext, chord: str) -> None:
    for key in reversed(keys_of(chord)):
        await _send(ctx, "keyUp", key, held_keys(ctx))
        held_keys(ctx).discard(key)


async def type_text(ctx: StepContext, text: str, delay: int | None = None) -> None:
    """Types text key by key, with `delay` ms between the keys."""
    for run in re.findall(r"[\x00-\x7f]+|.", text.replace("\r\n", "\n")):
        if _is_foreign(run):
            await _send(ctx, "keyDown", run, set())
            await _send(ctx, "keyUp", run, set())
            await anyio.sleep((delay or 0) / 1000)
        else:
            await ctx.page.keyboard.type(run, delay=delay or 0)


def _is_foreign(key: str) -> bool:
    return len(key) == 1 and not key.isascii() and key.isprintable()


async def _send(ctx: StepContext, event: str, key: str, down: set[str]) -> None:
    names = {re.sub("Left|Right|OrMeta", "", each) for each in down}
    bits = sum(bit for name, bit in _MODIFIER_BITS.items() if name in names)
    is_shifted, is_shortcut = "Shift" in names, bool(bits & ~_MODIFIER_BITS["Shift"])
    if _is_foreign(key):
        key = key.upper() if is_shifted and len(key.upper()) == 1 else key
        text = key if event == "keyDown" and not is_shortcut else ""
        request = {"type": event, "key": key, "text": text, "modifiers": bits}
        await ctx.tab.cdp.send("Input.dispatchKeyEvent", request)
        return
    if is_shifted or is_shortcut:  # `Control+A` means the key that says A, and no capital
        key = _PLACES.get(key.lower(), key)
    keyboard = ctx.page.keyboard
    await (keyboard.down if event == "keyDown" else keyboard.up)(key)
