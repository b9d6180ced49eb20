"""Wraps every private Textual name that the console uses.

Any Textual release may change these names, so the dependency is pinned to one minor version.
Check this module before raising the pin.
"""

import asyncio
import os
import select
import signal
from codecs import getincrementaldecoder
from collections.abc import Iterable
from contextlib import AbstractContextManager, suppress
from typing import Any

from rich.console import RenderableType
from textual._compositor import ChopsUpdate
from textual._context import visible_screen_stack
from textual._xterm_parser import XTermParser
from textual.app import App
from textual.binding import Binding, BindingsMap
from textual.dom import DOMNode
from textual.driver import Driver
from textual.drivers.linux_driver import LinuxDriver
from textual.geometry import Region
from textual.screen import Screen
from textual.strip import Strip
from textual.widget import Widget

_INPUT_TICK_SECONDS = 0.1
_LEAVING_SECONDS = 5


class RegisterHookApp(App[None]):
    """An app that is called for each widget just before the widget joins the DOM."""

    def before_register(self, widget: Widget) -> None:
        """Prepare a widget. This runs at once, whereas a key could overtake a `Mount` message."""

    def _register_child(
        self, parent: DOMNode, child: Widget, before: int | None, after: int | None
    ) -> None:
        self.before_register(child)
        super()._register_child(parent, child, before, after)


class TerminalHookApp(App[None]):
    """An app that sees the terminal's input and output before Textual handles them."""

    def after_taking_terminal(self) -> None:
        """Talk to the terminal, before anything is painted."""

    def before_leaving_terminal(self) -> None:
        """Tidy up, after a quit or an exception. Input is still being read."""

    def filter_input(self, text: str) -> str:
        """Return the input that is for Textual. The input thread calls it, with "" when idle."""
        return text

    def before_display(self, repainted: list[Region]) -> None:
        """Prepare for these regions of the screen to be written."""

    def get_driver_class(self) -> type[Driver]:
        return _HookedDriver

    def _display(self, screen: Screen[Any], renderable: RenderableType | None) -> None:
        if isinstance(renderable, ChopsUpdate):
            self.before_display([Region(x, y, end - x, 1) for y, x, end in renderable.spans])
        elif renderable is not None:
            self.before_display([self.size.region])
        super()._display(screen, renderable)


class _HookedDriver(LinuxDriver):
    _app: TerminalHookApp

    def start_application_mode(self) -> None:
        super().start_application_mode()  # type: ignore[no-untyped-call]
        if signal.getsignal(signal.SIGTERM) == signal.SIG_DFL:
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, self._terminate)
        self._app.after_taking_terminal()

    def _terminate(self) -> None:
        """Give the terminal back, and then die of the signal. To the hub, that is no quit."""
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        signal.alarm(_LEAVING_SECONDS)  # the terminal may have stopped reading
        try:
            self.stop_application_mode()
            self.close()
        finally:
            signal.raise_signal(signal.SIGTERM)

    def stop_application_mode(self) -> None:
        try:
            self._app.before_leaving_terminal()
        finally:
            super().stop_application_mode()

    def run_input_thread(self) -> None:
        parser, decode = XTermParser(), getincrementaldecoder("utf-8")(errors="replace").decode
        while not self.exit_event.is_set():
            data = b""
            if select.select([self.fileno], [], [], _INPUT_TICK_SECONDS)[0]:
                with suppress(OSError):
                    data = os.read(self.fileno, 4096)
                if not data:  # the terminal has gone
                    os.kill(os.getpid(), signal.SIGHUP)
                    return
            if keys := self._app.filter_input(decode(data)):
                for message in parser.feed(keys):
                    self.process_message(message)
            for message in parser.tick():
                self.process_message(message)


def regions_in_front(widget: Widget) -> list[Region] | None:
    """Return the regions of the screen that are drawn over a widget, or None if it is not shown."""
    if not (widget.is_attached and widget.app.screen_stack[-1:] == [widget.screen]):
        return None
    regions: list[Region] = []
    for other, (region, clip) in widget.screen._compositor.visible_widgets.items():
        if other is widget:
            return regions
        if other.visible:
            regions.append(region.intersection(clip))
    return None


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
