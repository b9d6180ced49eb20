"""Provides text fields that handle keys in the order in which they were typed.

Textual inserts a character at once, but runs a key such as backspace or ctrl+u only after it has
bubbled up to the app. In a burst, as over a slow link, later characters would overtake it.
"""

import asyncio

from textual import events
from textual.widget import Widget
from textual.widgets import Input, TextArea


async def _run_edit_key(field: Widget, event: events.Key) -> None:
    active = None if event.is_printable else field.screen.active_bindings.get(event.key)
    if active and active.node is field and await field.app.run_action(active.binding.action, field):
        event.stop().prevent_default()


async def wait_for_messages(widget: Widget) -> None:
    """Wait until a widget has handled the messages that it has been sent so far."""
    passed = asyncio.Event()
    if widget.call_later(passed.set):
        await passed.wait()


class OrderedInput(Input):
    """A one-line field that runs its editing keys in order with the characters."""

    async def on_key(self, event: events.Key) -> None:
        await _run_edit_key(self, event)


class OrderedTextArea(TextArea):
    """A text area that runs its editing keys in order with the characters."""

    async def on_key(self, event: events.Key) -> None:
        await _run_edit_key(self, event)
