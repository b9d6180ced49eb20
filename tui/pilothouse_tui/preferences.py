"""Fits the console to the user's keys and theme, and again whenever their files are saved."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import partial

from pilothouse.protocol.client.console_connection import Home
from pilothouse.protocol.client.preferences import ConfigProblem, Preferences, on_save
from pilothouse_tui.keymap.keyed_app import KeyedApp
from pilothouse_tui.keymap.remapping import chosen_keys
from pilothouse_tui.theme.manager import Wardrobe


class Tailor:
    def __init__(
        self, app: KeyedApp, home: Home, fitted: Callable[[tuple[str, ...]], None]
    ) -> None:
        """`fitted` is called after each fitting, with what was wrong with the files."""
        self.preferences = Preferences(home)
        self._app, self._home, self._fitted = app, home, fitted
        self._wardrobe = Wardrobe(app, home)
        self._watching = ExitStack()
        self._fit()

    def start(self) -> None:
        try:
            self._home.prepare()
            self._watching.enter_context(on_save(self._paths, self._reload))
        except OSError as error:
            title = "Saved keys and themes will not apply"
            self._app.notify(str(error), title=title, severity="error")

    def stop(self) -> None:
        self._watching.close()

    def offer_themes(self) -> None:
        if self._app.no_color:
            self._app.notify("NO_COLOR is set, so no theme applies.")
        else:
            offers = [(name, partial(self._wear, name)) for name in self._wardrobe.names()]
            self._app.search_commands(offers, "Search for themes…")

    def _paths(self) -> list[str]:
        return [self._home.config_file, *self._wardrobe.paths()]

    def _reload(self) -> None:
        self.preferences.refresh()
        self._app.call_later(self._fit)

    def _wear(self, theme: str) -> None:
        self._wardrobe.choose(theme)
        self._fit()

    def _fit(self) -> None:
        self._wardrobe.refresh()
        complaints = self._wardrobe.problems
        try:
            keymap = replace(self._app.keymap, chosen=chosen_keys(self.preferences))
        except ConfigProblem as problem:
            complaints = [f"Keys not changed. {problem}", *complaints]
        else:
            if keymap != self._app.keymap:
                self._app.use_keymap(keymap)
        self._fitted(tuple(complaints))
