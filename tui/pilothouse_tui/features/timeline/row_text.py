"""Puts a row of the timeline into words, for the lists. Details are in `details.py`."""

from collections.abc import Collection
from pathlib import PurePath

from textual.content import Content

from pilothouse.protocol.timeline import Change, Entry
from pilothouse.protocol.timeline_words import allowed_names, grouped_values
from pilothouse_tui.shell.safe_text import safe_text
from pilothouse_tui.shell.status_text import FAINT, MUTED, StatusStyle, one_line, short_name

EMPTY = Content()
CHANGE = "$text-accent"
CLAIM = f"italic {MUTED}"
NAME = "$text-secondary"
_SESSION_ENDING = 6  # the sessions of one client differ only in so many characters
_FAILED = ("✕", "$text-error")
_STATUSES = {
    "running": ("●", "$text-primary"),
    **dict.fromkeys(("waiting", "needs you", "confirmation-required"), ("◆", "$text-warning")),
    **dict.fromkeys(("ok", "approved", "answered", "done", "arrived"), ("✓", "$text-success")),
    **dict.fromkeys(("taken", "returned"), ("◉", "$text-accent")),
    **dict.fromkeys(("missed", "never arrived"), ("◇", "$text-warning")),
    **dict.fromkeys(("withdrawn", "waited", "not arrived", "not run"), ("○", MUTED)),
    "denied": ("⊖", "$text-warning"),
    "healed": ("✚", "$text-accent"),
    "drift": ("▲", "$text-warning"),
}


def status_style(status: str) -> StatusStyle:
    """Return how a row's or a request's status is shown. An unknown one counts as a failure."""
    glyph, style = _STATUSES.get(status, _FAILED)
    return StatusStyle(glyph, safe_text(status), style)


def has_failed(entry: Entry) -> bool:
    """Whether the row ended in a failure that no request's answer explains."""
    return entry.status not in _STATUSES


def project_of(folder: str) -> str:
    return one_line(PurePath(folder).name)


def actor_name(entry: Entry) -> str:
    """Name who did it in few cells: `ada` at any console, and `ada@iPhone` on a paired device."""
    if entry.actor == entry.agent:
        return one_line(entry.actor)
    person, _, place = entry.actor.removesuffix(")").partition(" (")
    kind, _, name = place.partition(" ")
    return one_line(f"{person}@{name}" if kind == "device" else person)


def place_of(entry: Entry, width: int) -> str:
    """Name a row's project and session, such as `shop/main`, in at most `width` cells."""
    session, project = one_line(entry.session) or actor_name(entry), project_of(entry.folder)
    if not project:
        return short_name(session, width)
    room = width - min(len(session), _SESSION_ENDING + 1) - 1
    project = project if len(project) <= room else f"{project[: room - 1]}…"
    room = width - len(project) - 1
    if len(session) > room and room < 2 * _SESSION_ENDING:
        return f"{project}/…{session[-_SESSION_ENDING:]}"
    return f"{project}/{short_name(session, room)}"


def claim(verb: str, text: str) -> Content:
    """Quote an agent's own words, so that they cannot be taken for the hub's."""
    return Content.assemble((f"{verb} ", FAINT), (f"“{one_line(text)}”", CLAIM)) if text else EMPTY


def allowed_by(entry: Entry) -> Content:
    """Say who or what allowed a row's changes."""
    names = ", ".join(allowed_names(entry))
    return Content.styled(f"allowed by {one_line(names)}", CHANGE) if names else EMPTY


def page_said(entry: Entry) -> Content:
    text = one_line(entry.page_said)
    return Content.assemble(("page said ", FAINT), f"“{text}”") if text else EMPTY


def values_of(change: Change) -> Content:
    """List a change's edited values, or else all of them, or else its address."""
    values = [
        Content.assemble((f"{one_line(label)}: ", MUTED), one_line(value))
        for label, value in grouped_values(change.values[: change.edited or None])
    ]
    return joined(*values or (Content(one_line(text)) for text in change.sends))


def context_of(change: Change) -> Content:
    """List the text around a change's control, unless edited values say what it is about."""
    return EMPTY if change.edited else joined(*(Content(one_line(t)) for t in change.context))


def joined(*parts: Content) -> Content:
    return Content.styled(" · ", FAINT).join(part for part in parts if part)


def nested(entries: Collection[Entry]) -> list[Entry]:
    """Order rows by position, with those of a batch, a script or a task right under it."""
    by_id = {entry.id: entry for entry in entries}
    # A task runs for long, so it moves down to its latest row, where it stays visible.
    positions = {entry.id: entry.position for entry in entries}
    for entry in entries:
        if (parent := by_id.get(entry.parent or 0)) and parent.kind == "task":
            positions[parent.id] = max(positions[parent.id], entry.position)

    def path(entry: Entry) -> tuple[int, ...]:
        parent = by_id.get(entry.parent or 0)
        above = path(parent) if parent and parent.id < entry.id else ()
        return (*above, positions[entry.id])

    return sorted(entries, key=path)
