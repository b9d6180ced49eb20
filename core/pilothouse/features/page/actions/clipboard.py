"""Reads and writes the browser's clipboard, and gates the keys that paste.

The clipboard is reached from a blank page, so that no site is granted it. Other sessions, and with
a window the desktop, write to it too. So a session may paste freely only what it put there itself.
"""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

import anyio
from playwright.async_api import Locator

from pilothouse.base.effects import Effect, Permission
from pilothouse.features.page.actions import keys
from pilothouse.pipeline.step_context import StepContext

_COMMAND_KEYS = ("control", "meta")


@dataclass
class _OwnClipboard:
    """Holds the text that a session last put on the clipboard."""

    own_text: str = ""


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
    ctx.browser.state_for(_OwnClipboard).own_text = text = text.replace("\r\n", "\n")
    return await read_clipboard(ctx) == text


async def press_keys(ctx: StepContext, chord: str, *, hold: bool = False) -> str:
    """Presses keys, or holds them down. Those that paste are gated, however they are written.

    Returns the text that the keys paste, if any.
    """
    state = ctx.browser.state_for(_OwnClipboard)
    down = {key.lower().removeprefix("key") for key in (*keys.held_keys(ctx), *keys.keys_of(chord))}
    has_command_key = any(key.startswith(_COMMAND_KEYS) for key in down)
    inserts = bool(down & {"insert", "numpad0"})
    pastes = (has_command_key and "v" in down) or (
        inserts and len(down) > 1 and not has_command_key
    )
    # A modifier that stays down could make a paste of any text that is typed later.
    pastes |= hold and has_command_key
    copies = has_command_key and (inserts or bool(down & {"c", "x"}))
    before = await read_clipboard(ctx) if pastes or copies else ""
    if pastes and before not in ("", state.own_text):
        ctx.require(Permission(Effect.CREDENTIALS, subject="the clipboard"))
    await (keys.hold if hold else keys.press)(ctx, chord)
    if copies and (after := await read_clipboard(ctx)) != before:
        state.own_text = after
    return before if pastes else ""
