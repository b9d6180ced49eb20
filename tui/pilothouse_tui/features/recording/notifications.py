"""Notifies the operator of a recording that failed or was cut short."""

from pathlib import Path

from textual.app import App

from pilothouse_tui.shell.hub_client import HubClient


def announce_failures(app: App[None], hub: HubClient) -> None:
    """Show a toast whenever a recording ends badly.

    The header just stops counting a recording that ends, which would look like success.
    """
    unfinished: set[str] = set()

    def check(_: None) -> None:
        nonlocal unfinished
        ended = {each.id for each in hub.recordings if each.state in ("finished", "failed")}
        for each in hub.recordings:
            if each.id in ended & unfinished and (fault := each.error or each.cut_short):
                title = "A recording failed" if each.error else "A recording was cut short"
                app.notify(f"{Path(each.path).name}: {fault}", title=title, severity="error")
        unfinished = {each.id for each in hub.recordings} - ended

    hub.changed.subscribe(app, check)
