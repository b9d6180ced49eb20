"""Text fields that take keys in the order in which they were typed.

Textual inserts a character at once, but runs a key such as backspace or ctrl+u only after it has
climbed to the app. In a burst, as over a slow link, the characters behind it would overtake it.
"""

import asyncio

from textual import events
from textual.widget import Widget
from textual.widgets import Input, TextArea


async def _edit_in_turn(field: Widget, event: events.Key) -> None:
    active = None if event.is_printable else field.screen.active_bindings.get(event.key)
    if active and active.node is field and await field.app.run_action(active.binding.action, field):
        event.stop().prevent_default()


async def caught_up(widget: Widget) -> None:
    """Wait for a widget to handle the keys that it has been sent so far."""
    passed = asyncio.Event()
    if widget.call_later(passed.set):
        await passed.wait()


class Field(Input):
    async def on_key(self, event: events.Key) -> None:
        await _edit_in_turn(self, event)


class LongField(TextArea):
    async def on_key(self, event: events.Key) -> None:
        await _edit_in_turn(self, event)
