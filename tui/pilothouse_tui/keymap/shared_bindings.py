"""Key bindings that several screens share."""

from textual.binding import Binding


def command(
    keys: str, action: str, label: str, tooltip: str = "", *, id: str, show: bool = False
) -> Binding:
    """A key that works whatever has focus. One with a tooltip is also in the palette.

    Textual finishes a priority binding before it looks at the next key. So text typed straight
    after `t` or `d` goes to the screen that the key opens, and is never taken for commands.
    """
    return Binding(keys, action, label, show=show, priority=True, tooltip=tooltip, id=id)


BACK = command("escape", "dismiss", "Back", id="screen.back", show=True)
LIST_BACK = command("escape", "back", "Back", id="screen.back", show=True)  # clears a filter first
FILTER = command("slash", "filter", "Filter", "Show only what matches", id="list.filter", show=True)
NEXT_REQUEST_KEYS = "full_stop,ctrl+n"  # the second also works while a field has the focus
NEXT_REQUEST = command(
    NEXT_REQUEST_KEYS,
    "app.next_request",
    "Request",
    "Show the request that waits, then come back here",
    id="queue.next",
    show=True,
)
TAKE_HELM = command(
    "t",
    "take_helm",
    "Take helm",
    "Use this session's page yourself",
    id="session.take-helm",
    show=True,
)
HELP = command(
    "question_mark", "app.help", "Help", "Explain this pane and its keys", id="app.help", show=True
)
LINK = command("l", "link('live')", "Link", "Open or copy the live link", id="link.live", show=True)
VIEW_LINK = command(
    "L", "link('view')", "View-only link", "Open or copy a link that cannot steer", id="link.view"
)
QUIT = command("q", "app.quit", "Quit", "Leave; agents keep running", id="app.quit", show=True)
