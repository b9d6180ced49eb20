"""Defines the console application, which starts and stops the parts and has the global keys."""

import asyncio
import os
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from textual import events
from textual.filter import LineFilter, Monochrome
from textual.notifications import SeverityLevel
from textual.reactive import var
from textual.screen import Screen

from pilothouse.protocol.client.console_connection import Home, tune_gc
from pilothouse_tui.features.catalog import FEATURES
from pilothouse_tui.features.close_up.screen import CloseUpScreen
from pilothouse_tui.features.helm.screen import HelmScreen
from pilothouse_tui.features.requests.decision_keys import DecisionKeys
from pilothouse_tui.features.timeline.presence import Presence
from pilothouse_tui.graphics.graphics_app import GraphicsApp
from pilothouse_tui.keymap.key_labels import format_keys
from pilothouse_tui.keymap.keyed_app import KeyedApp
from pilothouse_tui.keymap.keymap import Keymap
from pilothouse_tui.keymap.shared_bindings import command
from pilothouse_tui.liveview.pane import LivePane
from pilothouse_tui.main.help import HelpScreen
from pilothouse_tui.main.palette import PaletteProvider
from pilothouse_tui.main.screen import MainScreen
from pilothouse_tui.preferences import PreferenceLoader
from pilothouse_tui.shell.hub_client import HubClient
from pilothouse_tui.shell.notifications import Notifier
from pilothouse_tui.shell.opener import Opener
from pilothouse_tui.shell.status_text import one_line
from pilothouse_tui.textual_internals import write_to_terminal
from pilothouse_tui.theme.manager import default_variables
from pilothouse_tui.theme.no_color import NoColorFilter
from pilothouse_tui.widgets.banner import Banner

_PACKAGE = Path(__file__).parent
_PUSH_TITLE, _POP_TITLE = "\x1b[22;0t", "\x1b[23;0t"
_REPEAT_SECONDS = 2
_SEVERITY_MARKS = {"information": "", "warning": "▲ ", "error": "✕ "}


class Console(KeyedApp, GraphicsApp):
    """Connects to the hub and shows the main screen. With `read_only` it is an observer."""

    TITLE = "Pilothouse"
    # app.tcss comes first, so that a rule in any other file wins a tie with it.
    CSS_PATH = [*sorted(_PACKAGE.rglob("*.tcss"), key=lambda path: (path.stem != "app", path))]
    COMMANDS = {PaletteProvider}
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (130, "-wide")]
    BINDINGS = [
        command("ctrl+right_square_bracket", "give_back", "Give the helm back", id="helm.give"),
        command("f10", "give_back", "Give the helm back", id="helm.give-alt"),
        command(
            "ctrl+g",
            "give_back(True)",
            "Give the helm back, and leave the request open",
            id="helm.later",
        ),
        command(
            "ctrl+o",
            "give_back_read_only",
            "Give the helm back, and keep the session read-only",
            id="helm.give-read-only",
        ),
        command("ctrl+p", "command_palette", "palette", "Search the commands", id="app.palette"),
    ]

    caption = var("")  # a line of guidance under the header
    preference_problems = var[tuple[str, ...]](())  # with keys and themes, for the banner

    def __init__(self, home: Home, caption: str = "", *, read_only: bool = False) -> None:
        super().__init__()
        self.set_reactive(Console.caption, caption)
        self.no_color = bool(os.environ.get("NO_COLOR"))  # Textual counts "" as set
        self.hub = HubClient(self, home, read_only)
        self._opener = Opener(self, self.hub)
        self.presence = Presence(self, self.hub, self._opener)
        self._last_notice = ("", 0.0)
        self._hub_task: asyncio.Task[None] | None = None
        self.use_keymap(Keymap(read_only=read_only))
        self._preference_loader = PreferenceLoader(self, home, self._on_preferences_applied)

    def get_theme_variable_defaults(self) -> dict[str, str]:
        return default_variables(self.current_theme)

    def get_line_filters(self) -> Sequence[LineFilter]:
        if self.no_color:
            return [NoColorFilter()]
        return [each for each in super().get_line_filters() if not isinstance(each, Monochrome)]

    def get_default_screen(self) -> MainScreen:
        return MainScreen(self.hub, self._opener)

    def on_mount(self) -> None:
        write_to_terminal(self, _PUSH_TITLE)
        Notifier(self, self.hub, self._preference_loader.preferences).listen()
        for feature in FEATURES:
            if feature.on_start:
                feature.on_start(self, self.hub)
        self.presence.start()
        self.screen_change_signal.subscribe(self, self._add_banner)
        self._preference_loader.start()
        # Shielded: workers are cancelled before `on_unmount`, which must give the helm back.
        self._hub_task = asyncio.create_task(self.hub.stay_connected())
        self.run_worker(asyncio.shield(self._hub_task))

    async def on_event(self, event: events.Event) -> None:
        self.presence.note(event)
        if isinstance(event, events.Key) and isinstance(self.screen, DecisionKeys):
            self.screen.note_key(event)
        await super().on_event(event)

    async def on_unmount(self) -> None:
        self._preference_loader.stop()
        self._opener.remove_screenshots()
        if self._hub_task:
            await self.presence.leave()
            await self.hub.leave()
            self._hub_task.cancel()
            await asyncio.wait([self._hub_task])

    async def on_live_pane_picture_clicked(self, click: LivePane.PictureClicked) -> None:
        if self._helm_screen is None:  # a key straight after the click may have taken the helm
            close_up = CloseUpScreen.of_tab(self.hub, click.session, click.tab, click.region)
            await self.push_screen(close_up)

    def set_caption(self, caption: str) -> None:
        """Set the caption under the header. Any thread may call this."""
        self.call_later(setattr, self, "caption", caption)

    def search_themes(self) -> None:
        self._preference_loader.show_theme_picker()

    def _on_preferences_applied(self, preference_problems: tuple[str, ...]) -> None:
        self.preference_problems = preference_problems
        self.hub.changed.publish(None)  # so that screens redraw their key hints

    def _add_banner(self, screen: Screen[Any]) -> None:
        """Give a dialog its own banner, since the dialog covers the one in the header."""
        if screen.is_modal and screen.is_attached and not screen.query(Banner):
            screen.mount(Banner(self.hub, over_dialog=True))

    def notify(
        self,
        message: str,
        *,
        title: str = "",
        severity: SeverityLevel = "information",
        timeout: float | None = None,
        markup: bool = False,
    ) -> None:
        """Show a toast, unless the same one has just been shown, as when a key is held down.

        The text is never read as markup, because messages quote pages and agents.
        """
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
        if action == "give_back_read_only":
            return self._helm_screen is not None and self._helm_screen.returns_to_agent
        return action != "give_back" or self._helm_screen is not None

    async def action_give_back(self, later: bool = False) -> None:
        if screen := self._helm_screen:
            await screen.flush_gestures()
            screen.action_give_back(later=later)

    async def action_give_back_read_only(self) -> None:
        if screen := self._helm_screen:
            await screen.flush_gestures()
            screen.action_give_back_read_only()

    async def action_next_request(self) -> None:
        """Open the current request in the full view, on top of whichever screen is shown."""
        await self.screen_stack[0].run_action("review")

    async def action_help(self) -> None:
        await self.push_screen(HelpScreen())

    def action_help_quit(self) -> None:
        self.notify(format_keys(self, "Press {app.quit} to quit. Agents keep running."))


def run(home: Home, read_only: bool = False) -> int:
    """Run a console on `home`, and return the exit status."""
    return show(Console(home, read_only=read_only))


def show(console: Console) -> int:
    """Run the console until the operator quits, and return the exit status."""
    tune_gc()
    try:
        console.run()
    finally:
        print(end=_POP_TITLE, flush=True)
    return console.return_code or 0
