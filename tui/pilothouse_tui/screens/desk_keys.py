"""The main screen's keys, beside those that decide a request."""

from textual.app import ComposeResult
from textual.widgets import Footer

from pilothouse_tui.screens.keys import HELP, LINK, QUIT, VIEW_LINK, command

DESK_KEYS = [
    command("f", "review", "Full view", "Read the request on the whole screen", id="request.full"),
    command("full_stop", "queue(1)", "Next request", "Show the next in the queue", id="queue.next"),
    command("comma", "queue(-1)", "Previous request", id="queue.previous"),
    command(
        "t",
        "take_helm",
        "Take helm",
        "Use this session's page yourself",
        id="session.take-helm",
        show=True,
    ),
    command("v", "watch", "View", "Watch on the whole screen", id="session.watch", show=True),
    LINK,
    VIEW_LINK,
    command(
        "i",
        "inspect",
        "Inspect",
        "Snapshot, console, errors, network and artifacts",
        id="session.inspect",
        show=True,
    ),
    command(
        "p", "pause", "Pause", "Pause or resume this session's agent", id="agent.pause", show=True
    ),
    command("P", "pause_all", "Pause all", "Pause or resume every agent", id="agent.pause-all"),
    command("x", "cancel", "Cancel call", "End this session's running call", id="session.cancel"),
    command("X", "close", "Close session", "Close this session and its tabs", id="session.close"),
    command("o", "screenshot", "Screenshot", "Open the page's real picture", id="view.screenshot"),
    command("plus,equals_sign", "zoom(True)", "Zoom in", "Enlarge the live view", id="view.in"),
    command("minus", "zoom(False)", "Zoom out", "Show more of the page", id="view.out"),
    command(
        "R",
        "recordings",
        "Recordings",
        "Start, pause, stop and open videos",
        id="app.recordings",
        show=True,
    ),
    command("T", "tasks", "Tasks", "Start, pause and cancel tasks", id="app.tasks", show=True),
    command("h,slash", "history", "History", "Search the journal", id="app.history", show=True),
    command("g", "grants", "Grants", "List and revoke grants", id="app.grants", show=True),
    command("H", "healing", "Healing", "How intents were resolved", id="app.healing"),
    HELP,
    QUIT,
]
_SPARE = ("inspect", "grants", "watch")


class DeskFooter(Footer):
    """Marks the keys that a narrow terminal has no room for."""

    def compose(self) -> ComposeResult:
        for key in super().compose():
            yield key.set_class(getattr(key, "action", "") in _SPARE, "-spare")
