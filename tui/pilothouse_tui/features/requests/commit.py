"""Puts a commit into plain lines: the control, the text around it and what would be sent."""

from rich.cells import cell_len

from pilothouse.protocol.state import CommitInfo, RequestInfo
from pilothouse_tui.shell.status_text import LINE_BREAK, MUTED
from pilothouse_tui.widgets.lines import StyledLine, mark_invisible, text_lines, url_styles

_WIDEST_ALIGNED_LABEL = 24


def is_commit(request: RequestInfo) -> bool:
    """Whether a request is of the class `commit`. One for a new site has no `CommitInfo`."""
    return bool(request.commit or request.sites)


def commit_state(commit: CommitInfo) -> str:
    """Say how far the action has got."""
    if commit.held:
        return "The page has acted; its request is held, not sent"
    return "Nothing has been pressed yet"


def commit_lines(commit: CommitInfo) -> list[StyledLine]:
    """Return one line for each fact.

    The page's text never reaches the gutter or starts a line of its own, so it cannot pass for
    another fact.
    """
    lines = [_line("control", (commit.control, "bold"))]
    if commit.context:
        lines.append(_line("near it", (" · ".join(commit.context), "")))
    widths = [cell_len(label) for label, _ in commit.values]
    widest = max((each for each in widths if each <= _WIDEST_ALIGNED_LABEL), default=0)
    for index, (label, value) in enumerate(commit.values):
        name = f"{label}: " + " " * (widest - widths[index]) if label else ""
        shown = (value, "bold") if value else ("(empty)", MUTED)
        lines.append(_line("" if index else "values", (name, MUTED), shown))
    if commit.more_values:
        more = f"and {commit.more_values} more" if commit.values else f"{commit.more_values} hidden"
        lines += text_lines(more, MUTED, "" if commit.values else "values")
    for index, target in enumerate(commit.sends):
        method, space, url = target.rpartition(" ")
        styles = [MUTED] * len(method + space) + url_styles(url)
        lines.append(StyledLine(*mark_invisible(target, styles), "" if index else "sends", MUTED))
    if commit.note:
        lines.append(_line("note", (commit.note, "$text-warning")))
    return lines


def _line(label: str, *parts: tuple[str, str]) -> StyledLine:
    joined = [(LINE_BREAK.sub("↵ ", text), style) for text, style in parts]
    styles = [style for text, style in joined for _ in text]
    text = "".join(text for text, _ in joined)
    return StyledLine(*mark_invisible(text, styles), label, MUTED, prose=True)
