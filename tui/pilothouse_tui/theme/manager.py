"""The themes on offer, the user's own among them, and which one the console wears."""

import os
from contextlib import suppress
from pathlib import Path

from textual.app import App
from textual.color import Color
from textual.theme import BUILTIN_THEMES, Theme

from pilothouse.protocol.client.console_connection import Home
from pilothouse_themes import DEFAULT, shipped
from pilothouse_tui.theme.no_color import COLOURLESS
from pilothouse_tui.theme.saved_choice import NewerMemory, recall, remember
from pilothouse_tui.theme.user_themes import read_own, theme_files


class Wardrobe:
    def __init__(self, app: App[None], home: Home) -> None:
        self.problems: list[str] = []
        self._app = app
        self._folder = Path(home.themes_folder)
        self._memory = Path(home.console_memory)
        self._own: dict[str, Theme] = {}
        # It outlasts a broken or missing file, so that the theme returns once that is mended.
        self._wanted = os.environ.get("PILOTHOUSE_THEME", "").strip().lower()
        with suppress(NewerMemory):
            self._wanted = self._wanted or recall(self._memory) or ""

    def paths(self) -> list[str]:
        return [str(path) for path in (self._folder, *theme_files(self._folder))]

    def refresh(self) -> None:
        app = self._app
        themes = {COLOURLESS.name: COLOURLESS} if app.no_color else self._read_all()
        wanted = self._wanted if self._wanted in themes else DEFAULT
        if self._wanted not in ("", *themes) and not (self.problems or app.no_color):
            self.problems = [f"No theme is called {self._wanted}. Choose Theme in the palette."]
        before = app.current_theme
        for theme in themes.values():
            app.register_theme(theme)
        app.theme = COLOURLESS.name if app.no_color else wanted
        for name in app.available_themes.keys() - themes.keys():
            app.unregister_theme(name)
        if app.current_theme != before and app.theme == before.name:
            app.mutate_reactive(App.theme)

    def names(self) -> list[str]:
        """The one that is worn, the user's own, those that ship, and then Textual's."""
        borrowed = sorted(self._app.available_themes)
        return list(dict.fromkeys([self._app.theme, *self._own, *shipped(), *borrowed]))

    def choose(self, name: str) -> None:
        """It is worn from the next `refresh`."""
        self._wanted = name
        try:
            remember(self._memory, name)
        except (OSError, NewerMemory) as error:
            self._app.notify(str(error), title="The theme is not remembered", severity="warning")

    def _read_all(self) -> dict[str, Theme]:
        self._own, problems = read_own(self._folder, self._own)
        self.problems = [f"Theme not loaded. {problem}" for problem in problems]
        # Textual's ANSI themes cannot blend, and the console's tints and muted text are blends.
        borrowed = {name: theme for name, theme in BUILTIN_THEMES.items() if not theme.ansi}
        return borrowed | {name: sheet.theme(name) for name, sheet in shipped().items()} | self._own


def shades(theme: Theme) -> dict[str, str]:
    """The console's own variables, for a theme that does not set them."""
    ink = Color.parse(theme.to_color_system().generate()["foreground"])
    shares = (0.74, 0.62, 0.26) if theme.dark else (0.82, 0.72, 0.3)
    names = ("muted", "faint", "rule")
    return {name: ink.with_alpha(share).hex for name, share in zip(names, shares, strict=True)}
