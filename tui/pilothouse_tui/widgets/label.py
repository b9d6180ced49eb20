"""Words that are set on every change in the hub, and seldom differ.

Textual lays the screen out anew for each `Static.update`, and repaints a whole pane for each
setting of its title, even to what it was.
"""

from textual.content import Content
from textual.visual import VisualType
from textual.widget import Widget
from textual.widgets import Static


class Label(Static):
    def update(self, content: VisualType = "", *, layout: bool = True) -> None:
        old = self.content
        if not (isinstance(old, Content) and isinstance(content, Content) and old.is_same(content)):
            super().update(content, layout=layout)


def entitle(pane: Widget, title: Content | None = None, subtitle: Content | None = None) -> None:
    """None leaves that one as it is."""
    if title is not None and title.markup != (pane.border_title or ""):
        pane.border_title = title or None
    if subtitle is not None and subtitle.markup != (pane.border_subtitle or ""):
        pane.border_subtitle = subtitle or None
