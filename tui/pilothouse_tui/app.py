"""The console application: it starts and stops the parts, and has the keys of every screen."""

import asyncio
import os
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from textual.filter import LineFilter, Monochrome
from textual.notifications import SeverityLevel
from textual.reactive import var
from textual.screen import Screen

from pilothouse.protocol.client.console_connection import Home, tune_gc
from pilothouse_tui.features.helm.screen import HelmScreen
from pilothouse_tui.features.help.screen import HelpScreen
from pilothouse_tui.keymap.key_labels import spell
from pilothouse_tui.keymap.keyed_app import KeyedApp
from pilothouse_tui.keymap.keymap import Keymap
from pilothouse_tui.keymap.shared_bindings import command
from pilothouse_tui.main.palette import Palette
from pilothouse_tui.main.screen import DeskScreen
from pilothouse_tui.preferences import Tailor
from pilothouse_tui.shell.hub_client import Hub
from pilothouse_tui.shell.notifications import Announcer
from pilothouse_tui.shell.opener import Opener
from pilothouse_tui.shell.status_text import one_line
from pilothouse_tui.theme.manager import shades
from pilothouse_tui.theme.no_color import Colourless
from pilothouse_tui.widgets.banner import Banner

_PUSH_TITLE, _POP_TITLE = "\x1b[22;0t", "\x1b[23;0t"
_REPEAT_SECONDS = 2
_SEVERITY_MARKS = {"information": "", "warning": "▲ ", "error": "✕ "}


class Console(KeyedApp):
    TITLE = "Pilothouse"
    CSS_PATH = [*sorted(Path(__file__).parent.rglob("*.tcss"), key=lambda path: path.stem != "app")]
    COMMANDS = {Palette}
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (130, "-wide")]
    BINDINGS = [
        command("ctrl+right_square_bracket", "give_back", "Give the helm back", id="helm.give"),
        command("ctrl+p", "command_palette", "palette", "Search the commands", id="app.palette"),
    ]

    caption = var("")  # a line of guidance under the header
    complaints = var[tuple[str, ...]](())  # about the keys and the themes, for the banner

    def __init__(self, home: Home, caption: str = "", *, read_only: bool = False) -> None:
        super().__init__()
        self.set_reactive(Console.caption, caption)
        self.no_color = bool(os.environ.get("NO_COLOR"))  # Textual takes an empty one for set
        self.hub = Hub(self, home, read_only)
        self._opener = Opener(self, self.hub)
        self._last_notice = ("", 0.0)
        self._connection: asyncio.Task[None] | None = None
        self.use_keymap(Keymap(read_only=read_only))
        self._tailor = Tailor(self, home, self._fitted)

    def get_theme_variable_defaults(self) -> dict[str, str]:
        return shades(self.current_theme)

    def get_line_filters(self) -> Sequence[LineFilter]:
        if self.no_color:
            return [Colourless()]
        return [each for each in super().get_line_filters() if not isinstance(each, Monochrome)]

    def get_default_screen(self) -> DeskScreen:
        return DeskScreen(self.hub, self._opener)

    def on_mount(self) -> None:
        self._write(_PUSH_TITLE)
        Announcer(self, self.hub, self._tailor.preferences, self._write).listen()
        self.screen_change_signal.subscribe(self, self._add_banner)
        self._tailor.start()
        # Workers are cancelled before unmounting, when the link must still give the helm back.
        self._connection = asyncio.create_task(self.hub.stay_connected())
        self.run_worker(asyncio.shield(self._connection))

    async def on_unmount(self) -> None:
        self._tailor.stop()
        self._opener.remove_screenshots()
        if self._connection:
            await self.hub.leave()
            self._connection.cancel()
            await asyncio.wait([self._connection])

    def say(self, caption: str) -> None:
        """Change the caption, from any thread."""
        self.call_later(setattr, self, "caption", caption)

    def search_themes(self) -> None:
        self._tailor.offer_themes()

    def _fitted(self, complaints: tuple[str, ...]) -> None:
        self.complaints = complaints
        self.hub.changed.publish(None)  # screens word their advice again, with the new keys

    def _add_banner(self, screen: Screen[Any]) -> None:
        """A dialog covers the header, and may be what the operator is typing in."""
        if screen.is_modal and screen.is_attached and not screen.query(Banner):
            screen.mount(Banner(self.hub, over_dialog=True))

    def _write(self, codes: str) -> None:
        # Textual has no call that sets the terminal's title or sends it a notification.
        if self._driver and not self.is_headless:
            self._driver.write(codes)

    def notify(
        self,
        message: str,
        *,
        title: str = "",
        severity: SeverityLevel = "information",
        timeout: float | None = None,
        markup: bool = False,
    ) -> None:
        """Never markup, as messages quote pages and agents. A held key gives one toast."""
        last, at = self._last_notice
        if message != last or time.monotonic() - at > _REPEAT_SECONDS:
            self._last_notice = (message, time.monotonic())
            message = _SEVERITY_MARKS[severity] + one_line(message)
            super().notify(
                message, title=one_line(title), severity=severity, timeout=timeout, markup=False
            )

    @property
    def _helm_screen(self) -> HelmScreen | None:
        return next((each for each in self.screen_stack if isinstance(each, HelmScreen)), None)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action in ("quit", "help_quit", "command_palette"):
            return self._helm_screen is None
        if action == "next_request":
            return bool(self.hub.requests)
        return action != "give_back" or self._helm_screen is not None

    async def action_give_back(self) -> None:
        if screen := self._helm_screen:
            await screen.flush_gestures()
            screen.action_give_back()

    async def action_next_request(self) -> None:
        await self.screen_stack[0].run_action("review")

    async def action_help(self) -> None:
        await self.push_screen(HelpScreen())

    def action_help_quit(self) -> None:
        self.notify(spell(self, "Press {app.quit} to quit. Agents keep running."))


def run(home: Home, read_only: bool = False) -> int:
    return show(Console(home, read_only=read_only))


def show(console: Console) -> int:
    """Run the console until the operator quits, and return the exit status."""
    tune_gc()
    try:
        console.run()
    finally:
        print(end=_POP_TITLE, flush=True)
    return console.return_code or 0
