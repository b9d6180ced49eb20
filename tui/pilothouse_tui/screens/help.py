"""Every key, grouped by what it acts on."""

from textual.app import ComposeResult
from textual.containers import VerticalGroup, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Static

from pilothouse_tui.screens.keys import BACK, QUIT, command

_REQUEST = {
    "y": "Approve, once",
    "n": "Deny or decline",
    "d": "Deny with a reason",
    "s  a": "Allow for session; always",
    "1–9  r": "Choose an answer; reply",
    "space b": "Read on; back",
    "f  c": "Full view; diff",
    ",  .": "Previous; next in the queue",
}
_SESSION = {
    "↑↓ ←→": "Select a session; a tab",
    "t": "Take the helm",
    "v  o": "Large view; real screenshot",
    "l  L": "Live link; view-only link",
    "+ -  i": "Zoom; inspect",
    "p  P": "Pause or resume its agent; all",
    "x": "Cancel its call or task",
    "X": "Close it",
}
_HELM = {
    "ctrl+]": "Give it back; hand-off done",
    "F12": "Fail the hand-off",
    "F2  F6": "Address; next tab",
    "F3 F4 F5": "Back, forward, reload",
    "F7  F8": "Zoom out; in",
    "F9  F10": "Real screenshot; quit",
    "others": "Go to the page",
}
_CONSOLE = {
    "R": "Recordings, and there:",
    " r p s o": "Record, pause, stop, open",
    "T": "Tasks: start, pause, cancel",
    "h": "Search the history",
    "H": "Healing: metrics and steps",
    "g": "List and revoke grants",
    "tab enter": "Next pane; open the row",
    "ctrl+p": "Commands and themes",
    "?  q": "This help; quit, agents go on",
}
_GROUPS = {
    "The request on display": _REQUEST,
    "The selected session": _SESSION,
    "At the helm": _HELM,
    "The console": _CONSOLE,
}


class HelpScreen(ModalScreen[None]):
    BINDINGS = [BACK, QUIT, command("question_mark,f1", "dismiss", "Back", id="help.back")]

    def compose(self) -> ComposeResult:
        with VerticalScroll(classes="dialog") as dialog, VerticalGroup():
            dialog.border_title, dialog.border_subtitle = "Help", "esc to close"
            for heading, keys in _GROUPS.items():
                width = max(map(len, keys)) + 1
                rows = (
                    Content.assemble((key.ljust(width), "bold $text-primary"), meaning)
                    for key, meaning in keys.items()
                )
                yield Static(Content("\n").join([Content.styled(heading, "bold"), *rows]))
