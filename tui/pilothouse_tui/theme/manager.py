"""Registers the available themes, including the user's, and applies the chosen one."""

import os
from contextlib import suppress
from pathlib import Path

from textual.app import App
from textual.color import Color
from textual.theme import BUILTIN_THEMES, Theme

from pilothouse.protocol.client.console_connection import Home
from pilothouse_themes import DEFAULT, shipped_themes
from pilothouse_tui.theme.no_color import NO_COLOR_THEME
from pilothouse_tui.theme.saved_choice import NewerChoiceFile, load_choice, save_choice
from pilothouse_tui.theme.user_themes import read_user_themes, theme_files


class ThemeManager:
    """Chooses the theme from PILOTHOUSE_THEME, the saved choice or the default, in that order."""

    def __init__(self, app: App[None], home: Home) -> None:
        self.problems: list[str] = []
        self._app = app
        self._folder = Path(home.themes_folder)
        self._choice_file = Path(home.console_memory)
        self._user_themes: dict[str, Theme] = {}
        # Kept even if its file is broken or missing, so that the theme returns once that is fixed.
        self._wanted = os.environ.get("PILOTHOUSE_THEME", "").strip().lower()
        with suppress(NewerChoiceFile):
            self._wanted = self._wanted or load_choice(self._choice_file) or ""

    def paths(self) -> list[str]:
        """Return the folder and files to watch for changes."""
        return [str(path) for path in (self._folder, *theme_files(self._folder))]

    def refresh(self) -> None:
        """Read the theme files again, apply the chosen theme and update `problems`."""
        app = self._app
        themes = {NO_COLOR_THEME.name: NO_COLOR_THEME} if app.no_color else self._read_all()
        wanted = self._wanted if self._wanted in themes else DEFAULT
        if self._wanted not in ("", *themes) and not (self.problems or app.no_color):
            self.problems = [f"No theme is called {self._wanted}. Choose Theme in the palette."]
        before = app.current_theme
        for theme in themes.values():
            app.register_theme(theme)
        app.theme = NO_COLOR_THEME.name if app.no_color else wanted
        for name in app.available_themes.keys() - themes.keys():
            app.unregister_theme(name)
        if app.current_theme != before and app.theme == before.name:
            app.mutate_reactive(App.theme)

    def names(self) -> list[str]:
        """List the themes: the current one, the user's, the shipped ones and then Textual's."""
        builtin = sorted(self._app.available_themes)
        return list(
            dict.fromkeys([self._app.theme, *self._user_themes, *shipped_themes(), *builtin])
        )

    def choose(self, name: str) -> None:
        """Choose a theme and save the choice. It applies from the next `refresh`."""
        self._wanted = name
        try:
            save_choice(self._choice_file, name)
        except (OSError, NewerChoiceFile) as error:
            self._app.notify(str(error), title="The theme is not remembered", severity="warning")

    def _read_all(self) -> dict[str, Theme]:
        self._user_themes, problems = read_user_themes(self._folder, self._user_themes)
        self.problems = [f"Theme not loaded. {problem}" for problem in problems]
        # Textual's ANSI themes cannot blend, and the console's tints and muted text are blends.
        builtin = {name: theme for name, theme in BUILTIN_THEMES.items() if not theme.ansi}
        return (
            builtin
            | {name: theme_file.theme(name) for name, theme_file in shipped_themes().items()}
            | self._user_themes
        )


def default_variables(theme: Theme) -> dict[str, str]:
    """Derive the console's own colour variables, for a theme that does not set them."""
    foreground = Color.parse(theme.to_color_system().generate()["foreground"])
    opacities = (0.74, 0.62, 0.26) if theme.dark else (0.82, 0.72, 0.3)
    names = ("muted", "faint", "rule")
    return {
        name: foreground.with_alpha(opacity).hex
        for name, opacity in zip(names, opacities, strict=True)
    }
