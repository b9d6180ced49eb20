"""Puts what the operator copies at the helm on their terminal's clipboard."""

from textual.app import App

from pilothouse.protocol.events import Copied
from pilothouse_tui.shell.hub_client import HubClient
from pilothouse_tui.shell.status_text import format_count


def pass_copies_on(app: App[None], hub: HubClient) -> None:
    """Listen for copies. The app does so, since one may come just after the helm is given back."""

    def copy(copied: Copied) -> None:
        if copied.refusal:
            app.notify(copied.refusal, severity="warning")
            return
        app.copy_to_clipboard(copied.text)
        # A terminal does not say whether it copied the text.
        count = format_count(len(copied.text), "character")
        message = f"Sent {count} to your terminal's clipboard. Some terminals refuse that."
        app.notify(message, title="The page copied text" if copied.by_page else "Copied")

    hub.copied.subscribe(app, copy)
