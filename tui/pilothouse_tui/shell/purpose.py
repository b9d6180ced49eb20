"""Formats what an agent is at: its project folder, and the goal and reason that it claims.

A claim is always labelled as one, set in italics, and kept to a given number of rows.
"""

from functools import lru_cache
from pathlib import PurePath

from textual.content import Content

from pilothouse.protocol.state import RequestInfo
from pilothouse_tui.shell.status_text import MUTED, one_line, short_path

FOLDER = "$text-primary"
_CLAIM = "italic"
_SAYS = "Agent says  "
_GOAL, _REASON = "goal: ", "reason: "
_BETWEEN = " · "


@lru_cache(maxsize=256)
def folder_name(folder: str, others: frozenset[str]) -> str:
    """Return as much of a folder's ending as tells it from the `others`, such as `shop/`."""
    parts = PurePath(folder).parts
    rivals = [PurePath(other).parts for other in others if other != folder]
    count = 1
    while count < len(parts) and any(rival[-count:] == parts[-count:] for rival in rivals):
        count += 1
    return one_line(str(PurePath(*parts[-count:]))).removesuffix("/") + "/" if parts else ""


def folder_path(folder: str, width: int) -> Content:
    """Fit a folder's path into `width` cells, keeping its end."""
    path = one_line(short_path(folder)[-max(width, 0) - 1 :])
    if Content(path).cell_length > width:
        while path and Content(path).cell_length >= width:
            path = path[1:]
        path = f"…{path}"
    return Content.styled(path, FOLDER)


def claim_line(text: str) -> Content:
    """Format a goal or a reason for a place that has no room to say which it is."""
    return _labelled("says: ", text) if text else Content()


def claim_rows(request: RequestInfo, width: int, most: int) -> list[Content]:
    """Show a request's goal and reason in at most `most` rows of `width` cells."""
    claims = [(_GOAL, request.goal), (_REASON, request.reason)]
    claims = [(label, text) for label, text in claims if text]
    room = max(width - len(_SAYS), 1)
    if len(claims) > most:
        goal, reason = (_labelled(*claim) for claim in claims)
        # The reason is about this very request, so it gets the larger share.
        share = max(room - len(_BETWEEN) - reason.cell_length, room * 2 // 5)
        both = goal.truncate(share, ellipsis=True) + Content.styled(_BETWEEN, MUTED) + reason
        rows = [both.truncate(room, ellipsis=True)]
    else:
        indent = max((len(label) for label, _ in claims), default=0)
        rows = [
            Content.styled(("" if index else label).ljust(indent), MUTED) + row
            for label, text in claims
            for index, row in enumerate(
                wrap(Content.styled(one_line(text), _CLAIM), room - indent, most // len(claims))
            )
        ]
    return [
        Content.styled(" " * len(_SAYS) if index else _SAYS, MUTED) + row
        for index, row in enumerate(rows)
    ]


def wrap(text: Content, width: int, most: int) -> list[Content]:
    """Wrap a line into at most `most` rows. If more is left, the last ends in an ellipsis."""
    width = max(width, 2)
    rows = [row.rstrip() for row in text.wrap(width)] if most > 1 else [text]
    last = Content(" ").join(rows[most - 1 :]).truncate(width, ellipsis=True)
    return [*rows[: most - 1], last] if len(rows) >= most else rows


def _labelled(label: str, text: str) -> Content:
    return Content.assemble((label, MUTED), (one_line(text), _CLAIM))
