"""Wraps every private Textual name that the console uses.

Any Textual release may change these names, so the dependency is pinned to one minor version.
Check this module before raising the pin.
"""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import Any

from textual._context import visible_screen_stack
from textual.app import App
from textual.binding import Binding, BindingsMap
from textual.dom import DOMNode
from textual.strip import Strip
from textual.widget import Widget


class RegisterHookApp(App[None]):
    """An app that is called for each widget just before the widget joins the DOM."""

    def before_register(self, widget: Widget) -> None:
        """Prepare a widget. This runs at once, whereas a key could overtake a `Mount` message."""

    def _register_child(
        self, parent: DOMNode, child: Widget, before: int | None, after: int | None
    ) -> None:
        self.before_register(child)
        super()._register_child(parent, child, before, after)


def declared_bindings(kind: type[DOMNode]) -> list[Binding]:
    """Return a class's bindings, one for each key, including the inherited ones."""
    return [binding for _, binding in kind._merged_bindings or ()]


def replace_bindings(node: DOMNode, bindings: Iterable[Binding]) -> None:
    """Replace all bindings of one widget, screen or app."""
    node._bindings = BindingsMap(bindings)


def write_to_terminal(app: App[Any], codes: str) -> None:
    """Send control codes to the terminal, such as those that set its title."""
    if app._driver and not app.is_headless:
        app._driver.write(codes)


def app_context(app: App[Any]) -> AbstractContextManager[None]:
    """Make `app` the active app, so that a task other than its own can paint."""
    return app._context()


def render_screen(app: App[Any]) -> list[Strip]:
    """Render the current screen as rows. The public `export_screenshot` gives only an SVG."""
    with app_context(app):
        # Without the screens behind it, a dialog paints a blank background and keeps it.
        visible_screen_stack.set(app._background_screens)
        return app.screen._compositor.render_strips()
