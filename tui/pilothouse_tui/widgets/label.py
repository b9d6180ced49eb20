"""Sets text and titles only when they differ, for widgets that update on every hub change.

Textual lays the screen out again for each `Static.update`, and repaints a whole pane each time its
title is set, even to the same text.
"""

from textual.content import Content
from textual.visual import VisualType
from textual.widget import Widget
from textual.widgets import Static


class StableLabel(Static):
    """A `Static` that ignores an update to the content that it already has."""

    def update(self, content: VisualType = "", *, layout: bool = True) -> None:
        old = self.content
        if not (isinstance(old, Content) and isinstance(content, Content) and old.is_same(content)):
            super().update(content, layout=layout)


def set_border_title(
    pane: Widget, title: Content | None = None, subtitle: Content | None = None
) -> None:
    """Set a pane's title and subtitle where they differ. None leaves that one as it is."""
    if title is not None and title.markup != (pane.border_title or ""):
        pane.border_title = title or None
    if subtitle is not None and subtitle.markup != (pane.border_subtitle or ""):
        pane.border_subtitle = subtitle or None
