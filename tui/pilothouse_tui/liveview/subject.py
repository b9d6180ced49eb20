"""Chooses the part of a page to show where not all of it fits."""

from pilothouse.protocol.live_view import Box, PageView
from pilothouse_tui.liveview.mark import PageBox, is_in_view


def subject_of(view: PageView, mark: PageBox | None) -> Box:
    """Return a request's control, or else what the page says matters, or else the whole page."""
    if mark and is_in_view(mark, view.width, view.height):
        return Box(x=mark[0], y=mark[1], width=mark[2], height=mark[3])
    return view.layer.subject or Box(x=0, y=0, width=view.width, height=view.height)
