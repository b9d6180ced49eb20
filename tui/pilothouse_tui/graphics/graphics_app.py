"""Connects the terminal's graphics to the app's input and output."""

from typing import Any

from textual import events
from textual.app import App
from textual.geometry import Region

from pilothouse_tui.graphics.terminal_graphics import TerminalGraphics
from pilothouse_tui.textual_internals import TerminalHookApp


class GraphicsApp(TerminalHookApp):
    """An app whose widgets can show real pixels."""

    def __init__(self) -> None:
        super().__init__()
        self.graphics = TerminalGraphics(self)

    def after_taking_terminal(self) -> None:
        self.graphics.start()

    def before_leaving_terminal(self) -> None:
        self.graphics.stop()

    def filter_input(self, text: str) -> str:
        keys, answers = self.graphics.answers.feed(text)
        for answer in answers:
            self.call_later(self.graphics.on_answer, answer)
        return keys

    def before_display(self, repainted: list[Region]) -> None:
        if self.graphics.painter:
            self.graphics.painter.before_display(repainted)

    def on_resize(self, _: events.Resize) -> None:
        self.graphics.on_resize()

    def action_switch_pixels(self) -> None:
        if why_not := self.graphics.switch():
            self.notify(why_not, title="No pixels here", severity="warning")


def graphics_of(app: App[Any]) -> TerminalGraphics | None:
    """Return an app's graphics, or None if it is a plain Textual app."""
    return app.graphics if isinstance(app, GraphicsApp) else None
