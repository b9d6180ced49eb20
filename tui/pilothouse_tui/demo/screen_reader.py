"""Reads the screen of a running console, and waits for it to change."""

import asyncio
import time
from collections.abc import Callable
from typing import Any

from textual.app import App
from textual.strip import Strip

from pilothouse_tui.textual_internals import render_screen

TIMEOUT_SECONDS = 45


class ScreenTimeout(Exception):
    """The console did not reach the expected state in time."""


def screen_rows(app: App[Any]) -> list[Strip]:
    """Return the rows on screen, with their styles."""
    return render_screen(app)


def screen_text(app: App[Any]) -> str:
    return "\n".join(row.text for row in screen_rows(app))


async def until(app: App[Any], condition: Callable[[], object], what: str = "a change") -> None:
    """Poll `condition` until it is true, or raise `ScreenTimeout` with the screen's text."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise ScreenTimeout(
                f"Gave up waiting for {what}. The console shows:\n{screen_text(app)}"
            )
        await asyncio.sleep(0.03)


async def sees(app: App[Any], *texts: str) -> None:
    """Wait until all of `texts` are on screen together."""

    def shown() -> bool:
        screen = screen_text(app)
        return all(text in screen for text in texts)

    await until(app, shown, " and ".join(map(repr, texts)))
