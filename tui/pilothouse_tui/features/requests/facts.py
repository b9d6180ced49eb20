"""Draws the facts of a request as lines, with a commit's values in one column."""

from rich.cells import cell_len

from pilothouse.protocol.request_words import Part, facts_of
from pilothouse.protocol.state import RequestInfo
from pilothouse_tui.shell.status_text import MUTED
from pilothouse_tui.widgets.lines import TONE_STYLES, StyledLine, mark_invisible, part_styles

_WIDEST_ALIGNED_FIELD = 24


def is_commit(request: RequestInfo) -> bool:
    """Whether a request is of the class `commit`. One for a new site has no `CommitInfo`."""
    return bool(request.commit or request.sites)


def fact_lines(request: RequestInfo) -> list[StyledLine]:
    """Return one line for each fact."""
    facts, lines = facts_of(request), []
    widths = [cell_len(fact.field) for fact in facts]
    widest = max((each for each in widths if each <= _WIDEST_ALIGNED_FIELD), default=0)
    for fact, width in zip(facts, widths, strict=True):
        field = f"{fact.field}: " + " " * (widest - width) if fact.field else ""
        parts: list[Part] = [(field, "muted"), *fact.parts]
        text, styles = mark_invisible("".join(text for text, _ in parts), part_styles(parts))
        label_style = TONE_STYLES["danger"] if fact.parts[0][1] == "danger" else MUTED
        lines.append(StyledLine(text, styles, fact.label, label_style, prose=True))
    return lines
