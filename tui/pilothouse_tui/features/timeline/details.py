"""Lists all that a row of the timeline holds, with what matters most at the top."""

from pilothouse.protocol.timeline import Change, Entry, RequestRecord
from pilothouse.protocol.timeline_words import (
    NOT_RUN,
    change_problems,
    grouped_values,
    requests_of,
    shown_status,
    why_unanswered,
)
from pilothouse_tui.features.timeline.row_text import (
    CHANGE,
    CLAIM,
    has_failed,
    project_of,
    status_style,
)
from pilothouse_tui.shell.status_text import MUTED, format_datetime
from pilothouse_tui.widgets.lines import StyledLine, text_lines

_CHANGE_STATUSES = {
    "sent": ("Δ sent", f"bold {CHANGE}"),
    "failed": ("✕ allowed, but failed", "bold $text-error"),
    "held": ("◆ held until you answer", "$text-warning"),
    "stopped": ("○ not sent", "$text-warning"),
}


def detail_lines(entry: Entry, *, in_full: bool = False) -> list[StyledLine]:
    """Return a row's facts, each beside its name. The empty ones are left out.

    Only `in_full` has the folder's whole path, and what each request's prompt showed.
    """
    status, failed = status_style(shown_status(entry)), has_failed(entry)
    took = (entry.ended_at or entry.at) - entry.at
    lines = [
        *_fact("what", entry.what, "bold"),
        *_fact("outcome", f"{status.glyph} {status.word}", status.style),
        *_fact("", NOT_RUN if entry.status == "not run" else ""),
        *_fact("problem", change_problems(entry)),
        *_fact("problem", entry.detail if failed else ""),
        *_fact("page said", entry.page_said),
        *(line for request in requests_of(entry) for line in _answer(request, entry)),
        *_fact("agent" if entry.actor == entry.agent else "by", entry.actor),
        *_fact("reason", entry.reason and f"“{entry.reason}”, says the agent", CLAIM),
    ]
    for change in entry.changes:
        lines += _change(change)
    lines += [
        *_fact("page", "\n".join(filter(None, [entry.page_title, entry.page_url]))),
        *_fact("control", entry.control),
        *_fact("command" if entry.kind in ("call", "step") else "summary", _command(entry)),
        *_fact("goal", entry.goal and f"“{entry.goal}”, says the agent", CLAIM),
        *_fact("agent", entry.agent if entry.agent != entry.actor else ""),
        *_fact("operator", entry.by if entry.kind != "request" and entry.by != entry.actor else ""),
        *_fact("session", entry.session),
        *_fact("folder", entry.folder if in_full else project_of(entry.folder)),
        *_fact("when", format_datetime(entry.at) + (f", took {took:.2f} s" if took else "")),
    ]
    for request in entry.requests:
        lines += _fact("request", request.summary) + _fact("asked", format_datetime(request.at))
        lines += _fact("prompt", request.detail if in_full else "", MUTED)
    return lines + _fact("detail", "" if failed else entry.detail, MUTED)


def _command(entry: Entry) -> str:
    return entry.summary if entry.summary != entry.what else ""


def _fact(label: str, text: str | None, style: str = "") -> list[StyledLine]:
    return text_lines(text, style, label) if text else []


def _change(change: Change) -> list[StyledLine]:
    values = [f"{label}: {value}" for label, value in grouped_values(change.values)]
    values += [f"and {change.more_values} more"] if change.more_values else []
    shown = _fact("values", "\n".join(values))
    context = _fact("page before", "\n".join(change.context))
    return [
        *_fact("change", *_CHANGE_STATUSES[change.status]),
        *_fact("allowed", change.allowed_by and f"by {change.allowed_by}", CHANGE),
        *(shown + context if change.edited else context + shown),
        *_fact("sends", "\n".join(change.sends)),
    ]


def _answer(request: RequestRecord, entry: Entry) -> list[StyledLine]:
    status = status_style(request.status)
    if unanswered := why_unanswered(request, entry):
        return _fact("answer", unanswered, status.style)
    answer = f"{status.glyph} {status.word}"
    answer += f" by {request.by}" if request.by else ""
    answer += f", {format_datetime(request.ended_at)}" if request.ended_at else ""
    return _fact("answer", answer, status.style) + _fact("", request.said)
