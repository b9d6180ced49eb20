"""Shows wrapped lines beside a gutter: a script under review, a snapshot, the details of a call."""

from collections.abc import Callable, Sequence

from textual import events
from textual.content import Content
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip

from pilothouse_tui.shell.status_text import FAINT
from pilothouse_tui.widgets.lines import StyledLine
from pilothouse_tui.widgets.rows import Rows


class DocumentView(Rows):
    """A scrolling view of `StyledLine`s, which can report how far it has been read."""

    class Wrapped(Message):
        """The number of rows may have changed."""

    def __init__(self, lines: Sequence[StyledLine] = (), *, id: str | None = None) -> None:
        super().__init__(id=id)
        self._lines = lines
        self._on_seen: Callable[[bool], None] | None = None
        self._rows: list[tuple[StyledLine, int, int]] = []
        self._label_width = 0
        self._wrapped_for = 0

    def show(
        self, lines: Sequence[StyledLine], on_seen: Callable[[bool], None] | None = None
    ) -> None:
        """Replace the lines.

        `on_seen` is called at each painting on the active screen, with whether the last row is
        visible.
        """
        if on_seen or lines != self._lines:
            self._lines, self._on_seen = lines, on_seen
            self._wrap()

    def set_filter(self, words: str) -> None:
        super().set_filter(words)
        self._wrap()

    def line_at(self, event: events.MouseEvent) -> StyledLine | None:
        """Return the line under the mouse."""
        offset = event.get_content_offset(self)
        y = offset.y + self.scroll_offset.y if offset else len(self._rows)
        return self._rows[y][0] if y < len(self._rows) else None

    def _wrap(self) -> None:
        self._wrapped_for = self.row_width
        self._label_width = max((len(line.label) for line in self._lines), default=0)
        width = self.row_width - self._gutter("", FAINT).cell_length
        lines = self._lines if width > 1 else ()
        if self.words:
            lines = [line for line in lines if self.matches(line.text)]
        self._rows = [(line, *span) for line in lines for span in line.wrap(width)]
        self.set_row_count(len(self._rows))
        self.refresh()
        self.post_message(self.Wrapped())

    def _gutter(self, label: str, style: str) -> Content:
        if not self._label_width:
            return Content()
        return Content.assemble((label.rjust(self._label_width), style), (" │ ", "$rule"))

    def shows_its_end(self) -> bool:
        """Whether the last row is visible. It wraps the lines again if the width has changed."""
        if self.row_width != self._wrapped_for:
            self._wrap()
        return 0 < len(self._rows) <= self.scroll_offset.y + self.size.height

    def render_lines(self, crop: Region) -> list[Strip]:
        to_the_end = self.shows_its_end()
        if self._on_seen and self._rows and self.size.height and self.screen.is_active:
            self._on_seen(to_the_end)
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        y += self.scroll_offset.y
        if y >= len(self._rows):
            return self.strip(Content(), self.visual_style, self.row_width)
        line, start, end = self._rows[y]
        gutter = self._gutter("" if start else line.label, line.label_style)
        return self.strip(gutter + line.cut(start, end), self.visual_style, self.row_width)
