"""Reads and writes the browser's clipboard, and gates the keys that paste.

The clipboard is reached from a blank page, so that no site is granted it. Other sessions, and with
a window the desktop, write to it too. So a session may paste freely only what it put there itself.
"""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

import anyio
from playwright.async_api import Locator

from pilothouse.base.effects import Effect, Permission
from pilothouse.pipeline.step_context import StepContext

_COMMAND_KEYS = ("control", "meta")


@dataclass
class _KeyState:
    """Holds the text that a session last put on the clipboard, and the keys that it holds down."""

    own_text: str = ""
    held: set[str] = field(default_factory=set)  # by `keydown`


@asynccontextmanager
async def _blank_textarea(ctx: StepContext) -> AsyncIterator[Locator]:
    browser = ctx.browser.context.browser
    assert browser
    page = await browser.new_page()
    try:
        await page.set_content("<textarea></textarea>")
        yield page.locator("textarea")
    finally:
        with anyio.CancelScope(shield=True):
            await page.close()


async def read_clipboard(ctx: StepContext) -> str:
    async with _blank_textarea(ctx) as textarea:
        await textarea.press("ControlOrMeta+v")
        return await textarea.input_value()


async def write_clipboard(ctx: StepContext, text: str) -> bool:
    """Puts text on the clipboard, and says whether it is then there."""
    async with _blank_textarea(ctx) as textarea:
        await textarea.fill(text)
        await textarea.select_text()
        await textarea.press("ControlOrMeta+c")
    ctx.browser.state_for(_KeyState).own_text = text = text.replace("\r\n", "\n")
    return await read_clipboard(ctx) == text


async def press_keys(ctx: StepContext, chord: str, *, hold: bool = False) -> None:
    """Presses keys, or holds them down. Those that paste are gated, however they are written."""
    state, keyboard = ctx.browser.state_for(_KeyState), ctx.page.keyboard
    keys = {key.lower().removeprefix("key") for key in (*state.held, *chord.split("+"))}
    has_command_key = any(key.startswith(_COMMAND_KEYS) for key in keys)
    inserts = bool(keys & {"insert", "numpad0"})
    pastes = (has_command_key and "v" in keys) or (
        inserts and len(keys) > 1 and not has_command_key
    )
    # A modifier that stays down could make a paste of any text that is typed later.
    pastes |= hold and has_command_key
    copies = has_command_key and (inserts or bool(keys & {"c", "x"}))
    before = await read_clipboard(ctx) if pastes or copies else ""
    if pastes and before not in ("", state.own_text):
        ctx.require(Permission(Effect.CREDENTIALS, subject="the clipboard"))
    if hold:
        await keyboard.down(chord)
        state.held.add(chord)
    else:
        await keyboard.press(chord)
    if copies and (after := await read_clipboard(ctx)) != before:
        state.own_text = after


async def release_key(ctx: StepContext, key: str) -> None:
    """Releases a key that was held down."""
    await ctx.page.keyboard.up(key)
    ctx.browser.state_for(_KeyState).held.discard(key)
