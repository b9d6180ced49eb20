"""Applies the user's keys, theme and settings to the console, and again whenever they are saved."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import partial

from pilothouse.protocol.client.console_connection import Home
from pilothouse.protocol.client.preferences import ConfigProblem, Preferences, on_save
from pilothouse_tui.graphics.graphics_app import graphics_of
from pilothouse_tui.keymap.keyed_app import KeyedApp
from pilothouse_tui.keymap.remapping import chosen_keys
from pilothouse_tui.theme.manager import ThemeManager


class PreferenceLoader:
    """Applies the preferences when it is created and, once started, on every change."""

    def __init__(
        self, app: KeyedApp, home: Home, on_applied: Callable[[tuple[str, ...]], None]
    ) -> None:
        """`on_applied` is called after each load, with the problems found in the files."""
        self.preferences = Preferences(home)
        self._app, self._home, self._on_applied = app, home, on_applied
        self._themes = ThemeManager(app, home)
        self._watching = ExitStack()
        self._apply()

    def start(self) -> None:
        """Start watching config.toml and the theme files."""
        try:
            self._home.prepare()
            self._watching.enter_context(on_save(self._paths, self._reload))
        except OSError as error:
            title = "Saved keys and themes will not apply"
            self._app.notify(str(error), title=title, severity="error")

    def stop(self) -> None:
        self._watching.close()

    def show_theme_picker(self) -> None:
        if self._app.no_color:
            self._app.notify("NO_COLOR is set, so no theme applies.")
        else:
            choices = [(name, partial(self._choose_theme, name)) for name in self._themes.names()]
            self._app.search_commands(choices, "Search for themes…")

    def _paths(self) -> list[str]:
        return [self._home.config_file, *self._themes.paths()]

    def _reload(self) -> None:
        """Read the config in the watcher's thread, and apply it in the app's."""
        self.preferences.refresh()
        self._app.call_later(self._apply)

    def _choose_theme(self, theme: str) -> None:
        self._themes.choose(theme)
        self._apply()

    def _apply(self) -> None:
        self._themes.refresh()
        if graphics := graphics_of(self._app):
            graphics.use_setting(self.preferences.live_view)
        preference_problems = self._themes.problems
        try:
            keymap = replace(self._app.keymap, chosen=chosen_keys(self.preferences))
        except ConfigProblem as problem:
            preference_problems = [f"Keys not changed. {problem}", *preference_problems]
        else:
            if keymap != self._app.keymap:
                self._app.use_keymap(keymap)
        self._on_applied(tuple(preference_problems))
