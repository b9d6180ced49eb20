"""A dialog that only shows something, so a click beside it closes it."""

from textual import events
from textual.screen import ModalScreen


class Popup(ModalScreen[None]):
    def on_click(self, event: events.Click) -> None:
        if event.widget is self and self.is_active:
            self.dismiss()
