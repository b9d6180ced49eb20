"""Read a running console as its operator would."""

import asyncio
import time
from collections.abc import Callable
from typing import Any

from textual._context import visible_screen_stack
from textual.app import App
from textual.strip import Strip

PATIENCE = 45


class Stuck(Exception):
    """What the operator waited for never came."""


def screen_rows(app: App[Any]) -> list[Strip]:
    # Textual's public way to the screen, `export_screenshot`, gives only a finished picture.
    with app._context():
        # Without the screens behind it, a dialog paints a blank background and keeps it.
        visible_screen_stack.set(app._background_screens)
        return app.screen._compositor.render_strips()


def screen_text(app: App[Any]) -> str:
    return "\n".join(row.text for row in screen_rows(app))


async def until(app: App[Any], condition: Callable[[], object], what: str = "a change") -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise Stuck(f"Gave up waiting for {what}. The console shows:\n{screen_text(app)}")
        await asyncio.sleep(0.03)


async def sees(app: App[Any], *texts: str) -> None:
    def shown() -> bool:
        screen = screen_text(app)
        return all(text in screen for text in texts)

    await until(app, shown, " and ".join(map(repr, texts)))
