"""The console application: it holds the link to the hub and calls for the operator."""

import asyncio
import os
import time
from pathlib import Path

from textual.app import App
from textual.binding import Binding
from textual.notifications import SeverityLevel
from textual.reactive import var
from textual.theme import Theme

import pilothouse_themes
from pilothouse.client.operator import Home
from pilothouse_tui.hub import Hub
from pilothouse_tui.opener import Opener
from pilothouse_tui.palette import Palette
from pilothouse_tui.screens.desk import DeskScreen
from pilothouse_tui.screens.helm import HelmScreen
from pilothouse_tui.screens.help import HelpScreen
from pilothouse_tui.wording import one_line

_PUSH_TITLE, _POP_TITLE = "\x1b[22;0t", "\x1b[23;0t"
_REPEAT_SECONDS = 2


class Console(App[None]):
    TITLE = "Pilothouse"
    CSS_PATH = [*sorted(Path(__file__).parent.rglob("*.tcss"), key=lambda path: path.stem != "app")]
    COMMANDS = {Palette}
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (130, "-wide")]
    BINDINGS = [
        Binding("ctrl+right_square_bracket", "give_back", show=False, priority=True, id="helm.give")
    ]

    caption = var("")  # a line of guidance under the header

    def __init__(self, home: Home, caption: str = "") -> None:
        super().__init__()
        self.set_reactive(Console.caption, caption)
        self.hub = Hub(self, home)
        self._opener = Opener(self, self.hub)
        self._announced: set[str] = set()
        self._unfinished: set[str] = set()
        self._own_tasks: set[str] = set()
        self._last_notice = ("", 0.0)
        self._connection: asyncio.Task[None] | None = None
        for theme in pilothouse_themes.shipped():
            self.register_theme(Theme(**theme))
        self._wanted_theme = os.environ.get("PILOTHOUSE_THEME") or pilothouse_themes.DEFAULT
        known = self._wanted_theme in self.available_themes
        self.theme = self._wanted_theme if known else pilothouse_themes.DEFAULT

    def get_default_screen(self) -> DeskScreen:
        return DeskScreen(self.hub, self._opener)

    def on_mount(self) -> None:
        if self.theme != self._wanted_theme:
            self.notify(f"PILOTHOUSE_THEME: no theme is called {self._wanted_theme}.")
        self._write(f"{_PUSH_TITLE}\x1b]2;{self.title}\x07")
        self.hub.changed.subscribe(self, self._announce)
        self.hub.changed.subscribe(self, self._announce_failures)
        self.hub.changed.subscribe(self, self._announce_own_tasks)
        # Workers are cancelled before unmounting, when the link must still give the helm back.
        self._connection = asyncio.create_task(self.hub.stay_connected())
        self.run_worker(asyncio.shield(self._connection))

    async def on_unmount(self) -> None:
        self._opener.remove_screenshots()
        if self._connection:
            await self.hub.leave()
            self._connection.cancel()
            await asyncio.wait([self._connection])

    def say(self, caption: str) -> None:
        """Change the caption, from any thread."""
        self.call_later(setattr, self, "caption", caption)

    def _announce(self, _: None) -> None:
        waiting = {request.id for request in self.hub.requests}
        if waiting - self._announced:
            self.bell()
        if len(waiting) != len(self._announced):
            self.title = f"({len(waiting)}) Needs you · Pilothouse" if waiting else "Pilothouse"
            self._write(f"\x1b]2;{self.title}\x07")
        self._announced = waiting

    def _announce_failures(self, _: None) -> None:
        """The header stops counting a recording that ends, which would pass for success."""
        recordings = self.hub.recordings
        ended = {each.id for each in recordings if each.state in ("finished", "failed")}
        for each in recordings:
            if each.id in ended & self._unfinished and (fault := each.error or each.cut_short):
                title = "A recording failed" if each.error else "A recording was cut short"
                self.notify(f"{Path(each.path).name}: {fault}", title=title, severity="error")
        self._unfinished = {each.id for each in recordings} - ended

    def _announce_own_tasks(self, _: None) -> None:
        """No agent waits for the operator's task, so nobody else would tell of its end."""
        own = [each for each in self.hub.tasks if each.agent is None]
        for each in own:
            if each.id in self._own_tasks and each.status == "completed":
                self.notify(each.result or "", title="Your task is completed")
            elif each.id in self._own_tasks and each.status == "failed":
                self.notify(each.error or "", title="Your task failed", severity="error")
        self._own_tasks = {each.id for each in own if not each.ended}

    def _write(self, codes: str) -> None:
        # Textual has no call that sets the terminal's title.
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
            super().notify(
                one_line(message), title=title, severity=severity, timeout=timeout, markup=False
            )

    @property
    def _helm_screen(self) -> HelmScreen | None:
        return next((each for each in self.screen_stack if isinstance(each, HelmScreen)), None)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action in ("quit", "help_quit", "command_palette"):
            return self._helm_screen is None
        return action != "give_back" or self._helm_screen is not None

    async def action_give_back(self) -> None:
        if screen := self._helm_screen:
            await screen.flush_gestures()
            screen.action_give_back()

    async def action_help(self) -> None:
        await self.push_screen(HelpScreen())

    def action_help_quit(self) -> None:
        self.notify("Press q to quit. Agents keep running.")


def run(home: Home) -> int:
    return show(Console(home))


def show(console: Console) -> int:
    """Run the console until the operator quits, and return the exit status."""
    try:
        console.run()
    finally:
        print(end=_POP_TITLE, flush=True)
    return console.return_code or 0
