"""A snapshot as the agent was given it, with its roles and refs picked out."""

import re

from pilothouse_tui.shell.status_text import FAINT, LINE_BREAK
from pilothouse_tui.widgets.lines import Line, reveal, text_lines

_ACCENTS = (
    (re.compile(r"^\s*- ([\w/]+)"), "$text-primary"),
    (re.compile(r"\b(ref=e\d+)"), "$text-warning"),
)


def snapshot_lines(snapshot: str) -> list[Line]:
    if not snapshot:
        return text_lines("The agent has taken no snapshot yet.", FAINT)
    lines = []
    for text in LINE_BREAK.split(snapshot):
        styles = [""] * len(text)
        for pattern, style in _ACCENTS:
            for match in pattern.finditer(text):
                styles[match.start(1) : match.end(1)] = [style] * len(match[1])
        lines.append(Line(*reveal(text, styles), prose=True))
    return lines
