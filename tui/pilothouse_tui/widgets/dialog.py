"""Defines the base classes of the dialogs."""

from typing import TypeVar

from textual import events
from textual.screen import ModalScreen

Result = TypeVar("Result")


class DialogScreen(ModalScreen[Result]):
    """The base of all dialogs. It dims the screen behind and centres its `.dialog` child."""


class Popup(DialogScreen[None]):
    """A dialog that returns nothing, so that a click beside it can close it."""

    def on_click(self, event: events.Click) -> None:
        if event.widget is self and self.is_active:
            self.dismiss()
