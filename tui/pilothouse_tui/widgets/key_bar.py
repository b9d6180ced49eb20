"""A row of keys and what they do. Each can be clicked."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from textual.content import Content
from textual.style import Style
from textual.widget import Widget

from pilothouse_tui.keymap.key_labels import spell


class Hint(NamedTuple):
    keys: str  # as `spell` takes them
    label: str
    action: str  # of the screen, unless it starts with "app."
    style: str = "$text-primary"


def hint_line(widget: Widget, hints: Iterable[Hint], width: int | None = None) -> Content:
    """Hints that do not fit are left out, the last first."""
    spelt = ((hint, spell(widget.app, hint.keys)) for hint in hints)
    return _line(tuple(h._replace(keys=keys) for h, keys in spelt if keys or not h.keys), width)


@lru_cache(maxsize=64)
def _line(hints: tuple[Hint, ...], width: int | None) -> Content:
    line = Content()
    for keys, label, action, style in hints:
        text = Content.assemble((keys, f"bold {style}"), f" {label}".rstrip())
        click = action if action.startswith("app.") else f"screen.{action}"
        longer = line + ("  " if line else "") + text.stylize(Style.from_meta({"@click": click}))
        if width is not None and longer.cell_length > width:
            break
        line = longer
    return line


class KeyBar(Widget):
    ALLOW_SELECT = False

    def __init__(self, *hints: Hint, id: str | None = None) -> None:
        super().__init__(id=id)
        self.auto_links = False
        self._hints: Sequence[Hint] = hints
        self.drawn = Content()
        self._outdated = False  # then it is worded once, when it is painted

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.show(self._hints))

    def show(self, hints: Sequence[Hint]) -> None:
        self._hints = hints
        if self._outdated or not self.line().is_same(self.drawn):
            self._outdated = True
            self.refresh()

    def render(self) -> Content:
        self.drawn, self._outdated = self.line(), False
        return self.drawn

    def line(self) -> Content:
        return hint_line(self, self._hints, self.size.width)
