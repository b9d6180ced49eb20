"""What the console shows while there is no session: how to get one."""

from textual.app import ComposeResult
from textual.containers import Container
from textual.content import Content
from textual.widgets import Static

from pilothouse_tui.shell.status_text import MUTED

_WAYS_IN = (
    ("Claude Code", "claude mcp add pilothouse -- pilothouse mcp --text-only"),
    ("Codex", "codex mcp add pilothouse -- pilothouse mcp --text-only"),
    ("Any shell", "pilothouse open example.com"),
    ("Just looking", "pilothouse demo"),
)


class Welcome(Container):
    def compose(self) -> ComposeResult:
        lines = [
            Content.styled("No agent is browsing yet", "bold"),
            Content.styled("Connect one, and its pages and requests appear here.", MUTED),
            Content(),
            *(
                Content.assemble((f"{who:<14}", MUTED), (command, "$text-primary"))
                for who, command in _WAYS_IN
            ),
        ]
        yield Static(Content("\n").join(lines))
