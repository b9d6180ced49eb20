"""The browser's clipboard. It is reached from a blank page, so that no site is granted it.

Other sessions, and with a window the desktop, write to it too. So a session may paste freely
only what it put there itself.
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
    own_text: str = ""
    held: set[str] = field(default_factory=set)  # by `keydown`


@asynccontextmanager
async def _notepad(ctx: StepContext) -> AsyncIterator[Locator]:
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
    async with _notepad(ctx) as notepad:
        await notepad.press("ControlOrMeta+v")
        return await notepad.input_value()


async def write_clipboard(ctx: StepContext, text: str) -> bool:
    async with _notepad(ctx) as notepad:
        await notepad.fill(text)
        await notepad.select_text()
        await notepad.press("ControlOrMeta+c")
    ctx.browser.fitting(_KeyState).own_text = text = text.replace("\r\n", "\n")
    return await read_clipboard(ctx) == text


async def strike(ctx: StepContext, chord: str, *, hold: bool = False) -> None:
    """Press keys, or hold them down. Those that paste are gated, however they are spelt."""
    hands, keyboard = ctx.browser.fitting(_KeyState), ctx.page.keyboard
    keys = {key.lower().removeprefix("key") for key in (*hands.held, *chord.split("+"))}
    commanded = any(key.startswith(_COMMAND_KEYS) for key in keys)
    inserts = bool(keys & {"insert", "numpad0"})
    pastes = (commanded and "v" in keys) or (inserts and len(keys) > 1 and not commanded)
    # A modifier that stays down could make a paste of any text that is typed later.
    pastes |= hold and commanded
    copies = commanded and (inserts or bool(keys & {"c", "x"}))
    before = await read_clipboard(ctx) if pastes or copies else ""
    if pastes and before not in ("", hands.own_text):
        ctx.require(Permission(Effect.CREDENTIALS, subject="the clipboard"))
    if hold:
        await keyboard.down(chord)
        hands.held.add(chord)
    else:
        await keyboard.press(chord)
    if copies and (after := await read_clipboard(ctx)) != before:
        hands.own_text = after


async def let_go(ctx: StepContext, key: str) -> None:
    await ctx.page.keyboard.up(key)
    ctx.browser.fitting(_KeyState).held.discard(key)
