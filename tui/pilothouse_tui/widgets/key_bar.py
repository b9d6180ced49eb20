"""Draws a row of key hints, each of which can be clicked."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from textual.content import Content
from textual.style import Style
from textual.widget import Widget

from pilothouse_tui.keymap.key_labels import format_keys


class Hint(NamedTuple):
    """One key with its label, and the action that a click on it runs."""

    keys: str  # text with `{key.id}`, as `format_keys` takes it
    label: str
    action: str  # of the screen, unless it starts with "app."; empty for mere words
    style: str = "$text-primary"

    @classmethod
    def for_key(cls, id: str, label: str, style: str) -> "Hint":
        """Make a hint for a widget that several screens hold, each with its own action for `id`."""
        return cls(f"{{{id}}}", label, f"app.run_key({id!r})", style)


def hint_line(widget: Widget, hints: Iterable[Hint], width: int | None = None) -> Content:
    """Join hints into one line. It leaves out withheld keys, and the last ones beyond `width`."""
    formatted = ((hint, format_keys(widget.app, hint.keys)) for hint in hints)
    return _line(tuple(h._replace(keys=keys) for h, keys in formatted if keys or not h.keys), width)


@lru_cache(maxsize=64)
def _line(hints: tuple[Hint, ...], width: int | None) -> Content:
    line = Content()
    for keys, label, action, style in hints:
        text = Content.assemble((keys, f"bold {style}"), f" {label}".rstrip())
        click = action if action.startswith("app.") else f"screen.{action}"
        if action:
            text = text.stylize(Style.from_meta({"@click": click}))
        else:
            text = Content.styled(label, style)
        longer = line + ("  " if line else "") + text
        if width is not None and longer.cell_length > width:
            break
        line = longer
    return line


class KeyBar(Widget):
    """Shows a row of hints, and redraws it when the keys change."""

    ALLOW_SELECT = False

    def __init__(self, *hints: Hint, id: str | None = None) -> None:
        super().__init__(id=id)
        self.auto_links = False
        self._hints: Sequence[Hint] = hints
        self.drawn = Content()
        self._outdated = False  # a repaint is due, so `show` need not compare again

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
        """Build the row. A subclass overrides this to work out its hints at that moment."""
        return hint_line(self, self._hints, self.size.width)
