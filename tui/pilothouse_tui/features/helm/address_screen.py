"""Asks for the address to open at the helm."""

from textual.binding import Binding

from pilothouse_tui.widgets.fields import OrderedInput, wait_for_messages
from pilothouse_tui.widgets.prompt import PromptScreen


class AddressScreen(PromptScreen):
    """A dialog that has closed before the key after `enter` is read, so that the helm gets it.

    Other dialogs swallow such keys, since the screen behind them would run them as commands.
    """

    BINDINGS = [Binding("enter", "submit_in_order", priority=True)]

    def __init__(self, url: str) -> None:
        super().__init__("Go to", "The address to open in this tab.", "Go", value=url)

    async def action_submit_in_order(self) -> None:
        await wait_for_messages(self.query_one(OrderedInput))
        self.action_submit()
