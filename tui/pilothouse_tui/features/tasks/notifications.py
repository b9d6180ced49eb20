"""Notifies the operator when one of their own tasks ends."""

from textual.app import App

from pilothouse_tui.shell.hub_client import HubClient


def announce_results(app: App[None], hub: HubClient) -> None:
    """Show a toast whenever a task that the operator started completes or fails.

    No agent waits for such a task, so nothing else would report its end.
    """
    unfinished: set[str] = set()

    def check(_: None) -> None:
        nonlocal unfinished
        own = [each for each in hub.tasks if each.agent is None and not hub.read_only]
        for each in own:
            if each.id in unfinished and each.status == "completed":
                app.notify(each.result or "", title="Your task is completed")
            elif each.id in unfinished and each.status == "failed":
                app.notify(each.error or "", title="Your task failed", severity="error")
        unfinished = {each.id for each in own if not each.ended}

    hub.changed.subscribe(app, check)
