"""A row of keys and what they do. Each can be clicked."""

from collections.abc import Sequence
from typing import NamedTuple

from textual.content import Content
from textual.style import Style
from textual.widget import Widget


class Hint(NamedTuple):
    key: str
    label: str
    action: str  # of the screen
    style: str = "$text-primary"

    @property
    def content(self) -> Content:
        text = Content.assemble((self.key, f"bold {self.style}"), f" {self.label}".rstrip())
        return text.stylize(Style.from_meta({"@click": f"screen.{self.action}"}))


class KeyBar(Widget):
    """Hints that do not fit are left out, the last first."""

    ALLOW_SELECT = False

    def __init__(self, *hints: Hint, id: str | None = None) -> None:
        super().__init__(id=id)
        self.auto_links = False
        self._hints: Sequence[Hint] = hints

    def show(self, hints: Sequence[Hint]) -> None:
        if hints != self._hints:
            self._hints = hints
            self.refresh()

    def render(self) -> Content:
        bar = Content()
        for hint in self._hints:
            longer = Content.assemble(bar, "  " if bar else "", hint.content)
            if longer.cell_length > self.size.width:
                break
            bar = longer
        return bar
